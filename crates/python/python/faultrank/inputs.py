"""Ranks a classifier's inputs so that its mistakes come first, and measures it from few labels.

Every function takes these keywords, as the command line takes the options of those names:

``probabilities``, ``logits`` or ``sigmoid``
    The classifier's outputs. An array by pass, input and class is an ensemble's.
``labels``
    Each input's class, with -1 or None where it is unknown; a table of ids and labels; or a list
    of such tables.
``embeddings``, ``features``, ``temporal``, ``groups``
    What else is known about each input. Embeddings help most.
``classes``, ``id_column``, ``label_column``, ``class_columns``, ``header``
    What the tables leave open.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path as FilePath
from typing import TYPE_CHECKING, Any, Literal

from . import _data, _native
from ._classifier import Classifier, Sources
from ._data import Data, Path
from ._learner import adapted
from .errors import warn
from .result import Result, finished
from .stats import Interval

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = [
    "Estimate",
    "Plan",
    "Prioritiser",
    "Ranking",
    "Sources",
    "estimate",
    "evaluate",
    "next_batch",
    "rank",
    "slices",
]


class Prioritiser:
    """What a ranking learned, to rank later inputs with. It pickles, and is ``--model``'s file."""

    def __init__(self, native: _native.Prioritiser) -> None:
        self._native = native

    @classmethod
    def load(cls, path: Path) -> Prioritiser:
        """Reads what ``save`` or ``--save-model`` wrote."""
        return cls(_native.Prioritiser.read(path))

    def save(self, path: Path) -> None:
        """Writes it, whole or not at all. One that holds a learner of your own cannot be saved."""
        _native.write_bytes(path, self._native.to_json().encode())

    def rank(self, *, reasons: int | None = None, **sources: Unpack[Sources]) -> Ranking:
        """Ranks the unlabelled inputs, without learning anything."""
        table, ranked = _native.rank_inputs(Classifier(sources), "default", self._native, reasons, 0)
        return Ranking(table, ranked, sources)

    def __getstate__(self) -> str:
        return self._native.to_json()

    def __setstate__(self, json: str) -> None:
        self._native = _native.Prioritiser(json)

    def __repr__(self) -> str:
        return f"Prioritiser(method={self._native.method!r})"


class Ranking(Result):
    """``rank,id,score,predicted,suggested,probability``, likeliest mistake first."""

    def __init__(self, table: _native.Table, ranked: _native.Ranked, sources: Sources) -> None:
        super().__init__(lambda: table, lambda: ranked.report(Classifier(sources)))
        self._ranked = ranked
        warn(table.notes)

    @property
    def prioritiser(self) -> Prioritiser:
        """What was learned."""
        return Prioritiser(self._ranked.prioritiser())


def rank(
    *, method: Any = "default", reasons: int | None = None, seed: int = 0, **sources: Unpack[Sources]
) -> Ranking:
    """Learns from the labelled inputs, and ranks the rest.

    ``method`` is a name such as "vrank" or "margin", a scikit-learn classifier, or an object with
    ``fit(features, targets)`` and ``score(features)``. ``reasons`` adds a column of reasons for
    that many inputs. ``probability`` is NaN unless the labels support one.
    """
    with adapted([method]) as (own,):
        table, ranked = _native.rank_inputs(Classifier(sources), own, None, reasons, seed)
    return Ranking(table, ranked, sources)


class Plan:
    """The record of how each batch was drawn, which ``estimate`` needs. It is ``--plan``'s file."""

    def __init__(self) -> None:
        self._json: str | None = None

    @classmethod
    def load(cls, path: Path) -> Plan:
        """Reads what ``save`` or the command wrote."""
        plan = cls()
        plan._json = FilePath(path).read_text(encoding="utf-8-sig")
        _native.count_batches(plan._json)
        return plan

    def save(self, path: Path) -> None:
        """Writes it, whole or not at all."""
        if self._json is None:
            raise ValueError("this plan has no batch yet")
        _native.write_bytes(path, self._json.encode())

    def __repr__(self) -> str:
        return f"Plan(batches={0 if self._json is None else _native.count_batches(self._json)})"


def _saved(plan: Plan | None) -> str | None:
    return None if plan is None else plan._json


def next_batch(
    size: int,
    plan: Plan,
    *,
    goal: Literal["both", "mistakes", "accuracy"] = "both",
    seed: int = 0,
    **sources: Unpack[Sources],
) -> Result:
    """Chooses inputs to label, as ``rank,id,predicted,why``, and adds them to ``plan``.

    They are likely mistakes, and a random share that measures the model. Calling it again before
    labelling any gives the same batch.
    """
    table, plan._json = _native.next_batch(Classifier(sources), plan._json, size, goal, seed)
    return finished(table)


class Estimate(Result):
    """``measure,estimate,low,high``, with 95% intervals."""

    def __init__(
        self, table: _native.Table, accepted: _native.Table | None, report: Callable[[], str]
    ) -> None:
        super().__init__(lambda: table, report)
        warn(table.notes)
        #: The ids of the inputs that need no review, if a risk was given.
        self.accepted = None if accepted is None else finished(accepted)

    def interval(self, measure: str) -> Interval:
        """One row, such as "accuracy" or "mistakes_left"."""
        row = list(self["measure"]).index(measure)
        return Interval(*(float(self[column][row]) for column in Interval._fields))


def estimate(
    plan: Plan | None = None, *, risk: float | None = None, seed: int = 0, **sources: Unpack[Sources]
) -> Estimate:
    """The accuracy and the mistakes left. Without a plan, the labels must be a random sample.

    ``risk`` also finds the inputs that can be accepted unseen with at most that share wrong.
    """
    table, accepted, native = _native.estimate(Classifier(sources), _saved(plan), risk, seed)
    return Estimate(table, accepted, lambda: native.report(Classifier(sources)))


def slices(
    plan: Plan | None = None, *, metadata: Data = None, seed: int = 0, **sources: Unpack[Sources]
) -> Result:
    """The kinds of input that fail: classes, clusters, and values of the ``metadata`` table."""
    table, page = _native.slices(Classifier(sources), _saved(plan), _data.prepare(metadata), seed)
    return finished(table, lambda: page)


def evaluate(
    methods: Sequence[Any] = (),
    *,
    repeats: int = 10,
    labelled_share: float = 0.7,
    seed: int = 0,
    **sources: Unpack[Sources],
) -> Result:
    """Compares methods by APFD on fully labelled inputs, the first against the rest.

    Each is a name or a learner, as for ``rank``. By default they are the usual ones.
    """
    with adapted(methods) as own:
        table, page = _native.evaluate(Classifier(sources), own, repeats, labelled_share, seed)
    return finished(table, lambda: page)
