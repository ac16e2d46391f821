"""Records CI results, and orders the next build's tests so that its failures come first.

A ``history`` is the path of a store, or any table of ``build,test,verdict,duration``. For pytest,
``pytest --faultrank`` does all of this by itself.
"""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

from . import _data, _native
from ._build import Build, Selection
from ._data import Data, Path
from ._learner import adapted
from .errors import SettingError, warn
from .result import Result, finished

__all__ = ["Order", "backtest", "export", "flaky", "merge", "order", "record"]

Verdict = Literal["pass", "fail", "skip", "flaky"]


class Order(Result):
    """``rank,test,score,expected_duration,reason`` for the tests to run."""

    def __init__(self, native: _native.Ordered) -> None:
        super().__init__(native.table, native.report)
        #: The tests to run, the first to run first.
        self.tests = native.to_run()
        #: The tests that a budget or a confidence leaves out.
        self.left_out = native.left_out()
        self._notes = native.notes()[1:]
        warn(self._notes)

    @property
    def notes(self) -> list[str]:
        """What was issued as warnings."""
        return self._notes


def _text(value: object) -> str | None:
    return None if value is None else str(value)


def order(
    history: Data,
    tests: Sequence[str] | None = None,
    *,
    method: Any = "default",
    build: object = None,
    branch: str | None = None,
    variant: str | None = None,
    git_range: str | None = None,
    changed: Sequence[str] = (),
    diff: str | None = None,
    by: Literal["test", "class", "file"] | None = None,
    pins: Sequence[str] = (),
    budget: str | int | None = None,
    confidence: str | None = None,
    shard: str | None = None,
) -> Order:
    """Orders ``tests``, or all in the history. The keywords are the options of ``tests order``.

    ``method`` is a name, a scikit-learn classifier, or an object with ``fit`` and ``score``.
    ``diff`` is the text of a unified diff.
    """
    listed = None if tests is None else _data.names(tests)
    current = Build(_text(build), branch, variant, ".", git_range, _data.names(changed), diff)
    selection = Selection(by, _data.names(pins), _text(confidence), _text(budget), shard)
    with adapted([method]) as (own,):
        return Order(_native.order_tests(_data.prepare(history), listed, own, current, selection))


def record(
    store: Path,
    build: object,
    *,
    reports: Sequence[Path] = (),
    runs: Iterable[tuple[str, Verdict, float | None]] = (),
    branch: str | None = None,
    variant: str | None = None,
    git_range: str | None = None,
    changed: Sequence[str] = (),
    diff: str | None = None,
) -> Result:
    """Adds a build to the store: report files or folders, or ``runs`` of (test, verdict, seconds)."""
    results = [(test, str(verdict), seconds) for test, verdict, seconds in runs]
    if bool(reports) == bool(results):
        raise SettingError("give either reports or runs")
    current = Build(str(build), branch, variant, ".", git_range, _data.names(changed), diff)
    return finished(_native.record_build(store, current, reports, results, False))


def merge(store: Path, history: Data, *, features: Sequence[str] | None = None) -> Result:
    """Adds a table or another store to the store. ``features`` are known before a test runs."""
    return finished(_native.import_history(store, _data.prepare(history), features))


def export(history: Data) -> Result:
    """Every recorded run."""
    return finished(_native.export_history(_data.prepare(history)))


def backtest(
    history: Data,
    methods: Sequence[Any] = (),
    *,
    warm_up: float = 0.7,
    confidence: str | None = None,
    features: Sequence[str] | None = None,
    seed: int = 0,
) -> Result:
    """Replays a history to compare methods, each a name or a learner. By default, all of ours."""
    with adapted(methods) as own:
        table, page = _native.backtest(_data.prepare(history), own, warm_up, confidence, features, seed)
    return finished(table, lambda: page)


def flaky(history: Data) -> Result:
    """Each flaky test, with its rate, the rate's interval and its cost in time."""
    return finished(_native.flaky_tests(_data.prepare(history)))
