//! How early a method's orders met the failures.

use faultrank_stats::{apfd, apfdc, defined, time_to_first_failure};
use serde::Serialize;

use crate::outcome::Outcome;
use crate::{Build, Error};

/// The steps of [`Quality::caught`]: one for each percent of a build's time.
const STEPS: usize = 100;

/// How one method did.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Scorecard {
    /// The method's name.
    pub method: String,
    /// Over all failures. `None` if no scored build has a failure and a second test.
    pub all: Option<Quality>,
    /// Over the failures of tests whose previous run did not fail; other failures count as passes.
    /// These are the ones that nobody knows about yet, and by far the harder to foresee.
    pub new: Option<Quality>,
    /// Each scored build's id and APFDc.
    pub by_build: Vec<(String, f64)>,
    /// The same over new failures, for the builds that have one.
    pub new_by_build: Vec<(String, f64)>,
}

/// Means over the builds that have a failure and at least two tests.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Quality {
    /// The number of those builds.
    pub builds: usize,
    /// [APFD](faultrank_stats::apfd); higher is better.
    pub apfd: f64,
    /// [APFDc](faultrank_stats::apfdc); higher is better.
    pub apfdc: f64,
    /// The time until the first failing test ends, in the history's unit; lower is better.
    pub time_to_first_failure: f64,
    /// The same as a share of its build's whole time.
    pub share_to_first_failure: f64,
    /// The share of the failures that have ended after 0%, 1%, …, 100% of their build's time.
    pub caught: Vec<f64>,
}

/// Each scored build's own quality.
#[derive(Clone, Default)]
pub(super) struct Tally {
    all: Vec<Quality>,
    new: Vec<Quality>,
    ids: Vec<String>,
    new_ids: Vec<String>,
}

impl Tally {
    pub(super) fn add(
        &mut self,
        build: &Build,
        outcome: &Outcome,
        order: &[usize],
    ) -> Result<(), Error> {
        let Outcome { failed, durations, .. } = outcome;
        self.all.push(Quality::of(failed, durations, order)?);
        if let Some(new) = defined(Quality::of(&outcome.newly_failed(), durations, order))? {
            self.new_ids.push(build.id().to_owned());
            self.new.push(new);
        }
        self.ids.push(build.id().to_owned());
        Ok(())
    }

    pub(super) fn finish(self, method: &str) -> Scorecard {
        Scorecard {
            method: method.to_owned(),
            all: Quality::mean(&self.all),
            new: Quality::mean(&self.new),
            by_build: self.ids.into_iter().zip(self.all.iter().map(|build| build.apfdc)).collect(),
            new_by_build: self
                .new_ids
                .into_iter()
                .zip(self.new.iter().map(|build| build.apfdc))
                .collect(),
        }
    }
}

impl Quality {
    fn of(
        failed: &[bool],
        durations: &[f64],
        order: &[usize],
    ) -> Result<Self, faultrank_stats::Error> {
        let time_to_first_failure = time_to_first_failure(failed, durations, order)?;
        let mut total = 0.0;
        // The time at which each failing test ends.
        let mut ends = Vec::new();
        for &test in order {
            total += durations[test];
            ends.extend(failed[test].then_some(total));
        }
        let ended = |step| ends.partition_point(|&end| end / total <= step as f64 / STEPS as f64);
        Ok(Self {
            builds: 1,
            apfd: apfd(failed, order)?,
            apfdc: apfdc(failed, durations, order)?,
            time_to_first_failure,
            share_to_first_failure: time_to_first_failure / total,
            caught: (0..=STEPS).map(|step| ended(step) as f64 / ends.len() as f64).collect(),
        })
    }

    fn mean(builds: &[Self]) -> Option<Self> {
        let mean =
            |of: &dyn Fn(&Self) -> f64| builds.iter().map(of).sum::<f64>() / builds.len() as f64;
        (!builds.is_empty()).then(|| Self {
            builds: builds.len(),
            apfd: mean(&|build| build.apfd),
            apfdc: mean(&|build| build.apfdc),
            time_to_first_failure: mean(&|build| build.time_to_first_failure),
            share_to_first_failure: mean(&|build| build.share_to_first_failure),
            caught: (0..=STEPS).map(|step| mean(&|build| build.caught[step])).collect(),
        })
    }
}
