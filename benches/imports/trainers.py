"""Trains a random model in LightGBM or XGBoost, and asks that tool for its answers."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
import xgboost
from frames import pick, signal


@dataclass
class Trained:
    file: Path
    # By row and class.
    scores: np.ndarray
    # By row, class and feature, with the baseline last. None if the tool gives none.
    shap: np.ndarray | None
    probabilities: np.ndarray | None
    # What a user must say, because the file does not.
    options: list[str] = field(default_factory=list)


def labels_for(objective: str, score: np.ndarray, classes: int) -> np.ndarray:
    if objective.startswith("multi"):
        return np.digitize(score, np.quantile(score, np.arange(1, classes) / classes))
    if "rank" in objective:
        return np.digitize(score, np.quantile(score, [0.5, 0.8]))
    if any(word in objective for word in ["binary", "logistic", "entropy"]):
        return np.where(score > np.quantile(score, 0.6), 1, 0)
    return np.asarray(np.exp(score / 3))


def in_groups(objective: str, rows: int) -> list[int] | None:
    return [rows // 2, rows - rows // 2] if "rank" in objective else None


def train_lightgbm(random: np.random.Generator, frame: pd.DataFrame, folder: Path) -> Trained:
    with_probabilities = ["binary", "cross_entropy", "multiclass", "multiclass", "multiclassova"]
    others = ["regression", "regression_l1", "huber", "poisson", "quantile", "tweedie", "lambdarank"]
    objective = pick(random, with_probabilities * 2 + others)
    classes = int(random.integers(2, 6)) if objective.startswith("multi") else 1
    settings: dict[str, Any] = {
        "objective": objective,
        "num_class": classes,
        "num_leaves": int(random.integers(2, 24)),
        "min_data_in_leaf": 5,
        "min_data_per_group": pick(random, [5, 30]),
        "cat_smooth": pick(random, [1, 10]),
        "sigmoid": pick(random, [1.0, 1.0, 0.7]),
        "zero_as_missing": random.random() < 0.15,
        "use_missing": random.random() < 0.9,
        "linear_tree": random.random() < 0.03 and objective != "regression_l1",
        "boosting": pick(random, ["gbdt", "gbdt", "gbdt", "dart", "rf"]),
        "learning_rate": 0.4,
        "num_threads": 1,
        "verbose": -1,
    }
    settings["zero_as_missing"] &= not settings["linear_tree"]
    if settings["boosting"] == "rf":
        settings |= {"bagging_freq": 1, "bagging_fraction": 0.7, "linear_tree": False}

    # Sometimes the user says which columns are categorical: plain integers, and not every category.
    declared: Any = "auto"
    if random.random() < 0.3:
        possible = [name for name in frame if frame[name].dtype in ("category", "int64")]
        declared = [name for name in possible if random.random() < 0.6]
    labels = labels_for(objective, signal(random, frame), classes)
    groups = in_groups(objective, len(frame))
    data = lightgbm.Dataset(frame, labels, group=groups, categorical_feature=declared)
    held_out = []
    if settings["boosting"] == "gbdt" and random.random() < 0.3:
        noisy = np.where(random.random(len(frame)) < 0.5, random.permutation(labels), labels)
        held_out = [data.create_valid(frame, noisy, group=groups)]
        settings["early_stopping_round"] = 2
    model = lightgbm.train(settings, data, int(random.integers(1, 15)), valid_sets=held_out)

    file = folder / "model.txt"
    model.save_model(file)
    shape = (len(frame), classes)
    shap = None if settings["linear_tree"] else np.asarray(model.predict(frame, pred_contrib=True))
    return Trained(
        file,
        scores=np.asarray(model.predict(frame, raw_score=True)).reshape(shape),
        shap=None if shap is None else shap.reshape(*shape, -1),
        probabilities=np.asarray(model.predict(frame)).reshape(shape)
        if objective in with_probabilities
        else None,
    )


def train_xgboost(random: np.random.Generator, frame: pd.DataFrame, folder: Path) -> Trained:
    with_probabilities = ["binary:logistic", "reg:logistic", "multi:softprob", "multi:softprob"]
    others = ["multi:softmax", "binary:logitraw", "binary:hinge", "reg:squarederror", "reg:absoluteerror"]
    others += ["count:poisson", "reg:gamma", "reg:tweedie", "rank:ndcg", "rank:pairwise"]
    objective = pick(random, with_probabilities * 2 + others)
    classes = int(random.integers(2, 6)) if objective.startswith("multi") else 1
    settings: dict[str, Any] = {
        "objective": objective,
        "num_class": classes if classes > 1 else 0,
        "max_depth": int(random.integers(1, 6)),
        "max_cat_to_onehot": pick(random, [1, 4, 8]),
        "tree_method": pick(random, ["hist", "hist", "approx"]),
        "gamma": pick(random, [0, 0, 2]),
        "nthread": 1,
        "verbosity": 0,
    }
    variants: list[dict[str, Any]] = [{}, {}, {}, {"num_parallel_tree": 3, "subsample": 0.7}]
    settings |= pick(random, [*variants, {"booster": "dart", "rate_drop": 0.3}])
    has_vector_leaves = classes > 1 and "booster" not in settings and random.random() < 0.05
    has_vector_leaves &= settings["tree_method"] == "hist" and frame.select_dtypes("category").empty
    if has_vector_leaves:
        settings["multi_strategy"] = "multi_output_tree"

    missing = pick(random, [np.nan] * 4 + [-999.0, 0.0])
    options = [] if np.isnan(missing) else [f"--missing={missing}"]

    def matrix(labels: np.ndarray) -> xgboost.DMatrix:
        groups = in_groups(objective, len(frame))
        return xgboost.DMatrix(frame, labels, group=groups, missing=missing, enable_categorical=True)

    labels = labels_for(objective, signal(random, frame), classes)
    if objective == "binary:logistic" and random.random() < 0.1:
        labels[:] = random.integers(2)
    data, rounds = matrix(labels), int(random.integers(1, 15))
    if "booster" not in settings and random.random() < 0.3:
        noisy = np.where(random.random(len(frame)) < 0.5, random.permutation(labels), labels)
        watched = [(matrix(noisy), "held_out")]
        model = xgboost.train(
            settings, data, rounds, evals=watched, early_stopping_rounds=2, verbose_eval=False
        )
        used = model.best_iteration + 1
        if random.random() < 0.4:
            model = xgboost.train(settings, data, 3, xgb_model=model)
            used = 0
            options.append("--rounds=all")
    else:
        model = xgboost.train(settings, data, rounds)
        used = 0

    file = folder / pick(random, ["model.json", "model.ubj"])
    model.save_model(file)

    def predict(**kind: bool) -> np.ndarray:
        return np.asarray(model.predict(data, iteration_range=(0, used), strict_shape=True, **kind))

    return Trained(
        file,
        scores=predict(output_margin=True),
        shap=None if has_vector_leaves else predict(pred_contribs=True),
        probabilities=predict() if objective in with_probabilities else None,
        options=options,
    )
