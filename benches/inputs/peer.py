"""`peer.py write FOLDER SHAPE` writes a subject. `peer.py rank FOLDER` times the paper's pipeline on it."""

import json
import os
import sys
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
from harness import THREADS, fastest, peak_megabytes, report
from scipy.special import entr, softmax

folder = Path(sys.argv[2])


def grid():
    source = Path(os.environ["FAULTRANK_DATA"]) / "classifiers/grid"
    outputs = pd.read_csv(source / "probabilities.csv", index_col=0)
    known = pd.read_csv(source / "labels.csv", index_col=0).loc[outputs.index]
    groups = pd.factorize(known.group)[0]
    labels = np.where(groups % 10 < 7, outputs.columns.get_indexer(known.label), -1)
    features = {name: np.load(source / f"{name}.npy") for name in ["embeddings", "temporal"]}
    return dict(probabilities=outputs.to_numpy(), labels=labels, groups=groups, **features)


def generated(rows, labelled, classes, width, temporal=0):
    """Embeddings that cluster by class, and a classifier that is right about two times in three."""
    rng = np.random.default_rng(rows)
    labels = rng.integers(classes, size=rows)
    logits = rng.standard_normal((rows, classes), np.float32)
    logits[np.arange(rows), labels] += 0.5 + np.sqrt(1.4 * np.log(classes))
    embeddings = rng.standard_normal((rows, width), np.float32)
    embeddings[:, :64] += 0.5 * rng.standard_normal((classes, 64), np.float32)[labels]
    labels[labelled:] = -1
    extra = {"temporal": rng.gamma(2, size=(rows, temporal))} if temporal else {}
    return dict(probabilities=softmax(2 * logits, axis=1), labels=labels, embeddings=embeddings, **extra)


def rank():
    p, labels = np.load(folder / "probabilities.npy"), np.load(folder / "labels.npy")
    second, top = np.partition(p, -2, axis=1)[:, -2:].T
    scores = [top - second, 1 - np.einsum("ij,ij->i", p, p), top, 1 - top, 1 - top + second, entr(p).sum(1)]
    given = [np.load(path) for path in [folder / "temporal.npy", folder / "embeddings.npy"] if path.exists()]
    x, known, predicted = np.column_stack([*given, p, *scores]), labels >= 0, p.argmax(1)
    model = lightgbm.LGBMClassifier(n_jobs=THREADS, verbose=-1).fit(x[known], (predicted != labels)[known])
    risk = model.booster_.predict(x[~known], num_threads=THREADS)
    order = pd.DataFrame({"id": np.flatnonzero(~known), "score": risk, "predicted": predicted[~known]})
    return order.sort_values("score", ascending=False).to_csv()


SHAPES = {
    "small": lambda: generated(500, 300, 10, 64),
    "grid": grid,
    # UCF101: 9,324 labelled rows of 2,234 columns.
    "paper": lambda: generated(13_320, 9324, 101, 2048, temporal=79),
    "1000-classes": lambda: generated(50_000, 10_000, 1000, 128),
    "huge": lambda: generated(500_000, 20_000, 10, 2048),
}

if sys.argv[1] == "write":
    for name, values in SHAPES[sys.argv[3]]().items():
        np.save(folder / name, values)
    report()
elif sys.argv[1] == "safetensors":
    values = np.load(folder / "embeddings.npy", mmap_mode="r")
    header = json.dumps({"embeddings": {"dtype": "F32", "shape": values.shape, "data_offsets": [0, values.nbytes]}})
    with open(folder / "embeddings.safetensors", "wb") as out:
        out.write(len(header).to_bytes(8, "little") + header.encode())
        values.tofile(out)
    report()
else:
    seconds = fastest(1, rank)[0]
    report(seconds=min(seconds, fastest(2, rank)[0]) if seconds < 2 else seconds, megabytes=peak_megabytes())
