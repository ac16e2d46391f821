"""Turns pytest's reports of each phase and attempt into one verdict for each test."""

from dataclasses import dataclass, field

import pytest

#: A test's node id, verdict and seconds.
Run = tuple[str, str, float | None]


@dataclass
class Outcome:
    """What is known of one test so far."""

    has_failed: bool = False
    has_passed: bool = False
    was_rerun: bool = False
    #: The seconds that each phase of the latest attempt took.
    seconds: dict[str | None, float] = field(default_factory=dict)

    def add(self, report: pytest.TestReport) -> None:
        self.seconds[report.when] = report.duration
        # pytest-rerunfailures gives this outcome, which pytest itself has no name for.
        self.was_rerun |= str(report.outcome) == "rerun"
        self.has_failed |= report.failed
        # An expected failure is reported as skipped, though it ran.
        is_expected_failure = report.skipped and hasattr(report, "wasxfail")
        self.has_passed |= report.when == "call" and (report.passed or is_expected_failure)

    def run(self, node_id: str) -> Run:
        seconds = sum(self.seconds.values())
        if self.has_failed:
            return node_id, "fail", seconds
        if self.has_passed:
            return node_id, "flaky" if self.was_rerun else "pass", seconds
        return node_id, "skip", None
