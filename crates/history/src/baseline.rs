//! Rules of thumb, and scores per unit of time.

use std::sync::Arc;

use faultrank_core::{Features, Ranker};

use crate::Feature;
use crate::average::mean;
use crate::cost::overhead;

/// A rule of thumb. Below, r is the [decayed failure rate](Feature::DecayedFailureRate).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Baseline {
    /// 1 / builds since the last failure; 0 for a test that has never failed.
    RecentlyFailed,
    /// The share of all its runs that failed.
    FailureRate,
    /// r + 0.05 / (1 + runs) + 0.001.
    SmoothedRate,
    /// That, divided by the test's mean duration plus 1% of the suite's mean.
    SmoothedRatePerCost,
    /// 1 divided by the same.
    ShortestFirst,
}

impl Baseline {
    pub(crate) const ALL: [Self; 5] = [
        Self::RecentlyFailed,
        Self::FailureRate,
        Self::SmoothedRate,
        Self::SmoothedRatePerCost,
        Self::ShortestFirst,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::RecentlyFailed => "recently_failed",
            Self::FailureRate => "failure_rate",
            Self::SmoothedRate => "smoothed_rate",
            Self::SmoothedRatePerCost => "smoothed_rate_per_cost",
            Self::ShortestFirst => "shortest_first",
        }
    }

    /// The rankers for the build that has these features.
    pub(crate) fn rankers(self, features: &Features<'_>) -> Rankers {
        let per_cost = matches!(self, Self::SmoothedRatePerCost | Self::ShortestFirst);
        Rankers::new(Arc::new(Rule(self)), per_cost, features)
    }
}

/// The two rankers that every method has.
#[derive(Clone)]
pub(crate) struct Rankers {
    /// How soon it should run.
    pub(crate) score: Arc<dyn Ranker>,
    /// How likely it is to fail, whatever it costs to run.
    pub(crate) risk: Arc<dyn Ranker>,
    /// Whether the score favours short tests.
    pub(crate) per_cost: bool,
}

impl Rankers {
    pub(crate) fn new(risk: Arc<dyn Ranker>, per_cost: bool, features: &Features<'_>) -> Self {
        let score =
            if per_cost { Arc::new(PerCost::new(risk.clone(), features)) } else { risk.clone() };
        Self { score, risk, per_cost }
    }
}

/// A baseline's score before any division by cost.
struct Rule(Baseline);

impl Ranker for Rule {
    fn score(&self, features: &Features<'_>) -> Result<Vec<f64>, faultrank_core::Error> {
        let column = |feature| column(features, feature).map(Vec::into_iter);
        // `max` turns a missing value into 0.
        Ok(match self.0 {
            Baseline::RecentlyFailed => {
                column(Feature::BuildsSinceFailure)?.map(|builds| builds.recip().max(0.0)).collect()
            }
            Baseline::FailureRate => {
                column(Feature::TotalFailureRate)?.map(|r| r.max(0.0)).collect()
            }
            Baseline::SmoothedRate | Baseline::SmoothedRatePerCost => {
                let rows = column(Feature::DecayedFailureRate)?.zip(column(Feature::Listings)?);
                rows.map(|(rate, runs)| rate + 0.05 / (1.0 + runs) + 0.001).collect()
            }
            Baseline::ShortestFirst => vec![1.0; features.rows()],
        })
    }
}

/// Another ranker's probability of failure, divided by the test's mean duration and an overhead.
struct PerCost {
    probability: Arc<dyn Ranker>,
    if_unknown: f64,
    overhead: f64,
}

impl PerCost {
    fn new(probability: Arc<dyn Ranker>, features: &Features<'_>) -> Self {
        let durations = features.column(Feature::MeanDuration as usize);
        let overhead = overhead(features, Feature::MeanDuration);
        Self { probability, if_unknown: mean(durations).unwrap_or(1.0), overhead }
    }
}

impl Ranker for PerCost {
    fn score(&self, features: &Features<'_>) -> Result<Vec<f64>, faultrank_core::Error> {
        let probability = |score: f64| match self.probability.scale() {
            faultrank_core::Scale::LogOdds => faultrank_numeric::sigmoid(score),
            _ => score,
        };
        let cost = |duration: f64| {
            self.overhead + if duration.is_nan() { self.if_unknown } else { duration }
        };
        let scores = self.probability.checked_score(features)?.into_iter();
        let rows = scores.zip(column(features, Feature::MeanDuration)?);
        Ok(rows.map(|(score, duration)| probability(score) / cost(duration)).collect())
    }
}

fn column(features: &Features<'_>, feature: Feature) -> Result<Vec<f64>, faultrank_core::Error> {
    Ok(features.column(features.columns().index(feature.name())?))
}
