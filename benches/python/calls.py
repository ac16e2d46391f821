"""Times the package's calls, and LightGBM's, on a file of raw doubles in 50 columns."""

import json
import os
import sys
import timeit
import warnings
from collections.abc import Callable

import lightgbm
import numpy as np

from faultrank import inputs, rankers, stats, uncertainty


def time(work: Callable[[], object]) -> float:
    """The fastest run in about half a second, of at least five."""
    runs = int(0.5 / timeit.timeit(work, number=1))
    return min(timeit.repeat(work, number=1, repeat=min(max(runs, 5), 10_000)))


def main(path: str) -> None:
    values = np.fromfile(path).reshape(-1, 50)
    is_fault = values[:, 0] + values[:, 1] * values[:, 2] + values[:, 3] > 1.5
    scores = values[:, 0].copy()
    outputs = values[:, :10] / values[:, :10].sum(axis=1, keepdims=True)
    labels = np.where(np.arange(len(values)) % 5 == 0, (outputs.argmax(axis=1) + is_fault) % 10, -1)

    def train_lightgbm() -> lightgbm.Booster:
        return lightgbm.train({"objective": "binary", "verbose": -1}, lightgbm.Dataset(values, is_fault))

    model, booster = rankers.train(values, is_fault), train_lightgbm()
    calls: dict[str, Callable[[], object]] = {
        "apfd": lambda: stats.apfd(is_fault, scores),
        "deep_gini": lambda: uncertainty.deep_gini(outputs),
        "score": lambda: model.score(values),
        "train": lambda: rankers.train(values, is_fault),
        "rank": lambda: inputs.rank(probabilities=outputs, embeddings=values, labels=labels),
        "lightgbm score": lambda: booster.predict(values, raw_score=True),
        "lightgbm train": train_lightgbm,
    }
    print(json.dumps({name: time(call) for name, call in calls.items()}))


if __name__ == "__main__":
    os.environ["RAYON_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"]
    warnings.simplefilter("ignore")
    main(sys.argv[1])
