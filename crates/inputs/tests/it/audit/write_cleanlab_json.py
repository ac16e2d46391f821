"""Prints cleanlab.json: cleanlab 2.9's results on a small simulated classifier."""

import json

import numpy as np
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores

rng = np.random.default_rng(1)
truth = rng.choice(4, size=150, p=[0.4, 0.3, 0.2, 0.1])
weights = np.exp(1.5 * rng.standard_normal((150, 4)) + 3 * np.eye(4)[truth]).round(3)
labels = np.where(rng.random(150) < 0.25, rng.integers(4, size=150), truth)
probabilities = weights / weights.sum(axis=1, keepdims=True)
results = {
    name: get_label_quality_scores(labels, probabilities, method=name).round(8).tolist()
    for name in ["self_confidence", "normalized_margin", "confidence_weighted_entropy"]
}
flagged = np.flatnonzero(find_label_issues(labels, probabilities, n_jobs=1)).tolist()
print(json.dumps({"weights": weights.tolist(), "labels": labels.tolist(), "flagged": flagged, **results}))
