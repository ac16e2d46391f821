"""The peers' side of each job: `peer.py FOLDER SECONDS "JOB ARRAY..."...`.

An array is `file:dtype:shape:order`. A job returns a number, or arrays whose total is compared with faultrank's.
"""

import sys
from pathlib import Path

import numpy as np
from harness import fastest, report
from scipy import stats
from sklearn import metrics


def validate(p):
    if not (p.min() >= 0 and np.abs(np.einsum("...j->...", p) - 1).max() < 0.01):
        raise ValueError("not probabilities")


def entropy(p):
    logs = np.maximum(p, np.finfo(p.dtype).tiny)
    return -np.einsum("...j,...j->...", p, np.log(logs, out=logs))


def gini(p):
    return 1 - np.einsum("ij,ij->i", p, p)


def scores(p):
    second, top = np.partition(p, -2, axis=1)[:, -2:].T
    pcs, doubt = top - second, 1 - top
    return pcs, gini(p), doubt, doubt, 1 - pcs, entropy(p)


def six_scores(p):
    validate(p)
    return scores(p)


def six_scores_from_logits(logits):
    p = logits - logits.max(axis=1, keepdims=True)
    np.exp(p, out=p)
    p /= np.einsum("ij->i", p)[:, None]
    return scores(p)


def deep_gini(p):
    validate(p)
    return (gini(p),)


def mutual_information(passes):
    validate(passes)
    return (entropy(passes.mean(axis=0)) - entropy(passes).mean(axis=0),)


def apfd(faults, score):
    """As papers compute it: no checks, and ties in any order."""
    positions = np.flatnonzero(faults[np.argsort(-score)]) + 1
    return 1 - positions.mean() / len(faults) + 0.5 / len(faults)


JOBS = {
    "six_scores": six_scores,
    "six_scores_from_logits": six_scores_from_logits,
    "deep_gini": deep_gini,
    "mutual_information": mutual_information,
    "apfd": apfd,
    "roc_auc": metrics.roc_auc_score,
    "average_precision": metrics.average_precision_score,
    "ndcg_at_10": lambda relevance, score: metrics.ndcg_score(relevance[None], score[None], k=10),
    "ndcg": lambda relevance, score: metrics.ndcg_score(relevance[None], score[None]),
    "paired_t_test": lambda a, b: stats.ttest_rel(a, b).pvalue,
    "mean_interval": lambda a, _: stats.t.interval(0.95, len(a) - 1, a.mean(), stats.sem(a))[1],
    "wilcoxon": lambda a, b: stats.wilcoxon(a, b).pvalue,
    "mann_whitney": lambda a, b: stats.mannwhitneyu(a, b).pvalue,
    "five_numbers": lambda a, _: np.quantile(a, [0, 0.25, 0.5, 0.75, 1])[3],
    "bootstrap": lambda a, _: stats.bootstrap((a,), np.mean, method="percentile", rng=0).confidence_interval.high,
    "friedman": lambda table: stats.friedmanchisquare(*table.T).pvalue,
}


def load(folder, array):
    name, dtype, shape, order = array.split(":")
    return np.fromfile(folder / name, dtype).reshape([int(size) for size in shape.split("x")], order=order)


def lap(folder, budget, command):
    name, *arrays = command.split()
    arguments = [load(folder, array) for array in arrays]
    once, _ = fastest(1, lambda: JOBS[name](*arguments))
    seconds, result = fastest(min(max(int(budget / once), 3), 10_000), lambda: JOBS[name](*arguments))
    check = sum(part.sum(dtype=float) for part in result) if isinstance(result, tuple) else result
    return {"seconds": seconds, "check": float(check)}


report(laps=[lap(Path(sys.argv[1]), float(sys.argv[2]), command) for command in sys.argv[3:]])
