//! One test's execution record, updated a run at a time.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Run, Verdict};

/// How many runs count as recent, as in TCP-CI (Yaraghi, Bagherzadeh, Kahani and Briand).
const RECENT: usize = 6;

/// The weight of the newest run in the quick and in the slow decayed rates.
const QUICK: f64 = 0.3;
const SLOW: f64 = 0.05;

/// A fixed-size summary of a test's runs. Times are positions of builds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Record {
    /// The file that defines it, if a report has said.
    pub(crate) file: Option<Arc<str>>,
    /// Builds that ran or skipped it, on any branch.
    pub(crate) listings: u32,
    pub(crate) first_listed: u32,
    pub(crate) last_listed: u32,
    pub(crate) last_run: Option<u32>,
    pub(crate) failures: Events,
    /// Runs that failed after a pass, or passed after a failure.
    pub(crate) transitions: Events,
    pub(crate) runs: u32,
    pub(crate) durations: Durations,
    /// Decayed shares of a failing build's failures. Failing alone counts for more than failing in
    /// a crowd, as it does in APFD.
    pub(crate) quick_share: f64,
    pub(crate) slow_share: f64,
    pub(crate) flakiness: f64,
    /// Files that had changed when it failed, by number, with how often.
    pub(crate) files: Vec<(u32, u32)>,
}

impl Record {
    /// The record of a test that no build before the one at `position` has listed.
    pub(crate) fn new(position: u32) -> Self {
        Self { first_listed: position, last_listed: position, ..Self::default() }
    }

    /// Adds a run from the build at `position`, in which `failures` tests failed.
    pub(crate) fn add(&mut self, run: &Run, position: u32, failures: usize) {
        self.add_from_other_branch(run, position, failures);
        if run.verdict == Verdict::Skipped {
            return;
        }
        let failed = run.verdict == Verdict::Failed;
        self.transitions.add(self.runs > 0 && failed != self.failures.in_last_run(), position);
        self.failures.add(failed, position);
        self.runs = self.runs.saturating_add(1);
        if failures > 0 {
            decay(&mut self.quick_share, QUICK, f64::from(failed) / failures as f64);
        }
    }

    /// Adds what a run tells every branch: its duration, its flakiness, and how prone it is to
    /// break in the long run. Whether it is broken now counts only on its own branch.
    pub(crate) fn add_from_other_branch(&mut self, run: &Run, position: u32, failures: usize) {
        self.last_listed = position;
        self.listings = self.listings.saturating_add(1);
        if run.verdict == Verdict::Skipped {
            return;
        }
        self.last_run = Some(position);
        decay(&mut self.flakiness, SLOW, f64::from(run.verdict == Verdict::Flaky));
        if failures > 0 {
            let share = f64::from(run.verdict == Verdict::Failed) / failures as f64;
            decay(&mut self.slow_share, SLOW, share);
        }
        if let Some(duration) = run.duration {
            self.durations.add(duration);
        }
    }

    pub(crate) fn total_rate(&self, events: &Events) -> f64 {
        f64::from(events.count) / f64::from(self.runs)
    }

    pub(crate) fn recent_rate(&self, events: &Events) -> f64 {
        f64::from(events.recent.count_ones()) / f64::from(self.runs.min(RECENT as u32))
    }
}

/// When something happened among a test's runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Events {
    count: u32,
    /// A bit for each recent run, the newest lowest.
    recent: u8,
    pub(crate) last: Option<u32>,
    pub(crate) quick: f64,
    pub(crate) slow: f64,
}

impl Events {
    fn add(&mut self, happened: bool, position: u32) {
        self.count = self.count.saturating_add(happened.into());
        self.recent = (self.recent << 1 | u8::from(happened)) & ((1 << RECENT) - 1);
        if happened {
            self.last = Some(position);
        }
        decay(&mut self.quick, QUICK, happened.into());
        decay(&mut self.slow, SLOW, happened.into());
    }

    pub(crate) fn in_last_run(&self) -> bool {
        self.recent & 1 == 1
    }
}

/// A test's known durations. Every summary of none is NaN.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Durations {
    count: u32,
    sum: f64,
    pub(crate) max: f64,
    pub(crate) decayed: f64,
    /// The newest first.
    recent: [f64; RECENT],
}

impl Default for Durations {
    fn default() -> Self {
        Self { count: 0, sum: 0.0, max: f64::NAN, decayed: f64::NAN, recent: [f64::NAN; RECENT] }
    }
}

impl Durations {
    fn add(&mut self, duration: f64) {
        if self.count == 0 {
            self.decayed = duration;
        }
        decay(&mut self.decayed, QUICK, duration);
        self.count = self.count.saturating_add(1);
        self.sum += duration;
        self.max = self.max.max(duration);
        self.recent.rotate_right(1);
        self.recent[0] = duration;
    }

    pub(crate) fn last(&self) -> f64 {
        self.recent[0]
    }

    pub(crate) fn mean(&self) -> f64 {
        self.sum / f64::from(self.count)
    }

    pub(crate) fn recent_mean(&self) -> f64 {
        let known = &self.recent[..RECENT.min(self.count as usize)];
        known.iter().sum::<f64>() / known.len() as f64
    }

    pub(crate) fn recent_max(&self) -> f64 {
        self.recent.into_iter().fold(f64::NAN, f64::max)
    }
}

/// Moves an exponential moving average towards a new value.
fn decay(mean: &mut f64, weight: f64, value: f64) {
    *mean += weight * (value - *mean);
    // Left alone, an old failure's trace would become a subnormal number, which is slow to work on.
    if *mean < 1e-30 {
        *mean = 0.0;
    }
}
