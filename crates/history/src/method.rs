//! The ways to order tests.

use std::str::FromStr;
use std::sync::Arc;

use faultrank_core::{Features, Ranker};

use crate::blend::overhead;
use crate::order::Rankers;
use crate::outcome::mean;
use crate::{Error, Feature, Recipe};

/// What the default method tries to make small.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Objective {
    /// The time until each failure, which APFDc measures.
    #[default]
    Time,
    /// The number of tests before each failure, which APFD measures.
    Position,
}

/// A way to order tests. Tied tests go shortest first.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Method {
    /// The default: two learning experts and three fixed ones, blended by their record on the
    /// project's earlier builds. It works from the first build, and needs no training step.
    Blend(Objective),
    /// A rule of thumb.
    Baseline(Baseline),
    /// A learner that is fitted to earlier failing builds, such as [the paper's](Recipe::paper).
    Learned(Recipe),
}

impl Default for Method {
    fn default() -> Self {
        Self::Blend(Objective::Time)
    }
}

impl Method {
    /// Every built-in method, the default first.
    pub fn all() -> Vec<Self> {
        let blends = [Objective::Time, Objective::Position].map(Self::Blend);
        let learned = [Recipe::paper(), Recipe::small_classifier()].map(Self::Learned);
        blends.into_iter().chain(learned).chain(Baseline::ALL.map(Self::Baseline)).collect()
    }

    /// The same method with another [`refit_growth`](Recipe::refit_growth), if it is a learned one.
    #[must_use]
    pub fn with_refit_growth(self, refit_growth: f64) -> Self {
        match self {
            Self::Learned(recipe) => Self::Learned(Recipe { refit_growth, ..recipe }),
            other => other,
        }
    }

    /// The name in reports, which [`FromStr`] accepts for a built-in method.
    pub fn name(&self) -> &str {
        match self {
            Self::Blend(Objective::Time) => "default",
            Self::Blend(Objective::Position) => "default_by_position",
            Self::Baseline(baseline) => baseline.name(),
            Self::Learned(recipe) => &recipe.name,
        }
    }
}

impl FromStr for Method {
    type Err = Error;

    /// Accepts any case, and `-` for `_`.
    fn from_str(name: &str) -> Result<Self, Error> {
        let wanted = match name.to_lowercase().replace('-', "_").as_str() {
            "paper" | "lambdamart" => Recipe::paper().name,
            other => other.to_owned(),
        };
        Self::all().into_iter().find(|method| method.name() == wanted).ok_or_else(|| {
            let known = Self::all().iter().map(Self::name).collect::<Vec<_>>().join(", ");
            Error::UnknownMethod { name: name.to_owned(), known }
        })
    }
}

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
    const ALL: [Self; 5] = [
        Self::RecentlyFailed,
        Self::FailureRate,
        Self::SmoothedRate,
        Self::SmoothedRatePerCost,
        Self::ShortestFirst,
    ];

    fn name(self) -> &'static str {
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
                let rows = column(Feature::DecayedFailureRate)?.zip(column(Feature::Runs)?);
                rows.map(|(rate, runs)| rate + 0.05 / (1.0 + runs) + 0.001).collect()
            }
            Baseline::ShortestFirst => vec![1.0; features.rows()],
        })
    }
}

/// Another ranker's probability of failure, divided by the test's mean duration and an overhead.
pub(crate) struct PerCost {
    chance: Arc<dyn Ranker>,
    if_unknown: f64,
    overhead: f64,
}

impl PerCost {
    pub(crate) fn new(chance: Arc<dyn Ranker>, features: &Features<'_>) -> Self {
        let durations = features.column(Feature::MeanDuration as usize);
        let overhead = overhead(&durations);
        Self { chance, if_unknown: mean(durations).unwrap_or(1.0), overhead }
    }
}

impl Ranker for PerCost {
    fn score(&self, features: &Features<'_>) -> Result<Vec<f64>, faultrank_core::Error> {
        let chance = |score: f64| match self.chance.scale() {
            faultrank_core::Scale::LogOdds => 1.0 / (1.0 + (-score).exp()),
            _ => score,
        };
        let cost = |duration: f64| {
            self.overhead + if duration.is_nan() { self.if_unknown } else { duration }
        };
        let scores = self.chance.checked_score(features)?.into_iter();
        let rows = scores.zip(column(features, Feature::MeanDuration)?);
        Ok(rows.map(|(score, duration)| chance(score) / cost(duration)).collect())
    }
}

fn column(features: &Features<'_>, feature: Feature) -> Result<Vec<f64>, faultrank_core::Error> {
    Ok(features.column(features.columns().index(feature.name())?))
}
