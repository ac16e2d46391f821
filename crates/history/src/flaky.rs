//! Tests that pass only on a retry.
//!
//! A rate's interval is Wilson's (*Probable Inference, the Law of Succession, and Statistical
//! Inference*, 1927): (p + z²/2n ± z·√(p(1 − p)/n + z²/4n²)) / (1 + z²/n).

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use faultrank_core::Progress;
use serde::Serialize;

use crate::history::replay;
use crate::sort::sort_by;
use crate::{Builds, Error, Verdict};

/// The normal quantile for a 95% interval.
const Z: f64 = 1.959_963_984_540_054;

/// Settings for finding flaky tests.
#[derive(Clone, Copy, Debug)]
pub struct FlakySearch {
    /// How many of the latest builds to look at, so that a mended test drops out.
    pub span: usize,
    /// A test is for quarantine if it was flaky twice or more, and its rate is surely above this.
    pub quarantine_above: f64,
}

impl Default for FlakySearch {
    fn default() -> Self {
        Self { span: 200, quarantine_above: 0.01 }
    }
}

/// What a [`FlakySearch`] found.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FlakyTests {
    /// How many builds were looked at.
    pub builds: usize,
    /// The tests, the surest to be flaky first.
    pub tests: Vec<FlakyTest>,
}

/// A test that has failed and then passed within one build.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FlakyTest {
    /// Its name.
    pub test: Arc<str>,
    /// The builds that ran it.
    pub runs: usize,
    /// Those in which it passed on a retry.
    pub flaky: usize,
    /// Their share.
    pub rate: f64,
    /// The lower end of the rate's 95% interval.
    pub low: f64,
    /// The upper end.
    pub high: f64,
    /// The time that its retries took, at one run of its mean duration for each flaky build.
    pub time_lost: Option<f64>,
    /// The last build in which it was flaky.
    pub last_build: String,
    /// Whether it is flaky enough to be taken out of the way.
    pub quarantine: bool,
}

#[derive(Default)]
struct Tally {
    runs: usize,
    flaky: usize,
    timed: usize,
    time: f64,
    last_flaky: usize,
}

impl FlakySearch {
    /// Looks through the latest builds.
    ///
    /// # Errors
    /// If a build cannot be fetched, or `progress` cancels.
    pub fn run(&self, builds: &dyn Builds, progress: &dyn Progress) -> Result<FlakyTests, Error> {
        let positions = builds.ids().len().saturating_sub(self.span)..builds.ids().len();
        let mut tallies = HashMap::<Arc<str>, Tally>::new();
        replay(builds, positions.clone(), progress, |position, build| {
            let (_, results) = build.split();
            for run in results.into_iter().filter(|run| run.verdict != Verdict::Skipped) {
                let tally = tallies.entry(run.test).or_default();
                tally.runs += 1;
                tally.timed += usize::from(run.duration.is_some());
                tally.time += run.duration.unwrap_or(0.0);
                if run.verdict == Verdict::Flaky {
                    tally.flaky += 1;
                    tally.last_flaky = position;
                }
            }
            Ok(())
        })?;
        let flaky = tallies.into_iter().filter(|(_, tally)| tally.flaky > 0);
        let mut tests: Vec<_> =
            flaky.map(|(test, tally)| self.summarise(test, &tally, builds)).collect();
        sort_by(&mut tests, |a, b| b.low.total_cmp(&a.low).then_with(|| a.test.cmp(&b.test)));
        Ok(FlakyTests { builds: positions.len(), tests })
    }

    fn summarise(&self, test: Arc<str>, tally: &Tally, builds: &dyn Builds) -> FlakyTest {
        let &Tally { runs, flaky, timed, time, last_flaky } = tally;
        let rate = flaky as f64 / runs as f64;
        let (low, high) = wilson_interval(rate, runs as f64);
        FlakyTest {
            test,
            runs,
            flaky,
            rate,
            low,
            high,
            time_lost: (timed > 0).then(|| flaky as f64 * time / timed as f64),
            last_build: builds.ids()[last_flaky].clone(),
            quarantine: flaky >= 2 && low > self.quarantine_above,
        }
    }
}

fn wilson_interval(rate: f64, count: f64) -> (f64, f64) {
    let widening = Z * Z / count;
    let centre = rate + widening / 2.0;
    let margin = Z * ((rate * (1.0 - rate) + widening / 4.0) / count).sqrt();
    let end = |end: f64| (end / (1.0 + widening)).clamp(0.0, 1.0);
    (end(centre - margin).min(rate), end(centre + margin).max(rate))
}

impl FlakyTests {
    /// The names of the tests for quarantine.
    pub fn quarantine(&self) -> impl Iterator<Item = &str> {
        self.tests.iter().filter(|test| test.quarantine).map(|test| &*test.test)
    }
}

impl fmt::Display for FlakyTests {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} flaky tests in the last {} builds", self.tests.len(), self.builds)?;
        for FlakyTest { test, runs, flaky, low, high, .. } in &self.tests {
            let (low, high) = (100.0 * low, 100.0 * high);
            write!(f, "\n{test}: {flaky} of {runs} runs ({low:.1}% to {high:.1}%)")?;
        }
        Ok(())
    }
}
