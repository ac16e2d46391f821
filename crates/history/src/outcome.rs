//! How a build ended, in the form that learning and scoring need.

use crate::average::mean;
use crate::sort::sorted_indices;
use crate::{Error, Run, Verdict};

/// What the default method tries to make small.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Objective {
    /// The time until each failure, which APFDc measures.
    #[default]
    Time,
    /// The number of tests before each failure, which APFD measures.
    Position,
}

/// The results of the tests that ran. Skipped tests are not here.
#[derive(Clone, Debug)]
pub(crate) struct Outcome {
    /// Each test's row among all the listed ones.
    pub(crate) rows: Vec<usize>,
    pub(crate) failed: Vec<bool>,
    /// Whether its previous run failed.
    pub(crate) failed_before: Vec<bool>,
    /// An unknown duration is the mean of the known ones, and if that is 0 every test takes 1.
    pub(crate) durations: Vec<f64>,
}

impl Outcome {
    /// `results` has a row for each listed test.
    pub(crate) fn new(results: &[Run], failed_before: impl Fn(usize) -> bool) -> Self {
        let rows: Vec<usize> =
            (0..results.len()).filter(|&row| results[row].verdict != Verdict::Skipped).collect();
        let ran = || rows.iter().map(|&row| &results[row]);
        let typical = mean(ran().filter_map(|run| run.duration)).filter(|&mean| mean > 0.0);
        let duration = |run: &Run| typical.map_or(1.0, |typical| run.duration.unwrap_or(typical));
        Self {
            failed: ran().map(|run| run.verdict == Verdict::Failed).collect(),
            failed_before: rows.iter().copied().map(failed_before).collect(),
            durations: ran().map(duration).collect(),
            rows,
        }
    }

    /// Whether the order could have mattered: there was a failure, and a second test.
    pub(crate) fn can_be_ranked(&self) -> bool {
        self.rows.len() > 1 && self.failed.contains(&true)
    }

    /// Whether each test failed after a run that did not.
    pub(crate) fn newly_failed(&self) -> Vec<bool> {
        self.failed.iter().zip(&self.failed_before).map(|(now, before)| now & !before).collect()
    }

    /// Of a value for each listed test, those of the tests that ran.
    pub(crate) fn select(&self, values: &[f64]) -> Vec<f64> {
        self.rows.iter().map(|&row| values[row]).collect()
    }

    /// The APFDc or APFD of a score for each test that ran.
    pub(crate) fn quality(&self, scores: &[f64], objective: Objective) -> Result<f64, Error> {
        Ok(match objective {
            Objective::Time => faultrank_stats::apfdc(&self.failed, &self.durations, scores)?,
            Objective::Position => faultrank_stats::apfd(&self.failed, scores)?,
        })
    }

    /// The best order by hindsight, as positions among the tests that ran: failures first, and
    /// then the shortest. It is the paper's ground truth.
    pub(crate) fn ideal_order(&self) -> Vec<usize> {
        sorted_indices(self.rows.len(), &|a, b| {
            let by_verdict = self.failed[b].cmp(&self.failed[a]);
            by_verdict.then(self.durations[a].total_cmp(&self.durations[b]))
        })
    }
}
