"""Trains models, loads LightGBM's and XGBoost's, and scores rows. Higher means "check sooner"."""

import os
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from . import _data, _native
from ._data import Data, Floats, Path
from .errors import warn

__all__ = ["Model", "load", "loads", "train"]

Ranker = Literal["lightgbm", "xgboost", "lambdamart", "forest", "logistic"]


class _ImportOptions(NamedTuple):
    rounds: str = "best"
    missing: float | None = None
    category_positions: bool = False
    category_columns: list[str] | None = None


class _Settings(NamedTuple):
    ranker: str
    trees: int | None
    max_depth: int | None
    min_rows_in_leaf: int | None
    max_leaves: int | None
    learning_rate: float | None
    linear_gain: bool
    seed: int


class Model:
    """A fitted model. It pickles as its file: faultrank's JSON, or the one that it came from."""

    def __init__(
        self, native: _native.Model, source: tuple[bytes, _ImportOptions] | None = None, summary: str = ""
    ) -> None:
        self._native = native
        self._source = source
        self._is_multiclass = native.is_multiclass
        #: What it was trained on.
        self.summary = summary

    def score(self, features: Data, *, id_column: str | None = None, header: bool | None = None) -> Floats:
        """Each row's raw score, or with several classes a column of scores for each.

        A table's columns are matched by name and its categories by value. An array's go by position.
        """
        return self._apply(features, False, id_column, header)

    def probability(
        self, features: Data, *, id_column: str | None = None, header: bool | None = None
    ) -> Floats:
        """Each row's probability that the target is 1, or a column for each class."""
        return self._apply(features, True, id_column, header)

    def _apply(
        self, features: Data, as_probabilities: bool, id_column: str | None, header: bool | None
    ) -> Floats:
        is_usual = id_column is None and header is None
        columns = None if is_usual else _data.columns(id_column, header=header)
        scores, notes = self._native.score(_data.prepare(features), as_probabilities, columns)
        if notes:
            warn(notes)
        return scores if self._is_multiclass else scores[:, 0]

    @property
    def feature_names(self) -> list[str]:
        """The features' names, or x0, x1, … if they have none."""
        return self._native.feature_names

    @property
    def gains(self) -> Floats:
        """The total gain of each feature's splits."""
        return np.array(self._native.gains())

    def save(self, path: Path) -> None:
        """Writes faultrank's JSON, whole or not at all. A model of several classes has none."""
        _native.write_bytes(path, self._native.to_json().encode())

    def __getstate__(self) -> tuple[bytes, tuple[object, ...], str]:
        content, options = self._source or (self._native.to_json().encode(), _ImportOptions())
        return content, tuple(options), self.summary

    def __setstate__(self, state: tuple[bytes, tuple[object, ...], str]) -> None:
        content, values, summary = state
        options = _ImportOptions._make(values)
        Model.__init__(self, _native.Model(content, options), (content, options), summary)

    def __repr__(self) -> str:
        return f"Model: {self._native}"


def loads(
    content: str | bytes | bytearray,
    *,
    rounds: Literal["best", "all"] | int = "best",
    missing: float | None = None,
    category_positions: bool = False,
    category_columns: Sequence[str] | None = None,
) -> Model:
    """A model from its text or bytes, such as ``model_to_string()`` and ``save_raw()`` give.

    The keywords supply what the tools leave out of their files, as the command's options do.
    """
    raw = content.encode() if isinstance(content, str) else bytes(content)
    declared = None if category_columns is None else _data.names(category_columns)
    options = _ImportOptions(str(rounds), missing, category_positions, declared)
    native = _native.Model(raw, options)
    warn(native.notes)
    return Model(native, (raw, options))


def load(
    path: Path,
    *,
    rounds: Literal["best", "all"] | int = "best",
    missing: float | None = None,
    category_positions: bool = False,
    category_columns: Sequence[str] | None = None,
) -> Model:
    """Reads a model of faultrank's, LightGBM's or XGBoost's. The keywords are those of ``loads``."""
    return loads(
        _native.read_model_bytes(path),
        rounds=rounds,
        missing=missing,
        category_positions=category_positions,
        category_columns=category_columns,
    )


def _outcome(given: Data) -> object:
    is_column_name = isinstance(given, str) and not os.path.isfile(given)
    return (given,) if is_column_name else _data.prepare(given)


def train(
    features: Data,
    target: Data,
    *,
    groups: Data = None,
    ranker: Ranker = "lightgbm",
    trees: int | None = None,
    max_depth: int | None = None,
    min_rows_in_leaf: int | None = None,
    max_leaves: int | None = None,
    learning_rate: float | None = None,
    linear_gain: bool = False,
    categorical: Sequence[str] = (),
    id_column: str | None = None,
    label_column: str | None = None,
    header: bool | None = None,
    seed: int = 0,
) -> Model:
    """Fits faultrank's own engine, with the defaults of the tool that ``ranker`` is named after.

    ``target`` is 0 or 1 for each row, or a relevance for "lambdamart", which ranks within
    ``groups``. Either may be the name of a column of ``features``. Text columns are categories, and
    so are the ``categorical`` ones. NaN is a missing value.
    """
    settings = _Settings(
        ranker, trees, max_depth, min_rows_in_leaf, max_leaves, learning_rate, linear_gain, seed
    )
    columns = _data.columns(id_column, label_column, categorical=categorical, header=header)
    native, summary, notes = _native.train(
        _data.prepare(features), _outcome(target), _outcome(groups), settings, columns
    )
    warn(notes)
    return Model(native, summary=summary)
