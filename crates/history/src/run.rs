//! One execution of one test.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Error;

/// How a run ended. Of several runs of one test in one build, the greatest verdict stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// It did not run, which is neither a pass nor a duration.
    Skipped,
    /// It passed.
    Passed,
    /// It passed on a retry. That counts as a pass, and raises the test's flakiness.
    Flaky,
    /// It failed, or ended in an error.
    Failed,
}

impl Verdict {
    /// The word for it in a history table.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Skipped => "skip",
            Self::Passed => "pass",
            Self::Flaky => "flaky",
            Self::Failed => "fail",
        }
    }
}

impl FromStr for Verdict {
    type Err = Error;

    /// Reads the word that [`as_str`](Self::as_str) gives, in any case.
    fn from_str(text: &str) -> Result<Self, Error> {
        let all = [Self::Skipped, Self::Passed, Self::Flaky, Self::Failed];
        let found = all.into_iter().find(|verdict| text.eq_ignore_ascii_case(verdict.as_str()));
        found.ok_or_else(|| Error::Verdict { text: text.to_owned() })
    }
}

/// One execution of one test.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    /// The name that identifies the test from build to build.
    pub test: Arc<str>,
    /// How it ended.
    pub verdict: Verdict,
    /// How long it took, if known. Any one unit will do, but a time budget assumes seconds.
    pub duration: Option<f64>,
}

impl Run {
    /// The longest valid duration, which keeps every sum of durations finite.
    pub const MAX_DURATION: f64 = 1e15;

    /// A run. `duration` is a number or `None`.
    pub fn new(
        test: impl Into<Arc<str>>,
        verdict: Verdict,
        duration: impl Into<Option<f64>>,
    ) -> Self {
        Self { test: test.into(), verdict, duration: duration.into() }
    }
}

/// What else is known of a test in one build, beforehand.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Detail {
    /// The file that defines the test.
    pub file: Option<Arc<str>>,
    /// The leg of a build matrix, such as `windows`.
    pub variant: Option<Arc<str>>,
    /// Its [similarity](crate::Diff::similarity) to the build's diff, from 0 to 1.
    pub similarity: Option<f32>,
}

/// How many runs ended in each way: `tests` = `passed` + `failed` + `skipped`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    /// All runs.
    pub tests: usize,
    /// Passes, flaky ones included.
    pub passed: usize,
    /// Failures and errors.
    pub failed: usize,
    /// Skipped and disabled tests.
    pub skipped: usize,
    /// Passes that needed a retry.
    pub flaky: usize,
}

impl Counts {
    /// Counts runs by verdict.
    pub fn of<'a>(runs: impl IntoIterator<Item = &'a Run>) -> Self {
        let mut counts = Self::default();
        counts.add(runs);
        counts
    }

    /// Counts more runs.
    pub fn add<'a>(&mut self, runs: impl IntoIterator<Item = &'a Run>) {
        for run in runs {
            self.tests += 1;
            self.flaky += usize::from(run.verdict == Verdict::Flaky);
            match run.verdict {
                Verdict::Passed | Verdict::Flaky => self.passed += 1,
                Verdict::Failed => self.failed += 1,
                Verdict::Skipped => self.skipped += 1,
            }
        }
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { tests, passed, failed, skipped, flaky } = self;
        write!(
            f,
            "{tests} tests: {passed} passed ({flaky} flaky), {failed} failed, {skipped} skipped"
        )
    }
}
