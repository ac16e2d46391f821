"""``pytest --faultrank``: orders the tests so that failures come first, and records the results.

pytest loads this module on every run, so it only declares the options.
"""

import pytest

_OPTIONS = [
    ("history", "FILE", "the history store [default: .faultrank/history.db in the root folder]"),
    ("budget", "BUDGET", "run only what fits in a time (90s), a count (200) or a share (25%%)"),
    ("confidence", "SHARE", "run the least that should catch this share of new failures (90%%)"),
    ("shard", "I/N", "run only this machine's part"),
    ("by", "UNIT", "what is selected and sharded as one: test, class or file"),
    ("build", "ID", "this build's id, which its shards share [default: the CI service's]"),
    ("branch", "NAME", "the branch that is built [default: the CI service's, or git's]"),
    ("variant", "NAME", "this leg of a matrix"),
    ("git-range", "RANGE", "what changed [default: everything since the main branch]"),
]


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("faultrank", "running the likeliest failures first")
    group.addoption("--faultrank", action="store_true", help="order the tests, and record their results")
    for name, metavar, description in _OPTIONS:
        group.addoption(f"--faultrank-{name}", metavar=metavar, help=description)
    group.addoption(
        "--faultrank-pin",
        action="append",
        metavar="TEST",
        help="run this first, whatever the budget; * matches anything",
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("faultrank"):
        from .session import Session

        config.pluginmanager.register(Session(config), "faultrank-session")
