import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from faultrank import history


@pytest.fixture(scope="module")
def runs():
    """Eighty builds, in which a broken test stays broken for four."""
    broken = np.random.default_rng(0).integers(20, size=20).repeat(4)
    rows = [
        (build, f"test_{test}", "fail" if test == broken[build] else "pass", 1.0 + test % 3)
        for build in range(80)
        for test in range(20)
    ]
    return pd.DataFrame(rows, columns=["build", "test", "verdict", "duration"])


def test_an_order_is_the_command_s(runs, command, tmp_path):
    history.merge(tmp_path / "ci.db", runs)
    expected = command("tests order --history ci.db")
    assert history.order(runs).tests == history.order(tmp_path / "ci.db").tests == list(expected["test"])


def test_what_is_recorded_is_exported_and_ordered(tmp_path):
    store = tmp_path / "ci.db"
    history.record(store, 1, runs=[("a", "pass", 1.0), ("b", "fail", 2.0), ("c", "skip", None)])
    exported = history.export(store).to_pandas()
    assert dict(zip(exported["test"], exported["verdict"], strict=True)) == {
        "a": "pass",
        "b": "fail",
        "c": "skip",
    }
    assert history.order(store, ["a", "b"]).tests == ["b", "a"]


def test_shards_cover_the_suite_once(runs):
    shards = [history.order(runs, shard=f"{part}/3").tests for part in (1, 2, 3)]
    assert sorted(test for shard in shards for test in shard) == sorted(set(runs["test"]))


def test_a_backtest_takes_any_classifier(runs):
    cards = history.backtest(
        runs, [DecisionTreeClassifier(max_depth=3, random_state=0), "shortest_first"]
    ).to_pandas()
    apfd = dict(zip(cards["method"], cards["apfd"], strict=True))
    assert apfd["DecisionTreeClassifier"] > apfd["shortest_first"] + 0.2
