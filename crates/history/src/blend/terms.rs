//! The terms that every expert weighs. Each depends on one column, so scores are additive in the
//! features and their explanations are exact.

use std::collections::HashMap;

use faultrank_core::{Columns, Features};
use ndarray::Array2;
use rayon::prelude::*;

use crate::Feature::{self, *};
use crate::average::mean;
use crate::cost::overhead;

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
    pub(super) fn apply(self, x: f64) -> f64 {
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

/// The terms of the history features. Every list of weights is in this order.
pub(super) const TERMS: [(Feature, Shape); 20] = [
    // Its unit is set for each build.
    (ExpectedDuration, Shape::Log { unit: 1.0 }),
    (Listings, Shape::IsZero),
    (Listings, Shape::Fading),
    (Listings, Shape::Log { unit: 1.0 }),
    (BuildsSinceRun, Shape::Log { unit: 1.0 }),
    (LastFailed, Shape::Plain),
    (BuildsSinceFailure, Shape::InverseRoot),
    (BuildsSinceFailure, Shape::LogInverse),
    (DecayedFailureRate, Shape::Log { unit: 0.005 }),
    (SlowFailureRate, Shape::Log { unit: 0.01 }),
    (DecayedFailureShare, Shape::Log { unit: 0.003 }),
    (SlowFailureShare, Shape::Log { unit: 0.003 }),
    (SlowTransitionRate, Shape::Log { unit: 0.01 }),
    (Flakiness, Shape::Log { unit: 0.01 }),
    (NameSimilarity, Shape::Plain),
    (ChangedFileFailureRate, Shape::Log { unit: 0.05 }),
    (TestChanged, Shape::Plain),
    (ClassSimilarity, Shape::Plain),
    (PathSimilarity, Shape::Plain),
    (DiffSimilarity, Shape::Plain),
];

// The places in [`TERMS`] of those that the fixed experts and the bonuses weigh.
pub(super) const LOG_COST: usize = 0;
pub(super) const IS_NEW: usize = 1;
pub(super) const YOUTH: usize = 2;
pub(super) const LOG_RECENCY: usize = 7;
pub(super) const LOG_FAILURE_RATE: usize = 8;
pub(super) const IS_CHANGED: usize = 16;

/// The terms for one build: those in [`TERMS`], then one for each of a user's columns.
#[derive(Clone, Debug)]
pub(super) struct Terms {
    pub(super) columns: Columns,
    /// Each term's column and shape. A user's column that this build lacks has no term.
    terms: Vec<Option<(usize, Shape)>>,
}

impl Terms {
    pub(super) fn new<'a>(features: &Features<'_>, own: impl Iterator<Item = &'a String>) -> Self {
        let mut terms = TERMS.map(|(feature, shape)| Some((feature as usize, shape))).to_vec();
        let unit = overhead(features, ExpectedDuration);
        terms[LOG_COST] = Some((ExpectedDuration as usize, Shape::Log { unit }));
        let count = features.columns().len() - Feature::ALL.len();
        let places: HashMap<_, usize> = features.columns().names().zip(0..).collect();
        terms.extend(own.map(|name| {
            let column = *places.get(name.as_str())?;
            Some((column, Shape::standard(&features.column(column), count)))
        }));
        Self { columns: features.columns().clone(), terms }
    }

    /// The column that each term depends on.
    pub(super) fn sources(&self) -> impl Iterator<Item = Option<usize>> {
        self.terms.iter().map(|term| term.map(|(column, _)| column))
    }

    /// The place and shape of each term that depends on a column.
    pub(super) fn of_column(&self, column: usize) -> Vec<(usize, Shape)> {
        let own = |(place, term): (usize, &Option<(usize, Shape)>)| {
            term.filter(|&(source, _)| source == column).map(|(_, shape)| (place, shape))
        };
        self.terms.iter().enumerate().filter_map(own).collect()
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
