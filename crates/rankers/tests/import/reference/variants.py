"""Adds small models of the less usual kinds to variants.json, with their own tool's raw scores.

Run `variants.py lightgbm` or `variants.py xgboost` with each release that is to be covered.
"""

import importlib
import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd

tool = importlib.import_module(sys.argv[1])
file = Path(__file__).with_suffix(".json")
cases = json.loads(file.read_text()) if file.exists() else {}

random = np.random.default_rng(0)
X = np.c_[random.normal(size=(300, 2)).round(2), random.integers(0, 5, 300)]
y = ((X[:, 0] > 0) ^ np.isin(X[:, 2], [0, 3]) ^ (random.random(300) < 0.15)).astype(int)
gaps = X.copy()
gaps[y == 1, 1] = np.nan
signs = np.sign(X) * (abs(X) > 0.5)
tiny = float(np.float32(1e-35))
near_zero = np.array([[v, v, 1] for t in (tiny, -tiny) for v in (t, t / 2, np.nextafter(t, 2 * t))])
frame = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "kind": pd.Categorical(X[:, 2].astype(int) * 10 + 1)})


def keep(name, text, rows, raw):
    rows = [[None if np.isnan(v) else v for v in row] for row in np.asarray(rows, float).tolist()]
    cases[f"{tool.__name__} {tool.__version__} {name}"] = {"model": text, "rows": rows, "raw": raw.tolist()}


def lightgbm(name, data, labels=y, rows=None, **settings):
    settings = {"objective": "binary", "num_leaves": 4, "verbose": -1, **settings}
    model = tool.train(settings, tool.Dataset(data, labels), 2)
    rows = data[:12] if rows is None else rows
    keep(name, model.model_to_string(), rows, model.predict(rows, raw_score=True))


def xgboost(name, data, rounds=2, stop=None, **settings):
    matrix = lambda rows, labels=None: tool.DMatrix(rows, labels, enable_categorical=True)
    settings = {"objective": "binary:logistic", "max_depth": 2, "nthread": 1, **settings}
    evals = [(matrix(data, 1 - y), "contrary")]
    model = tool.train(settings, matrix(data, y), rounds, evals=evals, early_stopping_rounds=stop, verbose_eval=False)
    kept = (0, model.best_iteration + 1 if stop else 0)
    raw = model.predict(matrix(data[:12]), output_margin=True, iteration_range=kept)
    keep(name, model.save_raw("json").decode(), data[:12], raw)


if tool.__name__ == "lightgbm":
    lightgbm("infinite threshold", gaps)
    lightgbm("near zero", signs, signs[:, 0] + 2 * signs[:, 1], near_zero, objective="regression", num_leaves=9)
    lightgbm("pandas categories", frame, np.isin(X[:, 2], [0, 3]), min_data_per_group=5)
else:
    # Before 3.1, a file holds only the categories' positions.
    if tool.__version__ < "3.1":
        frame["kind"] = pd.Categorical(X[:, 2].astype(int))
    xgboost("pandas categories", frame, tree_method="hist")
    xgboost("missing against present", gaps, tree_method="hist")
    xgboost("pruned", X, tree_method="exact", gamma=6, max_depth=4)
    xgboost("stopped early", X, rounds=9, stop=1, num_parallel_tree=2, subsample=0.7)
    xgboost("dart", X, rounds=3, booster="dart", one_drop=1)
    xgboost("poisson", X, objective="count:poisson")
    xgboost("raw logit", X, objective="binary:logitraw")
file.write_text(json.dumps(cases, separators=(",", ":")) + "\n")
