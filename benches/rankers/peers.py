"""Fits and scores with one Python tool: `peers.py TOOL FOLDER`, on what `shapes.py` wrote."""

import json
import re
import sys
from pathlib import Path

import lightgbm
import numpy as np
import xgboost
from harness import THREADS, fastest, report
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

tool, folder = sys.argv[1], Path(sys.argv[2])
train, test = np.load(folder / "train.npy"), np.load(folder / "test.npy")
targets, groups = np.load(folder / "train-targets.npy").T.copy()
sizes = json.loads((folder / "categories.json").read_text()) if (folder / "categories.json").exists() else []
categorical = [column for column, size in enumerate(sizes) if size]


def fit_lightgbm(settings, **data):
    settings |= {"num_threads": THREADS, "verbose": -1}
    return lightgbm.train(settings, lightgbm.Dataset(train, targets, categorical_feature=categorical, **data))


def fit_lambdarank():
    settings = {"objective": "lambdarank", "label_gain": list(range(int(targets.max()) + 1))}
    return fit_lightgbm(settings, group=np.unique(groups, return_counts=True)[1])


def score_lightgbm(model, rows):
    return model.predict(rows, raw_score=True, num_threads=THREADS)


def score_classifier(model, rows):
    return model.predict_proba(rows)[:, 1]


fit, score = {
    "LightGBM": (lambda: fit_lightgbm({"objective": "binary"}), score_lightgbm),
    "LightGBM quantised": (
        lambda: fit_lightgbm({"objective": "binary", "use_quantized_grad": True}),
        score_lightgbm,
    ),
    "LightGBM ranker": (fit_lambdarank, score_lightgbm),
    "XGBoost": (lambda: xgboost.XGBClassifier(n_jobs=THREADS).fit(train, targets), score_classifier),
    "scikit-learn forest": (
        lambda: RandomForestClassifier(n_jobs=THREADS, random_state=0).fit(train, targets),
        score_classifier,
    ),
    "scikit-learn logistic": (
        lambda: make_pipeline(StandardScaler(), LogisticRegression()).fit(train, targets),
        score_classifier,
    ),
}[tool]


def kilobytes(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


Path("/proc/self/clear_refs").write_text("5")
before = kilobytes("VmRSS")
fit_seconds, model = fastest(1, fit)
peak = kilobytes("VmHWM") - before
if fit_seconds < 1.5:
    fit_seconds = min(fit_seconds, fastest(4, fit)[0])
if isinstance(model, lightgbm.Booster):
    model.save_model(folder / "lightgbm.txt")
once, _ = fastest(1, lambda: score(model, test))
score_seconds, scores = fastest(max(25, int(0.5 / once)), lambda: score(model, test))
report(fit_seconds=fit_seconds, peak_kilobytes=peak, score_seconds=score_seconds, scores=scores.tolist())
