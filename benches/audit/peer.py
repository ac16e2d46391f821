"""cleanlab on a folder of arrays: `peer.py judge|time|datalab FOLDER`.

`peer.py write FOLDER ROWS CLASSES WIDTH` makes such a folder.
"""

import contextlib
import sys
from pathlib import Path

import numpy as np
from harness import THREADS, fastest, report
from numpy.typing import NDArray
from scipy.special import softmax

SCORES = ["self_confidence", "normalized_margin", "confidence_weighted_entropy"]


def write(folder: Path, rows: int, classes: int, width: int) -> None:
    """A classifier that is right about four times in five, and labels of which a tenth are random."""
    rng = np.random.default_rng(0)
    truth = rng.integers(classes, size=rows)
    logits = rng.standard_normal((rows, classes), np.float32)
    logits[np.arange(rows), truth] += 0.5 + np.sqrt(1.9 * np.log(classes))
    np.save(folder / "probabilities", softmax(2 * logits, axis=1))
    np.save(folder / "truth", truth)
    np.save(folder / "given", np.where(rng.random(rows) < 0.1, rng.integers(classes, size=rows), truth))
    if width:
        centres = 0.3 * rng.standard_normal((classes, width), np.float32)
        np.save(folder / "embeddings", centres[truth] + rng.standard_normal((rows, width), np.float32))
    report()


def read(folder: Path) -> tuple[NDArray[np.int64], NDArray[np.floating]]:
    return np.load(folder / "given.npy").astype(np.int64), np.load(folder / "probabilities.npy")


def judge(folder: Path) -> None:
    from cleanlab.filter import find_label_issues
    from cleanlab.rank import get_label_quality_scores

    labels, stored = read(folder)
    probabilities = stored.astype(np.float64)
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    scores = [get_label_quality_scores(labels, probabilities, method=name).tolist() for name in SCORES]
    report(scores=scores, flags=find_label_issues(labels, probabilities, n_jobs=1).tolist())


def time_flags_and_scores(folder: Path) -> None:
    from cleanlab.filter import find_label_issues
    from cleanlab.rank import get_label_quality_scores

    labels, probabilities = read(folder)

    def seconds(jobs: int) -> float:
        def work() -> None:
            find_label_issues(labels, probabilities, n_jobs=jobs)
            get_label_quality_scores(labels, probabilities)

        return float(fastest(5, work)[0])

    report(seconds=min(seconds(1), seconds(THREADS)))


def time_datalab(folder: Path) -> None:
    """Datalab's usual call, and its search for label issues alone from embeddings alone."""
    from cleanlab import Datalab

    labels, probabilities = read(folder)
    embeddings = np.load(folder / "embeddings.npy")

    def work(with_outputs: bool, issue_types: dict[str, dict[str, object]] | None) -> None:
        lab = Datalab({"label": labels}, label_name="label", verbosity=0)
        outputs = probabilities if with_outputs else None
        lab.find_issues(pred_probs=outputs, features=embeddings, issue_types=issue_types)

    with contextlib.redirect_stdout(sys.stderr):
        usual = fastest(3, lambda: work(True, None))[0]
        embeddings_alone = fastest(3, lambda: work(False, {"label": {}}))[0]
    report(usual=usual, embeddings_alone=embeddings_alone)


if __name__ == "__main__":
    command, place, *sizes = sys.argv[1:]
    if command == "write":
        write(Path(place), *map(int, sizes))
    else:
        {"judge": judge, "time": time_flags_and_scores, "datalab": time_datalab}[command](Path(place))
