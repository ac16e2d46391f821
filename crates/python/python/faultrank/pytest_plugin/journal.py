"""Keeps a run's results on the disk as they come, so that a crash loses none.

A journal is JSON Lines: a header, and then a test's id when it starts and its run when it ends.
The next run records any journal that was left behind, with the unfinished test as a failure.
"""

import sys
import uuid
from collections.abc import Iterator
from json import JSONDecodeError, dumps, loads
from pathlib import Path
from typing import IO

from .._build import Build
from .outcomes import Run

_FORMAT = "faultrank-journal"
_VERSION = 1


class Journal:
    """The journal of this run, beside the store."""

    def __init__(self, store: Path, build: Build) -> None:
        self._path = store.with_name(f"{store.name}.{uuid.uuid4().hex}.journal")
        self._file = self._path.open("wb", buffering=0)
        _try_lock(self._file)
        self._write({"format": _FORMAT, "version": _VERSION, "build": build._asdict()})

    def started(self, node_id: str) -> None:
        self._write(node_id)

    def finished(self, run: Run) -> None:
        self._write(run)

    def remove(self) -> None:
        self._file.close()
        self._path.unlink(missing_ok=True)

    def _write(self, value: object) -> None:
        self._file.write(dumps(value).encode() + b"\n")


def abandoned(store: Path) -> Iterator[tuple[Build, list[Run]]]:
    """Each run that died. Its journal is removed once the caller has dealt with it."""
    journals = [path for path in store.parent.glob("*.journal") if path.name.startswith(f"{store.name}.")]
    for path in sorted(journals, key=lambda path: path.stat().st_mtime):
        with path.open("rb") as file:
            is_dead = _try_lock(file)
            header, *events = [*_values(file), None] if is_dead else [None]
        if not isinstance(header, dict) or (header.get("format"), header.get("version")) != (
            _FORMAT,
            _VERSION,
        ):
            continue
        runs: dict[str, Run] = {event: (event, "fail", None) for event in events if isinstance(event, str)}
        runs |= {event[0]: (event[0], event[1], event[2]) for event in events if isinstance(event, list)}
        yield Build(**header["build"]), list(runs.values())
        path.unlink(missing_ok=True)


def _values(file: IO[bytes]) -> Iterator[object]:
    for line in file:
        try:
            yield loads(line)
        except JSONDecodeError:
            # The crash cut the last line short.
            return


def _try_lock(file: IO[bytes]) -> bool:
    """Whether no live run holds the journal. The system releases a dead one's lock."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return False
    return True
