"""Writes one benchmark's data: `shapes.py NAME FOLDER`.

The folder gets `train.npy` and `test.npy`, and for each a table of targets and group numbers.
"""

import json
import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from harness import report
from scipy.special import entr, softmax


def real(below):
    return Path(os.environ["FAULTRANK_DATA"]) / below


def fashion_shifted():
    """VRank's features, split 70/30."""
    folder = real("classifiers/fashion-shifted")
    p = softmax(np.load(folder / "logits.npy").astype(float), axis=1)
    second, top = np.sort(p, axis=1)[:, -2:].T
    scores = [top - second, 1 - (p * p).sum(1), top, 1 - top, 1 - top + second, entr(p).sum(1)]
    x = np.column_stack([np.load(folder / "embeddings.npy"), p, *scores]).astype(np.float32)
    wrong = p.argmax(1) != np.load(folder / "labels.npy")
    return x, wrong, np.zeros(len(x)), np.arange(len(x)) % 10 < 7


def angel(fold):
    """150 features of each test in each failing build; failures and then short tests rank first."""
    table = pd.read_csv(real("ci/native/angel.dataset.csv.gz"))
    table = table.sample(frac=1, random_state=0).sort_values("Build", kind="stable")
    best_last = table.assign(failed=table.Verdict > 0).sort_values(["failed", "Duration"], ascending=[True, False])
    relevance = best_last.groupby("Build").cumcount().loc[table.index]
    build = pd.factorize(table.Build)[0]
    x = table.drop(columns=["Build", "Test", "Verdict", "Duration"]).to_numpy(float)
    return x, relevance.to_numpy(), build, 5 * build // (build.max() + 1) != fold


def signal(x, rng):
    """A noisy score with linear parts, products and steps, on up to 40 of the columns."""
    z = x[:, rng.permutation(x.shape[1])[:40]]
    linear = z @ (rng.normal(size=z.shape[1]) / np.sqrt(1 + np.arange(z.shape[1])))
    return linear + z[:, 0] * z[:, 1] + np.sin(2 * z[:, 2]) + 2 * (z[:, 3] > 0.5) + rng.logistic(size=len(x))


def generated(rows, columns, *, blank=0.0, fill=np.nan, group=0, dtype=np.float32):
    """Normal columns that share a few factors, as embeddings do. A `blank` share holds `fill`."""
    rng = np.random.default_rng(rows + columns)
    total = rows + 20_000
    x = rng.standard_normal((total, columns), np.float32)
    x += rng.standard_normal((total, 8), np.float32) @ rng.standard_normal((8, columns), np.float32) / 4
    blanks = rng.random(x.shape, np.float32) < blank
    x[blanks] = 0
    score = signal(x, rng)
    x[blanks] = fill
    levels = np.quantile(score, [0.5, 0.75, 0.9, 0.97] if group else [0.7])
    groups = np.arange(total) // (group or total)
    return x.astype(dtype), np.digitize(score, levels), groups, np.arange(total) < rows


def categorical(rows: int, numeric: int, sizes: list[int], skew: float = 0.0) -> tuple[np.ndarray, ...]:
    """Normal columns, then one of codes for each size. A code's share falls as its rank ** -skew."""
    rng = np.random.default_rng(rows + sum(sizes))
    total = rows + 50_000
    x = rng.standard_normal((total, numeric + len(sizes)), np.float32)
    score = signal(x[:, :numeric], rng)
    for column, size in enumerate(sizes, numeric):
        shares = rng.permutation(np.arange(1.0, size + 1) ** -skew)
        codes = rng.choice(size, total, p=shares / shares.sum())
        score += rng.normal(size=size)[codes] + rng.normal(size=size)[codes] * x[:, 0] / 2
        x[:, column] = codes
    (folder / "categories.json").write_text(json.dumps([0] * numeric + sizes))
    return x, score > np.quantile(score, 0.7), np.zeros(total), np.arange(total) < rows


SHAPES = {
    "fashion-shifted": fashion_shifted,
    # A fifth of its builds is too few to judge quality by, so each fifth is held out in turn.
    **{f"angel-{fold + 1}": lambda fold=fold: angel(fold) for fold in range(5)},
    "300x20": lambda: generated(300, 20),
    "9324x2234": lambda: generated(9324, 2234),
    "5000x5000": lambda: generated(5000, 5000),
    "10000x100": lambda: generated(10_000, 100),
    "20000x100": lambda: generated(20_000, 100),
    "50000x150": lambda: generated(50_000, 150),
    "100000x50": lambda: generated(100_000, 50),
    "1000000x50": lambda: generated(1_000_000, 50),
    "100000x100-groups": lambda: generated(100_000, 100, group=100),
    "50000x100-f64-by-column": lambda: generated(50_000, 100, dtype=np.float64),
    "50000x100-some-missing": lambda: generated(50_000, 100, blank=0.1),
    "50000x200-mostly-missing": lambda: generated(50_000, 200, blank=0.9),
    "50000x200-mostly-constant": lambda: generated(50_000, 200, blank=0.95, fill=0),
    "200000x20-categories-10": lambda: categorical(200_000, 15, [10] * 5),
    "200000x20-categories-5000": lambda: categorical(200_000, 15, [5000] * 5),
    "200000x20-categories-5000-skewed": lambda: categorical(200_000, 15, [5000] * 5, skew=1.0),
    "20000x12-categories-10-and-5000": lambda: categorical(20_000, 10, [10, 5000]),
    "100000x14-categories-10-mostly": lambda: categorical(100_000, 4, [10] * 10),
    "100000x24-categories-mostly": lambda: categorical(100_000, 4, [10, 5000] * 10),
}

name, folder = sys.argv[1], Path(sys.argv[2])
x, targets, groups, trains = SHAPES[name]()
for part, rows in [("train", trains), ("test", ~trains)]:
    np.save(folder / part, np.asarray(x[rows], order="F" if "by-column" in name else "C"))
    np.save(folder / f"{part}-targets", np.column_stack([targets, groups])[rows].astype(float))
report()
