//! The terms that every expert weighs. Each depends on one column, so scores are additive in the
//! features and their explanations are exact.

use faultrank_core::{Columns, Features};
use ndarray::Array2;
use rayon::prelude::*;

use crate::Feature::{self, *};
use crate::outcome::mean;

/// How a column's value becomes a term. A missing value counts as 0.
#[derive(Clone, Copy, Debug)]
pub(super) enum Shape {
    Plain,
    IsZero,
    /// ln(1 + x / unit).
    Log {
        unit: f64,
    },
    /// 1 / (1 + x).
    Fading,
    /// 1 / √x.
    InverseRoot,
    /// ln(1 + 1000 / x).
    LogInverse,
    /// The z-score of asinh x, kept within ±3, times `size`.
    Standard {
        centre: f64,
        spread: f64,
        size: f64,
    },
}

impl Shape {
    fn apply(self, x: f64) -> f64 {
        match self {
            _ if x.is_nan() => 0.0,
            Self::Plain => x,
            Self::IsZero => f64::from(x == 0.0),
            Self::Log { .. } if x <= 0.0 => 0.0,
            Self::Log { unit } => (1.0 + x / unit).ln(),
            Self::Fading => 1.0 / (1.0 + x.max(0.0)),
            Self::InverseRoot => 1.0 / x.max(1.0).sqrt(),
            Self::LogInverse => (1.0 + 1000.0 / x.max(1.0)).ln(),
            Self::Standard { centre, spread, size } => {
                size * ((squash(x) - centre) / spread).clamp(-3.0, 3.0)
            }
        }
    }

    /// The shape for one of a user's `count` columns. Many columns get small terms, since each is
    /// then less likely to matter.
    fn standard(values: &[f64], count: usize) -> Self {
        let centre = mean(values.iter().map(|&x| squash(x))).unwrap_or(0.0);
        let variance = mean(values.iter().map(|&x| (squash(x) - centre).powi(2))).unwrap_or(0.0);
        let size = (4.0 / count as f64).sqrt().min(1.0);
        Self::Standard { centre, spread: variance.sqrt().max(1e-9), size }
    }
}

/// asinh x, which overflows on its way for the very largest numbers.
fn squash(x: f64) -> f64 {
    x.clamp(-1e300, 1e300).asinh()
}

/// A weight for each of the fixed experts, and the weight that the learning ones start from.
#[derive(Clone, Copy)]
pub(super) struct Weights {
    pub(super) prior: f64,
    pub(super) rate: f64,
    pub(super) recency: f64,
}

const fn prior(prior: f64) -> Weights {
    Weights { prior, rate: 0.0, recency: 0.0 }
}

/// The terms of the history features. A saved memory holds weights in this order.
pub(super) const TERMS: [(Feature, Shape, Weights); 16] = [
    // Its unit is set for each build.
    (ExpectedDuration, Shape::Log { unit: 1.0 }, prior(0.15)),
    (Runs, Shape::IsZero, Weights { prior: 1.0, rate: 1.0, recency: 15.0 }),
    (Runs, Shape::Fading, Weights { prior: 2.0, rate: 2.0, recency: 0.0 }),
    (Runs, Shape::Log { unit: 1.0 }, prior(0.0)),
    (BuildsSinceRun, Shape::Log { unit: 1.0 }, prior(0.2)),
    (LastFailed, Shape::Plain, prior(1.0)),
    (BuildsSinceFailure, Shape::InverseRoot, prior(1.0)),
    (BuildsSinceFailure, Shape::LogInverse, Weights { prior: 0.0, rate: 0.0, recency: 3.0 }),
    (
        DecayedFailureRate,
        Shape::Log { unit: 0.005 },
        Weights { prior: 0.3, rate: 1.0, recency: 0.0 },
    ),
    (SlowFailureRate, Shape::Log { unit: 0.01 }, prior(0.3)),
    (DecayedFailureShare, Shape::Log { unit: 0.003 }, prior(0.2)),
    (SlowFailureShare, Shape::Log { unit: 0.003 }, prior(0.2)),
    (SlowTransitionRate, Shape::Log { unit: 0.01 }, prior(0.0)),
    (Flakiness, Shape::Log { unit: 0.01 }, prior(0.2)),
    (NameSimilarity, Shape::Plain, prior(3.0)),
    (ChangedFileFailureRate, Shape::Log { unit: 0.05 }, prior(0.6)),
];

/// The places in [`TERMS`] of the logarithm of the cost, and of being new.
pub(super) const COST: usize = 0;
pub(super) const NEW: usize = 1;

/// What starting a test costs, as a share of the mean duration. Without it, a test that is reported
/// to take no time would always come first.
pub(crate) fn overhead(durations: &[f64]) -> f64 {
    (0.01 * mean(durations.iter().copied()).unwrap_or(0.0)).max(1e-12)
}

/// The terms for one build: those in [`TERMS`], then one for each of a user's columns.
#[derive(Clone, Debug)]
pub(super) struct Terms {
    pub(super) columns: Columns,
    /// Each term's column and shape. A user's column that this build lacks has no term.
    terms: Vec<Option<(usize, Shape)>>,
}

impl Terms {
    pub(super) fn new<'a>(features: &Features<'_>, own: impl Iterator<Item = &'a String>) -> Self {
        let mut terms = TERMS.map(|(feature, shape, _)| Some((feature as usize, shape))).to_vec();
        let cost = ExpectedDuration as usize;
        terms[COST] = Some((cost, Shape::Log { unit: overhead(&features.column(cost)) }));
        let count = features.columns().len() - Feature::ALL.len();
        terms.extend(own.map(|name| {
            let column = features.columns().names().position(|known| known == *name)?;
            Some((column, Shape::standard(&features.column(column), count)))
        }));
        Self { columns: features.columns().clone(), terms }
    }

    /// The column that each term depends on.
    pub(super) fn sources(&self) -> impl Iterator<Item = Option<usize>> {
        self.terms.iter().map(|term| term.map(|(column, _)| column))
    }

    /// Every term of every row.
    pub(super) fn values(&self, features: &Features<'_>) -> Array2<f64> {
        let given = features.values();
        let mut values = Array2::zeros((features.rows(), self.terms.len()));
        let cells = values.as_slice_mut().expect("a new array is contiguous");
        let rows = cells.par_chunks_mut(self.terms.len()).enumerate().with_min_len(1024);
        rows.for_each(|(row, cells)| {
            for (cell, term) in cells.iter_mut().zip(&self.terms) {
                *cell = term.map_or(0.0, |(column, shape)| shape.apply(given.get(row, column)));
            }
        });
        values
    }
}

/// Each row's weighted sum. Equal rows get exactly equal sums.
pub(super) fn weigh(values: &Array2<f64>, weights: &[f64]) -> Vec<f64> {
    values.rows().into_iter().map(|row| row.dot(&ndarray::aview1(weights))).collect()
}
