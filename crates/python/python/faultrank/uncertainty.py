"""How unsure a classifier is of each input.

Each metric takes a row for each input and a column for each class, of probabilities or, with
``logits=True``, of logits. The measures of an ensemble take those for each pass.
"""

from numpy.typing import ArrayLike

from . import _native
from ._data import Floats, matrix

_METRICS = ["deep_gini", "entropy", "margin", "least_confidence", "pcs", "vanilla_softmax"]

__all__ = [
    "all_metrics",
    "deep_gini",
    "entropy",
    "least_confidence",
    "margin",
    "mutual_information",
    "pcs",
    "predictive_entropy",
    "vanilla_softmax",
    "variation_ratio",
]


def _metric(name: str, outputs: ArrayLike, logits: bool) -> Floats:
    return _native.uncertainty_scores(matrix(outputs), logits, [name])[0]


def all_metrics(outputs: ArrayLike, *, logits: bool = False) -> dict[str, Floats]:
    """All six metrics, in the time of one."""
    return dict(zip(_METRICS, _native.uncertainty_scores(matrix(outputs), logits, _METRICS), strict=True))


def deep_gini(outputs: ArrayLike, *, logits: bool = False) -> Floats:
    """1 − Σp². Higher is less sure."""
    return _metric("deep_gini", outputs, logits)


def entropy(outputs: ArrayLike, *, logits: bool = False) -> Floats:
    """−Σ p ln p, in nats. Higher is less sure."""
    return _metric("entropy", outputs, logits)


def margin(outputs: ArrayLike, *, logits: bool = False) -> Floats:
    """1 − (p₁ − p₂), for the two likeliest classes. Higher is less sure."""
    return _metric("margin", outputs, logits)


def least_confidence(outputs: ArrayLike, *, logits: bool = False) -> Floats:
    """1 − p₁. Higher is less sure."""
    return _metric("least_confidence", outputs, logits)


def pcs(outputs: ArrayLike, *, logits: bool = False) -> Floats:
    """p₁ − p₂. Lower is less sure."""
    return _metric("pcs", outputs, logits)


def vanilla_softmax(outputs: ArrayLike, *, logits: bool = False) -> Floats:
    """p₁. Lower is less sure."""
    return _metric("vanilla_softmax", outputs, logits)


def variation_ratio(passes: ArrayLike, *, logits: bool = False) -> Floats:
    """The share of passes that do not vote for the commonest class."""
    return _native.disagreement(list(matrix(passes)), logits, "variation_ratio")


def predictive_entropy(passes: ArrayLike, *, logits: bool = False) -> Floats:
    """The entropy of the passes' mean probabilities."""
    return _native.disagreement(list(matrix(passes)), logits, "predictive_entropy")


def mutual_information(passes: ArrayLike, *, logits: bool = False) -> Floats:
    """The entropy of the mean, less the mean of the entropies."""
    return _native.disagreement(list(matrix(passes)), logits, "mutual_information")
