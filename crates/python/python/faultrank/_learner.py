"""Gives any scikit-learn classifier, or object with ``fit`` and ``score``, one shape."""

import copy
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from ._data import Floats
from .errors import Error


class Learner:
    """Fits copies of a user's object. It keeps an exception of theirs, to raise it unchanged."""

    def __init__(self, template: Any) -> None:
        self.name = type(template).__name__
        self.exception: BaseException | None = None
        self._template = template

    def fit(self, features: Floats, targets: Floats) -> Callable[[Floats], Floats]:
        with self._catching():
            model = _fresh(self._template)
            fitted = model.fit(features, targets.astype(np.int64))
        return self.scorer(model if fitted is None else fitted)

    def scorer(self, fitted: Any) -> Callable[[Floats], Floats]:
        def score(features: Floats) -> Floats:
            with self._catching():
                return np.asarray(_scores(fitted, features), dtype=np.float64).ravel()

        return score

    @contextmanager
    def _catching(self) -> Iterator[None]:
        try:
            yield
        except BaseException as exception:
            self.exception = exception
            raise


def _fresh(template: Any) -> Any:
    clone = getattr(template, "__sklearn_clone__", None)
    return clone() if clone else copy.deepcopy(template)


def _scores(fitted: Any, features: Floats) -> Any:
    # A scikit-learn estimator's `score` is its accuracy, so that is tried last.
    if hasattr(fitted, "predict_proba"):
        return np.asarray(fitted.predict_proba(features))[:, -1]
    if hasattr(fitted, "decision_function"):
        return fitted.decision_function(features)
    if hasattr(fitted, "predict"):
        return fitted.predict(features)
    return fitted.score(features) if hasattr(fitted, "score") else fitted(features)


@contextmanager
def adapted(methods: Sequence[Any]) -> Iterator[list[Any]]:
    """Names as they are and objects as ``Learner``s, for one call of the native module."""
    own = [method if isinstance(method, str) else Learner(method) for method in methods]
    learners = [method for method in own if isinstance(method, Learner)]
    for position, learner in enumerate(learners):
        if any(earlier.name == learner.name for earlier in learners[:position]):
            learner.name += f"_{position + 1}"
    try:
        yield own
    except Error:
        for learner in learners:
            if learner.exception is not None:
                raise learner.exception from None
        raise
