//! What running only a subset would have caught, and what it would have cost.

use serde::Serialize;

use crate::calibration::{Size, TURN, prices};
use crate::outcome::Outcome;
use crate::sort::sort_by;
use crate::{Confidence, Error, Granularity, Order};

/// The confidences of the curve, in percent.
const LEVELS: [u8; 10] = [50, 60, 70, 75, 80, 85, 90, 93, 95, 98];

/// How the default method's subsets did at one confidence.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SubsetScore {
    /// The confidence that was asked for.
    pub confidence: Confidence,
    /// The scored builds with a new failure.
    pub builds: usize,
    /// Those in which the subset had one of the new failures.
    pub caught: usize,
    /// The subset's mean share of a build's time, over all scored builds; `None` without any.
    pub time_share: Option<f64>,
}

impl SubsetScore {
    /// The share of the builds with a new failure that were caught, if there were any.
    pub fn caught_share(&self) -> Option<f64> {
        (self.builds > 0).then(|| self.caught as f64 / self.builds as f64)
    }
}

/// Which tests a build would have run at each confidence.
pub(super) struct Subsets<'a> {
    order: &'a Order,
    prices: Vec<f64>,
    /// Every [`TURN`]th build runs the whole suite, as it does in real use.
    is_whole: bool,
}

impl<'a> Subsets<'a> {
    pub(super) fn new(order: &'a Order, position: usize) -> Result<Self, Error> {
        let tests: Vec<Vec<usize>> = (0..order.tests().len()).map(|row| vec![row]).collect();
        let prices = prices(order.features(), &order.risk_shares()?, &tests);
        Ok(Self { order, prices, is_whole: position.is_multiple_of(TURN) })
    }

    /// Whether each row would have run.
    pub(super) fn select(&self, confidence: Confidence) -> Result<Vec<bool>, Error> {
        let calibration = self.order.calibration.as_ref().ok_or(Error::Uncalibrated)?;
        let earlier = calibration.prices(Granularity::Test, Size::of_suite(self.order.features()));
        let limit = confidence.limit(&earlier).filter(|_| !self.is_whole);
        let is_selected = |&price: &f64| limit.is_none_or(|limit| price <= limit);
        let mut selected: Vec<bool> = self.prices.iter().map(is_selected).collect();
        if let Some(&first) = self.order.ranking().order().first() {
            selected[first] = true;
        }
        Ok(selected)
    }
}

/// The scores so far, with the sum of the time shares in place of their mean.
pub(super) struct SubsetTally {
    scores: Vec<SubsetScore>,
    builds: usize,
}

impl SubsetTally {
    pub(super) fn new(asked: Confidence) -> Result<Self, Error> {
        let levels = LEVELS.iter().map(|&percent| Confidence::new(f64::from(percent) / 100.0));
        let mut levels = levels.collect::<Result<Vec<_>, _>>()?;
        levels.push(asked);
        sort_by(&mut levels, |a, b| a.get().total_cmp(&b.get()));
        levels.dedup();
        let score = |confidence| SubsetScore { confidence, builds: 0, caught: 0, time_share: None };
        Ok(Self { scores: levels.into_iter().map(score).collect(), builds: 0 })
    }

    pub(super) fn add(&mut self, subsets: &Subsets<'_>, outcome: &Outcome) -> Result<(), Error> {
        let newly_failed = outcome.newly_failed();
        let total: f64 = outcome.durations.iter().sum();
        self.builds += 1;
        for score in &mut self.scores {
            let selected = subsets.select(score.confidence)?;
            let ran = || (0..outcome.rows.len()).filter(|&at| selected[outcome.rows[at]]);
            score.builds += usize::from(newly_failed.contains(&true));
            score.caught += usize::from(ran().any(|at| newly_failed[at]));
            let time: f64 = ran().map(|at| outcome.durations[at]).sum();
            *score.time_share.get_or_insert(0.0) += time / total;
        }
        Ok(())
    }

    pub(super) fn finish(mut self) -> Vec<SubsetScore> {
        for score in &mut self.scores {
            score.time_share = score.time_share.map(|sum| sum / self.builds as f64);
        }
        self.scores
    }
}
