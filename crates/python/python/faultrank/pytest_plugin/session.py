"""The hooks of one ``pytest --faultrank``."""

import json
import os
import shutil
import tempfile
import time
import uuid
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pytest

from .._build import Build, Selection
from .arrange import arrange
from .journal import Journal, abandoned
from .outcomes import Outcome, Run

#: Options under which no test's body runs, so that there is nothing to record.
_DRY_RUNS = ("collectonly", "setuponly", "setupplan", "showfixtures", "show_fixtures_per_test")


class Session:
    """Orders and records. Under xdist the workers order, and the controller records.

    Every hook turns a failure of its own into a line of the summary, and lets pytest go on.
    """

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        #: What the controller told this xdist worker.
        self._orders: dict[str, Any] | None = getattr(config, "workerinput", {}).get("faultrank")
        self._records = not hasattr(config, "workerinput") and not any(
            config.getoption(name, False) for name in _DRY_RUNS
        )
        given = config.getoption("faultrank_history")
        self._store = (
            config.invocation_params.dir / given if given else config.rootpath / ".faultrank" / "history.db"
        )
        self._build = Build()
        #: Whether other shards know the build by the same id.
        self._is_build_shared = False
        #: Where the workers agree on one order.
        self._meeting_place: Path | None = None
        self._journal: Journal | None = None
        self._running: dict[str, Outcome] = {}
        self._runs: dict[str, Run] = {}
        self._lines: list[str] = []
        self._has_deselected = False

    @contextmanager
    def _guard(self, consequence: str) -> Iterator[None]:
        try:
            yield
        except (KeyboardInterrupt, SystemExit):
            raise
        # A panic in Rust is no `Exception`.
        except BaseException as error:
            self._lines.append(f"{consequence}: {error}")

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self) -> None:
        if self._orders is not None:
            self._build = Build(**self._orders["build"])
            self._is_build_shared = self._orders["is_build_shared"]
            return
        with self._guard("this build is unknown"):
            self._find_build()
        if self._records:
            with self._guard("a run that crashed was not recorded"):
                self._prepare_folder()
                for build, runs in abandoned(self._store):
                    self._record(build._replace(git_range=None), runs)
            with self._guard("a crash would not be recorded"):
                self._journal = Journal(self._store, self._build)

    def _find_build(self) -> None:
        from .. import _native

        option = self._config.getoption
        folder = str(self._config.rootpath)
        service_id, branch, git_range = _native.describe_checkout(folder)
        shared_id = option("faultrank_build") or service_id
        self._is_build_shared = shared_id is not None
        self._build = Build(
            id=shared_id or f"{time.strftime('%Y-%m-%dT%H:%M:%S')}-{uuid.uuid4().hex[:6]}",
            branch=option("faultrank_branch") or branch,
            variant=option("faultrank_variant"),
            folder=folder,
            git_range=option("faultrank_git_range") or git_range,
        )

    def _prepare_folder(self) -> None:
        folder = self._store.parent
        if not folder.exists():
            folder.mkdir(parents=True, exist_ok=True)
            if not self._config.getoption("faultrank_history"):
                (folder / ".gitignore").write_text("*\n")

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        with self._guard("the workers may disagree"):
            self._meeting_place = self._meeting_place or Path(tempfile.mkdtemp(prefix="faultrank-"))
            node.workerinput["faultrank"] = {
                "build": self._build._asdict(),
                "is_build_shared": self._is_build_shared,
                "meeting_place": str(self._meeting_place),
            }

    # The outermost wrapper has the last word, after -k, pytest-order and pytest-randomly.
    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None, None, None]:
        yield
        chosen = None
        with self._guard("every test runs in pytest's order"):
            chosen = self._choose([item.nodeid for item in items]) if items else None
        with self._guard("every test runs in pytest's order"):
            if self._orders is not None:
                chosen = self._agree(Path(self._orders["meeting_place"]), chosen)
            if chosen is not None:
                self._apply(chosen, items)

    def _selection(self) -> Selection:
        option = self._config.getoption
        return Selection(
            by=option("faultrank_by"),
            pins=option("faultrank_pin") or [],
            confidence=option("faultrank_confidence"),
            budget=option("faultrank_budget"),
            shard=option("faultrank_shard"),
        )

    def _choose(self, node_ids: list[str]) -> list[str]:
        """The tests to run, the first to run first."""
        from .. import _native

        selection, store, build = self._selection(), self._store, self._build
        with tempfile.TemporaryDirectory() as scratch:
            if selection.shard and not self._is_build_shared:
                # One shard would see what another had recorded, and split the suite differently.
                store = Path(scratch) / "none.db"
                self._lines.append(
                    "the shards are split without the history; give them one --faultrank-build"
                )
            ordered = _native.order_tests(str(store), node_ids, "default", build, selection)
        self._lines += [note for note in ordered.notes() if scratch not in note]
        return ordered.to_run()

    def _agree(self, place: Path, chosen: list[str] | None) -> list[str] | None:
        """The choice of the first worker to finish. xdist needs all to have the same."""
        if not place.is_dir():
            return chosen
        own, first = place / uuid.uuid4().hex, place / "order.json"
        own.write_text(json.dumps({"chosen": chosen, "lines": self._lines}))
        try:
            os.link(own, first)
        except FileExistsError:
            chosen = json.loads(first.read_text())["chosen"]
        return chosen

    def _apply(self, chosen: list[str], items: list[pytest.Item]) -> None:
        ranks = {node_id: rank for rank, node_id in enumerate(chosen)}
        selection = self._selection()
        selects = selection.budget or selection.confidence or selection.shard
        kept = [item for item in items if not selects or item.nodeid in ranks]
        dropped = [item for item in items if selects and item.nodeid not in ranks]
        items[:] = arrange(kept, ranks)
        if dropped:
            self._has_deselected = True
            self._config.hook.pytest_deselected(items=dropped)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed and report.nodeid:
            self._runs[report.nodeid] = (report.nodeid, "fail", None)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        # The controller sees a worker's crash, and only its own would be the journal's to tell.
        if self._journal is not None and self._meeting_place is None:
            with self._guard("a crash would not be recorded"):
                self._journal.started(nodeid)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if not self._records:
            return
        with self._guard("a result was not recorded"):
            outcome = self._running.setdefault(report.nodeid, Outcome())
            outcome.add(report)
            if report.when == "teardown" or report.failed:
                self._runs[report.nodeid] = outcome.run(report.nodeid)
                if self._journal is not None:
                    self._journal.finished(self._runs[report.nodeid])

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        with self._guard("the workers' notes are lost"):
            self._leave_meeting_place()
        # A shard with nothing in it has done its part.
        if self._has_deselected and session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
            session.exitstatus = pytest.ExitCode.OK
        if self._records:
            with self._guard("this run was not recorded"):
                self._record(self._build, list(self._runs.values()))
        if self._journal is not None:
            with self._guard("the journal was left behind"):
                self._journal.remove()

    def _leave_meeting_place(self) -> None:
        if self._meeting_place is not None:
            first = self._meeting_place / "order.json"
            if first.exists():
                agreed = json.loads(first.read_text())
                self._lines += agreed["lines"]
                self._has_deselected = agreed["chosen"] == []
            shutil.rmtree(self._meeting_place)

    def _record(self, build: Build, runs: list[Run]) -> None:
        from .. import _native

        if runs:
            recorded = _native.record_build(self._store, build, [], runs, True)
            self._lines += [f"recorded {len(runs)} results as build {build.id}", *recorded.notes]

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        for line in dict.fromkeys(self._lines):
            terminalreporter.write_line(f"faultrank: {line}")
