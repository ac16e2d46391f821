import re
import subprocess

import pytest

from faultrank import history

PLAIN = "".join(f"def test_{name}(): assert {name != 'e'}\n" for name in "abcdef")


@pytest.fixture(autouse=True)
def outside_ci(monkeypatch):
    for name in (
        "GITHUB_RUN_ID",
        "CI_PIPELINE_ID",
        "CIRCLE_WORKFLOW_ID",
        "BUILDKITE_BUILD_ID",
        "BUILD_BUILDID",
        "BUILD_TAG",
    ):
        monkeypatch.delenv(name, raising=False)


class EqualDurations:
    """Keeps a busy machine from changing the order."""

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self):
        report = yield
        report.duration = 0.001
        return report


@pytest.fixture
def run(pytester):
    pytester.makeini("[pytest]")
    return lambda *options: pytester.runpytest_inprocess(
        "--faultrank", "-v", *options, plugins=[EqualDurations()]
    )


def ran(result):
    return re.findall(r"::(test_\S+) (?:PASSED|FAILED)", result.stdout.str())


def recorded(pytester):
    runs = history.export(pytester.path / ".faultrank" / "history.db")
    return {
        re.split(r"::|\.", test)[-1]: verdict
        for test, verdict in zip(runs["test"], runs["verdict"], strict=True)
    }


def test_without_the_flag_nothing_happens(pytester):
    pytester.makepyfile(PLAIN)
    assert ran(pytester.runpytest_inprocess("-v")) == [f"test_{name}" for name in "abcdef"]
    assert not (pytester.path / ".faultrank").exists()


def test_the_last_failure_runs_first_from_any_folder(pytester, run, monkeypatch):
    pytester.makepyfile(**{"tests/test_it": PLAIN})
    run().assert_outcomes(passed=5, failed=1)
    monkeypatch.chdir(pytester.path / "tests")
    assert ran(run("-x")) == ["test_e"]
    assert ran(run("-k", "test_a or test_e")) == ["test_e", "test_a"]


def test_each_kind_of_outcome_is_recorded(pytester, run):
    pytester.makepyfile("""
        import pytest
        attempts = []
        @pytest.mark.flaky(reruns=1)
        def test_rerun():
            attempts.append(1)
            assert len(attempts) == 2
        @pytest.mark.xfail
        def test_xfail(): assert False
        @pytest.mark.xfail(strict=True)
        def test_xpass(): pass
        @pytest.mark.skip
        def test_skip(): pass
        @pytest.fixture
        def leaky():
            yield
            raise OSError
        def test_teardown(leaky): pass
    """)
    run()
    expected = {"rerun": "flaky", "xfail": "pass", "xpass": "fail", "skip": "skip", "teardown": "fail"}
    assert recorded(pytester) == {f"test_{name}": verdict for name, verdict in expected.items()}


def test_no_fixture_is_set_up_more_often(pytester, run):
    module = """
        import pytest
        @pytest.fixture(scope="module", autouse=True)
        def database(): print("SET UP")
        @pytest.fixture(scope="class")
        def page(): print("SET UP")
        def test_a(): pass
        def test_b(browser): assert browser == 1
        class TestPage:
            def test_c(self, page): pass
            def test_d(self, page): assert False
        def test_e(): assert False
    """
    pytester.makepyfile(test_one=module, test_two=module)
    pytester.makeconftest("""
        import pytest
        @pytest.fixture(scope="session", params=[1, 2])
        def browser(request):
            print("SET UP")
            return request.param
    """)
    for options in ([], ["-k", "not test_b"]):
        quiet = ["-s", "--tb=no", *options]
        plain = pytester.runpytest_inprocess(*quiet)
        for _ in range(2):
            ordered = run(*quiet)
            assert ordered.parseoutcomes() == plain.parseoutcomes()
            assert ordered.stdout.str().count("SET UP") <= plain.stdout.str().count("SET UP")
    assert ran(run("-k", "not test_b"))[0] in ("test_d", "test_e")


def test_order_marks_hold(pytester, run):
    pytester.makepyfile("""
        import pytest
        def test_a(): pass
        def test_b(): assert False
        @pytest.mark.order("last")
        def test_last(): assert False
        @pytest.mark.order(1)
        def test_first(): pass
    """)
    run()
    assert ran(run()) == ["test_first", "test_b", "test_a", "test_last"]


def test_shards_run_every_test_once_though_they_share_a_store(pytester, run):
    pytester.makepyfile(test_one=PLAIN, test_two=PLAIN.replace("test_", "test_other_"))
    everything = sorted(ran(run()))
    for build in ([], ["--faultrank-build", "7"]):
        shards = [ran(run("--faultrank-shard", f"{part}/3", *build)) for part in (1, 2, 3)]
        assert sorted(test for shard in shards for test in shard) == everything


def test_a_budget_deselects(pytester, run):
    pytester.makepyfile(PLAIN)
    run()
    run("--faultrank-budget", "2").assert_outcomes(passed=1, failed=1, deselected=4)


def test_the_test_of_a_changed_file_runs_first(pytester, run):
    pytester.makepyfile(
        cart="", login="", test_cart="def test_cart(): pass", test_login="def test_login(): pass"
    )
    for line in ("init -q -b main", "add .", "-c user.name=t -c user.email=t@example.com commit -qm first"):
        subprocess.run(["git", *line.split()], check=True)
    run()
    for name in ("login", "cart"):
        (pytester.path / f"{name}.py").write_text(f"def {name}(): pass\n")
        assert ran(run())[0] == f"test_{name}"
        (pytester.path / f"{name}.py").write_text("")


def test_a_broken_store_costs_no_test_and_no_status(pytester, run):
    pytester.makepyfile(PLAIN)
    (pytester.path / "broken.db").write_bytes(b"SQLite format 3\0" + b"x" * 5000)
    result = run("--faultrank-history", "broken.db", "--faultrank-budget", "1", "-k", "not test_e")
    result.assert_outcomes(passed=5, deselected=1)
    assert result.ret == 0
    result.stdout.fnmatch_lines(["faultrank: every test runs in pytest's order: *"])


CRASHING = "import os\ndef test_a(): pass\ndef test_crash(): os._exit(9)\ndef test_z(): pass"


def test_the_next_run_records_a_crash(pytester, run):
    pytester.makepyfile(CRASHING)
    assert pytester.runpytest_subprocess("--faultrank").ret == 9
    run("-k", "test_z")
    assert recorded(pytester) == {"test_a": "pass", "test_crash": "fail", "test_z": "pass"}


def test_xdist_s_workers_agree_and_their_crash_is_recorded(pytester):
    pytester.makepyfile(CRASHING)
    for _ in range(2):
        pytester.runpytest_subprocess("--faultrank", "-n", "2").assert_outcomes(passed=2, failed=1)
    assert recorded(pytester) == {"test_a": "pass", "test_crash": "fail", "test_z": "pass"}
