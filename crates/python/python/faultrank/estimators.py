"""faultrank's learners as scikit-learn classifiers of two classes. This needs scikit-learn."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d, validate_data

from . import _data, rankers
from ._data import Data, Floats

if TYPE_CHECKING:
    from typing_extensions import Self

__all__ = ["BoostingClassifier", "ForestClassifier", "LogisticClassifier"]


class _Classifier(ClassifierMixin, BaseEstimator):
    """Every column is a feature and rows go by position, as scikit-learn expects."""

    model_: rankers.Model
    classes_: NDArray[Any]

    def _train(self, features: Data, target: NDArray[np.int64]) -> rankers.Model:
        raise NotImplementedError

    def _validate(self, X: Data, reset: bool) -> Data:
        if _data.is_table(X):
            # A table keeps its categories, which an array of floats would lose.
            table = validate_data(self, X, reset=reset, skip_check_array=True)
            return table.reset_index(drop=True) if hasattr(table, "reset_index") else table
        dtypes = [np.float64, np.float32]
        return validate_data(self, X, reset=reset, dtype=dtypes, ensure_all_finite="allow-nan")

    def fit(self, X: Data, y: Data) -> Self:
        """Fits ``model_``, which scores the second of ``classes_``."""
        if y is None:
            raise ValueError("this classifier requires y to be passed, but the target y is None")
        features = self._validate(X, reset=True)
        labels = column_or_1d(y, warn=True)
        check_consistent_length(features, labels)
        check_classification_targets(labels)
        if type_of_target(labels) != "binary":
            raise ValueError("Only binary classification is supported.")
        self.classes_, target = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("there is only one class, so there is nothing to learn")
        self.model_ = self._train(features, target)
        return self

    def predict_proba(self, X: Data) -> Floats:
        """Each row's probability of each of ``classes_``."""
        check_is_fitted(self)
        positive = self.model_.probability(self._validate(X, reset=False), id_column="none")
        return np.column_stack([1 - positive, positive])

    def predict(self, X: Data) -> NDArray[Any]:
        """Each row's likelier class."""
        likelier = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likelier])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = True
        return tags


def _seed(random_state: int | np.random.RandomState | None) -> int:
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    return random_state or 0


class BoostingClassifier(_Classifier):
    """Gradient-boosted trees. A setting that is None has the default of the ``style``'s tool."""

    def __init__(
        self,
        style: Literal["lightgbm", "xgboost"] = "lightgbm",
        *,
        trees: int | None = None,
        learning_rate: float | None = None,
        max_leaves: int | None = None,
        max_depth: int | None = None,
        min_rows_in_leaf: int | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.style = style
        self.trees = trees
        self.learning_rate = learning_rate
        self.max_leaves = max_leaves
        self.max_depth = max_depth
        self.min_rows_in_leaf = min_rows_in_leaf
        self.random_state = random_state

    def _train(self, features: Data, target: NDArray[np.int64]) -> rankers.Model:
        return rankers.train(
            features,
            target,
            ranker=self.style,
            trees=self.trees,
            learning_rate=self.learning_rate,
            max_leaves=self.max_leaves,
            max_depth=self.max_depth,
            min_rows_in_leaf=self.min_rows_in_leaf,
            id_column="none",
            seed=_seed(self.random_state),
        )


class ForestClassifier(_Classifier):
    """A random forest. A setting that is None has scikit-learn's default."""

    def __init__(
        self,
        *,
        trees: int | None = None,
        max_depth: int | None = None,
        min_rows_in_leaf: int | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.trees = trees
        self.max_depth = max_depth
        self.min_rows_in_leaf = min_rows_in_leaf
        self.random_state = random_state

    def _train(self, features: Data, target: NDArray[np.int64]) -> rankers.Model:
        return rankers.train(
            features,
            target,
            ranker="forest",
            trees=self.trees,
            max_depth=self.max_depth,
            min_rows_in_leaf=self.min_rows_in_leaf,
            id_column="none",
            seed=_seed(self.random_state),
        )


class LogisticClassifier(_Classifier):
    """Logistic regression on standardised columns."""

    def _train(self, features: Data, target: NDArray[np.int64]) -> rankers.Model:
        return rankers.train(features, target, ranker="logistic", id_column="none")
