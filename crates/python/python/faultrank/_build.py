"""A build and a choice of its tests, as the native module reads them. It needs no NumPy."""

from collections.abc import Sequence
from typing import NamedTuple


class Build(NamedTuple):
    id: str | None = None
    branch: str | None = None
    variant: str | None = None
    folder: str = "."
    git_range: str | None = None
    changed: Sequence[str] = ()
    diff: str | None = None


class Selection(NamedTuple):
    by: str | None = None
    pins: Sequence[str] = ()
    confidence: str | None = None
    budget: str | None = None
    shard: str | None = None
