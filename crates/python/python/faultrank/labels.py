"""Finds wrong labels: in a classifier's data, or in a small suite of numeric tests."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _data, _native
from ._classifier import Classifier, Sources
from ._data import Data
from .errors import warn
from .result import Result, finished, framed
from .stats import Interval

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["Audit", "Check", "Question", "Review", "SuiteQuestion", "check", "find", "rank"]


class Question(NamedTuple):
    """A label to look at again. ``row`` counts the inputs from 0."""

    row: int
    id: str
    given: str
    suggested: str


class Review:
    """Asks about the likeliest wrong labels, and learns from each answer."""

    def __init__(self, native: _native.Review) -> None:
        self._native = native

    def next_question(self) -> Question | None:
        """The next label to look at, or None once no more is worth it."""
        question = self._native.next_question()
        return None if question is None else Question(*question)

    def answer(self, row: int, label: object) -> None:
        """Gives a row's true class, by name or number. None means unsure."""
        self._native.answer(row, "unsure" if label is None else str(label))

    def corrected(self) -> NDArray[np.int64]:
        """Each input's class number after the answers, or -1."""
        return np.array(self._native.corrected(), dtype=np.int64)

    def answers(self) -> Result:
        """The questions so far, and their answers."""
        return finished(self._native.answers(), self._native.report)

    def wrong_labels(self) -> Interval | None:
        """How many labels were wrong in all, once the answers support a number."""
        bounds = self._native.wrong()
        return None if bounds is None else Interval(*bounds)

    def to_json(self) -> str:
        """The answers, for ``Audit.review`` or ``--exchange`` to carry on from."""
        return self._native.to_json()

    def __repr__(self) -> str:
        return self.answers().summary

    def _repr_html_(self) -> str:
        return framed(self._native.report())


class Audit(Result):
    """``rank,id,score,given,suggested,flagged`` for every labelled row."""

    def __init__(self, native: _native.Audit) -> None:
        super().__init__(native.table, native.report)
        self._native = native
        warn(native.notes())

    def review(
        self, *, budget: int | None = None, sample: int | None = None, resume: str | None = None
    ) -> Review:
        """Starts a review of at most ``budget`` questions, or carries on from ``Review.to_json``.

        ``sample`` of them are drawn at random, to count the wrong labels that the rest miss.
        """
        return Review(self._native.review(resume, budget, sample))


def find(
    *,
    method: str | None = None,
    in_sample: bool | None = None,
    seed: int = 0,
    **sources: Unpack[Sources],
) -> Audit:
    """Scores every label by how much the others contradict it.

    It takes the keywords of ``faultrank.inputs``; labels and embeddings alone are enough.
    ``in_sample`` says whether the outputs come from a model that was trained on these labels.
    ``method`` names a baseline, such as "self_confidence".
    """
    return Audit(_native.find_wrong_labels(Classifier(sources), method, in_sample, seed))


class SuiteQuestion(NamedTuple):
    """A test to label again. Its first label is not shown, so that the second look is fresh."""

    row: int
    inputs: tuple[float, ...]
    output: float


class Check:
    """Asks about a suite's doubtful labels. It pickles as a saved exchange."""

    def __init__(
        self, json: str, method: str = "posterior", budget: int | None = None, seed: int = 0
    ) -> None:
        """Carries on from ``to_json``, or from the command's saved exchange."""
        self._settings = (method, budget, seed)
        self._native = _native.Exchange(json, method, budget, seed)

    def next_question(self) -> SuiteQuestion | None:
        """The next test to look at, or None once no more is worth it."""
        question = self._native.next_question()
        if question is None:
            return None
        row, texts = question
        *inputs, output = (int(text) if text.lstrip("-").isdigit() else float(text) for text in texts)
        return SuiteQuestion(row, tuple(inputs), output)

    def answer(self, row: int, label: Literal["pass", "fail"] | None) -> None:
        """Gives a test's label on a second look. None means unsure."""
        self._native.answer(row, label)

    def corrected(self) -> list[str]:
        """Each test's label after the answers."""
        return self._native.corrected()

    def to_json(self) -> str:
        """The suite and the answers."""
        return self._native.to_json()

    def __reduce__(self) -> tuple[type[Check], tuple[object, ...]]:
        return Check, (self.to_json(), *self._settings)

    def __repr__(self) -> str:
        return f"Check: a test {self._native.failure_condition()}"

    def _repr_html_(self) -> str:
        return framed(self._native.report())


def _suite(
    table: Data, trusted: object, inputs: Sequence[str], id_column: str | None, label_column: str | None
) -> _native.Suite:
    known = None if trusted is None else str(trusted)
    columns = _data.columns(id_column, label_column)
    return _native.Suite(_data.prepare(table), known, _data.names(inputs), columns)


def rank(
    suite: Data,
    *,
    method: str = "posterior",
    trusted: object = None,
    inputs: Sequence[str] = (),
    id_column: str | None = None,
    label_column: str | None = None,
    seed: int = 0,
) -> Result:
    """A suite's labels as ``rank,row,score,given``, likeliest to be wrong first.

    The suite is a table of numeric inputs, ``output`` and ``label``. ``trusted`` is the id of a
    test that is known to fail, by default the first.
    """
    return finished(_suite(suite, trusted, inputs, id_column, label_column).rank(method, seed))


def check(
    suite: Data,
    *,
    method: str = "posterior",
    budget: int | None = None,
    trusted: object = None,
    inputs: Sequence[str] = (),
    id_column: str | None = None,
    label_column: str | None = None,
    seed: int = 0,
) -> Check:
    """Starts to check a suite, as ``rank`` takes it, with at most ``budget`` questions."""
    return Check(_suite(suite, trusted, inputs, id_column, label_column).to_json(), method, budget, seed)
