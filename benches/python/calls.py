"""Times the package's calls, and LightGBM's, on the data that `src/data.rs` wrote in a folder."""

import json
import os
import sys
import timeit
import warnings
from collections.abc import Callable
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import polars as pl

from faultrank import explain, history, inputs, labels, rankers, stats, uncertainty, video


def time(work: Callable[[], object]) -> float:
    """The fastest run in about half a second, of at least five."""
    work()
    runs = int(0.5 / timeit.timeit(work, number=1))
    return min(timeit.repeat(work, number=1, repeat=min(max(runs, 5), 10_000)))


def calls(folder: Path) -> dict[str, Callable[[], object]]:
    values = np.fromfile(folder / "values").reshape(-1, 50)
    is_fault = values[:, 0] + values[:, 1] * values[:, 2] + values[:, 3] > 1.5
    scores = values[:, 0].copy()
    outputs = values[:, :10] / values[:, :10].sum(axis=1, keepdims=True)
    all_labels = (outputs.argmax(axis=1) + is_fault) % 10
    some_labels = np.where(np.arange(len(values)) % 5 == 0, all_labels, -1)
    columns = {f"f{number}": np.ascontiguousarray(column) for number, column in enumerate(values.T)}
    pandas_frame, polars_frame = pd.DataFrame(columns), pl.DataFrame(columns)
    suite = pl.read_csv(folder / "suite.csv")

    def train_lightgbm() -> lightgbm.Booster:
        return lightgbm.train({"objective": "binary", "verbose": -1}, lightgbm.Dataset(values, is_fault))

    model, booster = rankers.load(folder / "model.json"), train_lightgbm()
    return {
        "stats.apfd": lambda: stats.apfd(is_fault, scores),
        "uncertainty.deep_gini": lambda: uncertainty.deep_gini(outputs),
        "Model.score": lambda: model.score(values),
        "Model.score, pandas": lambda: model.score(pandas_frame),
        "Model.score, Polars": lambda: model.score(polars_frame),
        "rankers.train": lambda: rankers.train(values, is_fault),
        "explain.shap": lambda: explain.shap(model, values),
        "inputs.rank": lambda: inputs.rank(probabilities=outputs, embeddings=values, labels=some_labels),
        "inputs.next_batch": lambda: inputs.next_batch(
            50, inputs.Plan(), probabilities=outputs, labels=some_labels
        ),
        "inputs.estimate": lambda: inputs.estimate(probabilities=outputs, labels=some_labels),
        "inputs.slices": lambda: inputs.slices(probabilities=outputs, labels=some_labels),
        "labels.find": lambda: labels.find(probabilities=outputs, labels=all_labels),
        "labels.rank": lambda: labels.rank(suite),
        "labels.check": lambda: labels.check(suite).next_question(),
        "history.order": lambda: history.order(folder / "history.db"),
        "video.features": lambda: video.features(folder / "clips", backbone=None, cache=False),
        "lightgbm Model.score": lambda: booster.predict(values, raw_score=True),
        "lightgbm rankers.train": train_lightgbm,
    }


if __name__ == "__main__":
    os.environ["RAYON_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"]
    warnings.simplefilter("ignore")
    wanted = sys.argv[2:]
    chosen = {
        name: call
        for name, call in calls(Path(sys.argv[1])).items()
        if name.removeprefix("lightgbm ") in wanted
    }
    print(json.dumps({name: time(call) for name, call in chosen.items()}))
