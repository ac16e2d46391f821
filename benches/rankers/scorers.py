"""Scores a batch with a specialised engine: `scorers.py TOOL FOLDER`, after LightGBM's turn there."""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from harness import THREADS, fastest, report

Scorer = Callable[[], np.ndarray]


def lleaves_scorer(folder: Path, rows: np.ndarray) -> Scorer:
    """LightGBM's own model, compiled. Compiling and converting the rows are not timed."""
    import lleaves

    model = lleaves.Model(str(folder / "lightgbm.txt"))
    model.compile(raw_score=True)
    doubles = np.ascontiguousarray(rows, np.float64)
    return lambda: model.predict(doubles, n_jobs=THREADS)


def ydf_scorer(folder: Path, rows: np.ndarray) -> Scorer:
    """YDF cannot load that model, so it fits 100 trees of 31 leaves. Converting the rows is not timed."""
    import ydf

    ydf.verbose(0)
    train = np.load(folder / "train.npy")
    targets = np.load(folder / "train-targets.npy")[:, 0].astype(int)
    learner = ydf.GradientBoostedTreesLearner(
        label="target",
        num_trees=100,
        growing_strategy="BEST_FIRST_GLOBAL",
        max_num_nodes=31,
        max_depth=-1,
        min_examples=20,
        validation_ratio=0.0,
        discretize_numerical_columns=True,
        num_threads=THREADS,
    )
    model = learner.train({**by_name(train), "target": targets})
    dataset = ydf.create_vertical_dataset(by_name(rows), data_spec=model.data_spec(), required_columns=[])
    return lambda: model.predict(dataset, num_threads=THREADS)


def by_name(rows: np.ndarray) -> dict[str, np.ndarray]:
    return {f"x{column}": np.ascontiguousarray(values) for column, values in enumerate(rows.T)}


if __name__ == "__main__":
    tool, place = sys.argv[1], Path(sys.argv[2])
    scorer = {"lleaves": lleaves_scorer, "YDF": ydf_scorer}[tool](place, np.load(place / "test.npy"))
    once, _ = fastest(1, scorer)
    seconds, scores = fastest(max(25, int(0.5 / once)), scorer)
    report(seconds=seconds, scores=scores.tolist())
