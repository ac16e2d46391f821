"""How early an order finds its faults, and statistics for comparing methods.

An order is given by ``scores``, the highest first. Tied scores count as their mean over all orders.
A statistic that the data leaves undefined raises ``UndefinedError``, and is never NaN.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._data import Floats, unmasked
from .errors import DataError


class Interval(NamedTuple):
    """An estimate, with the bounds of its confidence interval."""

    estimate: float
    low: float
    high: float


class Significance(NamedTuple):
    """A test's statistic, and its p-values. "Greater" is that the first sample's values are."""

    statistic: float
    p_value: float
    p_greater: float
    p_less: float


class Friedman(NamedTuple):
    """Friedman's test, with each method's mean rank."""

    chi_square: float
    p_value: float
    mean_ranks: list[float]


def _numbers(values: ArrayLike) -> Floats:
    array = np.asarray(unmasked(values), dtype=np.float64)
    if array.ndim != 1:
        raise DataError(f"expected one value for each item, and found the shape {array.shape}")
    return array if array.flags.aligned else array.copy()


def _faults(values: ArrayLike) -> NDArray[np.bool_]:
    array = unmasked(values)
    if array.dtype == np.bool_ and array.ndim == 1:
        return array
    numbers = _numbers(array)
    if not np.all((numbers == 0) | (numbers == 1)):
        raise DataError("each fault must be True or False, or 1 or 0")
    return numbers.astype(np.bool_)


def apfd(faults: ArrayLike, scores: ArrayLike) -> float:
    """The average percentage of faults detected: 0.5 for a random order, and higher is better."""
    return _native.order_measure("apfd", _faults(faults), _numbers(scores), 0)


def normalized_apfd(faults: ArrayLike, scores: ArrayLike) -> float:
    """APFD on a scale from the worst order, at 0, to the best, at 1."""
    return _native.order_measure("normalized_apfd", _faults(faults), _numbers(scores), 0)


def roc_auc(faults: ArrayLike, scores: ArrayLike) -> float:
    """The chance that a fault comes before an item that is none."""
    return _native.order_measure("roc_auc", _faults(faults), _numbers(scores), 0)


def average_precision(faults: ArrayLike, scores: ArrayLike) -> float:
    """The mean of the precision at each fault."""
    return _native.order_measure("average_precision", _faults(faults), _numbers(scores), 0)


def aurc(faults: ArrayLike, scores: ArrayLike) -> float:
    """The area under the risk-coverage curve. Lower is better."""
    return _native.order_measure("aurc", _faults(faults), _numbers(scores), 0)


def recall_at(faults: ArrayLike, scores: ArrayLike, budget: int) -> float:
    """The share of the faults that are among the first ``budget`` items."""
    return _native.order_measure("recall_at", _faults(faults), _numbers(scores), budget)


def precision_at(faults: ArrayLike, scores: ArrayLike, budget: int) -> float:
    """The share of the first ``budget`` items that are faults."""
    return _native.order_measure("precision_at", _faults(faults), _numbers(scores), budget)


def apfdc(faults: ArrayLike, costs: ArrayLike, scores: ArrayLike) -> float:
    """APFD by cost, such as time, in place of position."""
    return _native.cost_measure("apfdc", _faults(faults), _numbers(costs), _numbers(scores))


def time_to_first_failure(faults: ArrayLike, costs: ArrayLike, scores: ArrayLike) -> float:
    """The cost that is spent until the first fault has run."""
    return _native.cost_measure("time_to_first_failure", _faults(faults), _numbers(costs), _numbers(scores))


def detection_curve(faults: ArrayLike, scores: ArrayLike) -> Floats:
    """The share of the faults that has been found after each item."""
    return _native.detection_curve(_faults(faults), _numbers(scores))


def ndcg(relevance: ArrayLike, scores: ArrayLike, k: int, *, linear_gain: bool = False) -> float:
    """Normalised discounted cumulative gain of the first ``k``. A relevance r gains 2^r − 1, or r."""
    return _native.ndcg(_numbers(relevance), _numbers(scores), k, linear_gain)


def paired_t_test(a: ArrayLike, b: ArrayLike) -> Significance:
    """Student's t-test of the differences a − b."""
    return Significance(*_native.two_sample_test("paired_t_test", _numbers(a), _numbers(b)))


def wilcoxon(a: ArrayLike, b: ArrayLike) -> Significance:
    """Wilcoxon's signed-rank test of the differences a − b."""
    return Significance(*_native.two_sample_test("wilcoxon", _numbers(a), _numbers(b)))


def mann_whitney(a: ArrayLike, b: ArrayLike) -> Significance:
    """The Mann-Whitney test of two independent samples."""
    return Significance(*_native.two_sample_test("mann_whitney", _numbers(a), _numbers(b)))


def cohen_d_pooled(a: ArrayLike, b: ArrayLike) -> float:
    """The difference of the means, over the pooled standard deviation."""
    return _native.effect_size("cohen_d_pooled", _numbers(a), _numbers(b))


def cohen_d_paired(a: ArrayLike, b: ArrayLike) -> float:
    """The mean of the differences, over their standard deviation."""
    return _native.effect_size("cohen_d_paired", _numbers(a), _numbers(b))


def hedges_g(a: ArrayLike, b: ArrayLike) -> float:
    """The pooled d, corrected for small samples."""
    return _native.effect_size("hedges_g", _numbers(a), _numbers(b))


def a12(a: ArrayLike, b: ArrayLike) -> float:
    """Vargha and Delaney's chance that a value of ``a`` exceeds one of ``b``."""
    return _native.effect_size("a12", _numbers(a), _numbers(b))


def friedman(table: ArrayLike) -> Friedman:
    """Whether methods differ, from a row for each subject and a column for each method."""
    return Friedman(*_native.friedman(np.asarray(table, dtype=np.float64).tolist()))


def holm(p_values: ArrayLike) -> Floats:
    """P-values corrected for their number by Holm's method."""
    return _native.holm(_numbers(p_values))


def mean_interval(values: ArrayLike, confidence: float = 0.95) -> Interval:
    """The mean, with Student's interval."""
    return Interval(*_native.mean_interval(_numbers(values), confidence))


def proportion_interval(successes: float, trials: float, confidence: float = 0.95) -> Interval:
    """A proportion, with its confidence interval."""
    return Interval(*_native.proportion_interval(successes, trials, confidence))
