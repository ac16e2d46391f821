"""Shares out each row's score among its features, for any ranker."""

from functools import cached_property
from typing import Any

from . import _data, _native
from ._data import Data, Floats
from ._learner import adapted
from .rankers import Model
from .result import Result

__all__ = ["Explanation", "break_down", "shap"]


class Explanation(Result):
    """``id``, ``baseline`` and each feature's contribution, which add up to the row's score."""

    def __init__(self, native: _native.Explanations) -> None:
        super().__init__(native.table, native.report)
        self._native = native

    @property
    def feature_names(self) -> list[str]:
        """The features' names."""
        return self._native.feature_names

    @cached_property
    def values(self) -> Floats:
        """The contributions by row and feature, and by class if there are several."""
        return _without_lone_class(self._native.amounts())

    @cached_property
    def base_values(self) -> Floats:
        """The baselines by row, and by class if there are several."""
        return _without_lone_class(self._native.baselines())

    def to_shap(self) -> Any:
        """A ``shap.Explanation``, for that package's plots."""
        from shap import Explanation as ShapExplanation

        data = self._native.values()
        return ShapExplanation(self.values, self.base_values, data, feature_names=self.feature_names)


def _without_lone_class(array: Floats) -> Floats:
    return array[..., 0] if array.shape[-1] == 1 else array


def _explain(
    method: str, ranker: Any, features: Data, background: Data, id_column: str | None
) -> Explanation:
    model = getattr(ranker, "model_", ranker)
    data = (_data.prepare(features), _data.prepare(background), method, _data.columns(id_column))
    if isinstance(model, Model):
        return Explanation(_native.explain(model._native, *data))
    with adapted([ranker]) as (learner,):
        return Explanation(_native.explain(learner.scorer(ranker), *data))


def shap(
    ranker: Any, features: Data, *, background: Data = None, id_column: str | None = None
) -> Explanation:
    """Shapley values: exact for a ``rankers.Model``, and sampled for any other ranker.

    Another ranker is a fitted scikit-learn classifier, an object with ``score(features)``, or a
    function. Rows are compared with the ``background``: by default a model's training data, or
    for another ranker ``features`` themselves.
    """
    return _explain("shap", ranker, features, background, id_column)


def break_down(
    ranker: Any, features: Data, *, background: Data = None, id_column: str | None = None
) -> Explanation:
    """Fixes one feature at a time, the largest effect first. The background is ``features`` by default."""
    return _explain("break-down", ranker, features, background, id_column)
