"""Trains a model on generated rows and explains some of them: peer.py METHOD TOOL COLUMNS LEAVES ROWS BACKGROUND."""

import sys

import lightgbm as lgb
import numpy as np
from harness import THREADS, fastest, report

method, tool = sys.argv[1:3]
columns, leaves, rows, background = map(int, sys.argv[3:])

# Column 0 is a category. Many columns matter, some interact, and 5% of the values are missing.
random = np.random.default_rng(columns)
X = random.normal(size=(10_000, columns)).astype(np.float32).astype(float)
X[:, 0] = random.integers(0, 12, len(X))
signal = X[:, 1:] @ (random.normal(size=columns - 1) / np.arange(1, columns) ** 0.5)
y = signal + X[:, 1] * X[:, 2] + np.sin(3 * X[:, 3]) + X[:, 0] % 3 - 1 + random.logistic(size=len(X)) > 0
X[random.random(X.shape) < 0.05] = np.nan
explained, usual = X[:rows], X[len(X) - background :]

if tool == "xgboost":
    import xgboost as xgb

    settings = {"objective": "binary:logistic", "max_depth": int(np.log2(leaves)), "nthread": THREADS}
    model = xgb.train(settings, xgb.DMatrix(X, y), 100)
    text = model.save_raw("json").decode()
else:
    settings = {"objective": "binary", "num_leaves": leaves, "min_data_in_leaf": 20 if leaves < 100 else 2, "verbose": -1}
    # shap cannot follow categorical splits against a background.
    categories = [] if method in ("shap", "woodelf") else [0]
    model = lgb.train(settings, lgb.Dataset(X, y, categorical_feature=categories), 100)
    text = model.model_to_string()


def tree_shap():
    if tool == "xgboost":
        matrix = xgb.DMatrix(explained)
        return fastest(2, lambda: model.predict(matrix, pred_contribs=True)[:, :-1])
    return fastest(2, lambda: model.predict(explained, pred_contrib=True)[:, :-1])


def shap():
    from shap import TreeExplainer, maskers

    explainer = TreeExplainer(model, maskers.Independent(usual, max_samples=background))
    return fastest(1, lambda: explainer.shap_values(explained, check_additivity=False))


def break_down():
    import dalex
    import pandas as pd

    names = [f"x{column}" for column in range(columns)]
    raw = lambda model, frame: model.predict(frame.to_numpy(), raw_score=True)
    explainer = dalex.Explainer(model, pd.DataFrame(usual, columns=names), predict_function=raw, verbose=False)

    def explain(row):
        parts = explainer.predict_parts(pd.DataFrame([row], columns=names), type="break_down").result
        return parts.set_index("variable_name").contribution[names].to_numpy()

    return fastest(2, lambda: np.array([explain(row) for row in explained]))


def woodelf():
    import woodelf_peer

    return woodelf_peer.explain(model, explained, usual)


def nothing():
    return 0.0, np.zeros((0, columns))


seconds, amounts = {"tree-shap": tree_shap, "shap": shap, "woodelf": woodelf, "break-down": break_down, "none": nothing}[method]()
flat = lambda values: [None if v != v else v for v in values.ravel().tolist()]
report(model=text, rows=flat(explained), background=flat(usual), seconds=seconds, amounts=flat(amounts))
