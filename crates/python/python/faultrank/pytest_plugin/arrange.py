"""Sorts tests by rank, so far as that sets no fixture up more often and breaks no mark.

pytest keeps a class's, a module's or a package's fixture only while the tests that follow each
other are in it. So those that share one are fused into a block, the narrowest scope first, and a
block runs where its best test would. Tests that share a parametrised fixture keep pytest's own
order, which already sets each value up once.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pytest

_SCOPES = {"class": pytest.Class, "module": pytest.Module, "package": pytest.Package}

#: The marks of pytest-order, pytest-ordering and pytest-dependency.
_ORDER_MARKS = ("order", "run", "dependency")

#: Stands for every parametrised fixture among the scopes.
_PARAMETRISED = "parametrised"


@dataclass
class _Block:
    """Tests that run together, in this order."""

    items: list[pytest.Item]
    rank: int
    #: Whether a mark has put it where it is.
    is_fixed: bool
    #: The fixtures that it shares with other tests, by scope.
    shared: dict[str, set[Hashable]]


def arrange(items: Sequence[pytest.Item], ranks: Mapping[str, int]) -> list[pytest.Item]:
    """The items, by ascending rank where they may move. One without a rank goes first."""
    blocks = [
        _Block([item], ranks.get(item.nodeid, -1), _has_order_mark(item), shared)
        for item, shared in zip(items, _shared_fixtures(items), strict=True)
    ]
    for scope in (_PARAMETRISED, *_SCOPES):
        blocks = [_fuse(group, scope) for group in _sharing(blocks, scope)]
    return [item for block in _sorted(blocks) for item in block.items]


def _has_order_mark(item: pytest.Item) -> bool:
    return any(mark.name in _ORDER_MARKS for mark in item.iter_markers())


def _shared_fixtures(items: Sequence[pytest.Item]) -> Iterator[dict[str, set[Hashable]]]:
    """For each item, what identifies each instance of a wider fixture that it uses."""
    entered: dict[pytest.Collector | pytest.Item, int] = {}
    for position, item in enumerate(items):
        # A class or module that is left and entered again sets its fixtures up again.
        chain: list[Any] = item.listchain()
        entered = {node: entered.get(node, position) for node in chain}
        parameters = getattr(getattr(item, "callspec", None), "params", {})
        shared: dict[str, set[Hashable]] = {}
        for name, scope, defined_in in _wider_fixtures(item):
            owner = _owner(chain, scope, defined_in)
            visit = None if owner is None else (owner.nodeid, entered[owner])
            if name in parameters:
                shared.setdefault(_PARAMETRISED, set()).add((name, visit))
            if visit is not None:
                shared.setdefault(scope, set()).add(visit)
        yield shared


def _wider_fixtures(item: pytest.Item) -> Iterator[tuple[str, str, str]]:
    """The name, scope and place of each fixture that outlives one test."""
    info = getattr(item, "_fixtureinfo", None)
    for name, definitions in getattr(info, "name2fixturedefs", {}).items():
        yield from ((name, own.scope, own.baseid) for own in definitions if own.scope != "function")
    # With `request`, a test can ask for any fixture while it runs.
    if "request" in getattr(info, "argnames", ()):
        yield from (("request", scope, "") for scope in ("class", "module"))


def _owner(chain: Sequence[Any], scope: str, defined_in: str) -> Any:
    """The class, module or package that a fixture lives as long as."""
    owners: list[Any] = [node for node in chain if isinstance(node, _SCOPES.get(scope, ()))]
    if scope == "package":
        owners = [node for node in owners if node.nodeid == defined_in]
    return owners[-1] if owners else None


def _sharing(blocks: Sequence[_Block], scope: str) -> Iterator[Sequence[_Block]]:
    """The shortest runs of blocks that keep all users of each fixture together."""
    last_use = {key: position for position, block in enumerate(blocks) for key in block.shared.get(scope, ())}
    start = end = 0
    for position, block in enumerate(blocks):
        end = max([end, position, *(last_use[key] for key in block.shared.get(scope, ()))])
        if position == end:
            yield blocks[start : end + 1]
            start = end + 1


def _fuse(group: Sequence[_Block], scope: str) -> _Block:
    if len(group) == 1:
        return group[0]
    shared: dict[str, set[Hashable]] = {}
    for block in group:
        for own_scope, keys in block.shared.items():
            shared.setdefault(own_scope, set()).update(keys)
    # Within one class or module any order will do. Across several, only pytest's is known to.
    may_move = scope != _PARAMETRISED and len(shared[scope]) == 1
    items = [item for block in (_sorted(group) if may_move else group) for item in block.items]
    return _Block(items, min(block.rank for block in group), any(block.is_fixed for block in group), shared)


def _sorted(blocks: Sequence[_Block]) -> list[_Block]:
    """Sorts between the fixed blocks, so that each stays before and after what it was."""
    done: list[_Block] = []
    waiting: list[_Block] = []
    for block in blocks:
        if block.is_fixed:
            done += [*sorted(waiting, key=lambda own: own.rank), block]
            waiting = []
        else:
            waiting.append(block)
    return done + sorted(waiting, key=lambda own: own.rank)
