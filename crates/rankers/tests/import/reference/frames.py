"""Writes frames/: small models trained on data frames, each with some rows and its tool's scores."""

import json
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
import xgboost

FOLDER = Path(__file__).with_name("frames")
ROWS, KEPT = 300, 16
random = np.random.default_rng(0)
codes = random.integers(0, 3, ROWS)
amounts = random.normal(size=ROWS).round(2)
failed = ((codes == 1) ^ (amounts > 1)).astype(int)
classes = (codes + (amounts > 0)) % 3


def frame(categories: list[Any], ordered: bool = False, **others: Any) -> pd.DataFrame:
    positions = np.where(np.arange(ROWS) % 7 == 0, -1, codes % len(categories))
    kind = pd.Categorical.from_codes(positions, categories, ordered=ordered)
    return pd.DataFrame({"amount": amounts, **others, "kind": kind})


def keep(file: str, rows: pd.DataFrame, raw: Any, probabilities: Any) -> None:
    cells = {name: [None if pd.isna(cell) else str(cell) for cell in rows[name][:KEPT]] for name in rows}
    expected = {
        "columns": cells,
        "raw": np.ravel(raw[:KEPT]).tolist(),
        "probabilities": np.ravel(probabilities[:KEPT]).tolist(),
    }
    (FOLDER / f"{file}.expected.json").write_text(json.dumps(expected, separators=(",", ":")) + "\n")


def with_lightgbm(name: str, rows: pd.DataFrame, labels: Any = failed, **settings: Any) -> None:
    settings = {"objective": "binary", "num_leaves": 4, "min_data_per_group": 5, "verbose": -1, **settings}
    model = lightgbm.train(settings, lightgbm.Dataset(rows, labels), 2)
    # The settings that are echoed after the trees only take room.
    lines = model.model_to_string().splitlines(keepends=True)
    kept = [line for line in lines if not line.startswith("[") or line.startswith("[categorical")]
    (FOLDER / f"{name}.txt").write_text("".join(kept))
    keep(f"{name}.txt", rows, model.predict(rows, raw_score=True), model.predict(rows))


def with_xgboost(file: str, rows: pd.DataFrame, labels: Any = failed, **settings: Any) -> None:
    matrix = xgboost.DMatrix(rows, labels, missing=settings.pop("missing", np.nan), enable_categorical=True)
    model = xgboost.train({"objective": "binary:logistic", "max_depth": 2, **settings}, matrix, 2)
    if file.startswith("continued"):
        model.set_attr(best_iteration="0", best_score="0.5")
    model.save_model(FOLDER / file)
    keep(file, rows, model.predict(matrix, output_margin=True), model.predict(matrix))


FOLDER.mkdir(exist_ok=True)
words = frame(["red", "green", "blue"])
spare = random.integers(0, 3, ROWS)
with_lightgbm("booleans", frame([True, False]))
with_lightgbm("booleans-beside-bits", frame([True, False], bit=spare % 2))
with_lightgbm("booleans-in-order", frame([False, True], flag=spare > 0))
with_lightgbm("fractions", frame([0.5, -2.0, 1e-7]))
with_lightgbm("ordered", frame(["low", "mid", "high"], ordered=True, count=spare))
with_lightgbm("ordered-numbers", frame([30, 10, 20], ordered=True, count=spare))
with_lightgbm("permuted", frame([2, 0, 1], count=spare))
with_lightgbm("multiclass", words, classes, objective="multiclass", num_class=3)
with_lightgbm("one-against-all", words, classes, objective="multiclassova", num_class=3)
forest = {"boosting": "rf", "bagging_freq": 1, "bagging_fraction": 0.7}
with_lightgbm("multiclass-forest", words, classes, objective="multiclass", num_class=3, **forest)
with_xgboost("postcodes.json", frame(["80331", "01067", "10115"]))
with_xgboost("numbers.ubj", frame([30, 10, 20]))
with_xgboost("multiclass.ubj", words, classes, objective="multi:softprob", num_class=3, num_parallel_tree=2)
with_xgboost("one-class.json", words, 0 * failed)
with_xgboost("continued.json", words)
with_xgboost("missing.json", words.assign(amount=np.where(amounts > 1, -999, amounts)), missing=-999)
with_xgboost("umlaut.json", frame(["Bonn", "Ulm", "München"]))
for name, categories in [("booleans", (True, False)), ("postcodes", ("80331", "01067", "10115"))]:
    frame(list(categories))[:KEPT].to_parquet(FOLDER / f"{name}.parquet")
