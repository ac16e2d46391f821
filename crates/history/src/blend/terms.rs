//! The terms that every expert weighs. Each depends on one column, so scores are additive in the
//! features and their explanations are exact.

use std::collections::HashMap;

use faultrank_core::{Columns, Features};
use indexmap::IndexSet;
use ndarray::{Array2, ShapeBuilder};

use crate::Feature::{self, *};
use crate::average::mean_and_deviation;
use crate::cost::overhead;
use crate::parallel;

/// How a column's value becomes a term. The term of a missing value is 0, whatever the shape.
#[derive(Clone, Copy, Debug)]
pub(super) enum Shape {
    /// x itself.
    Plain,
    /// 1 if x is 0, and otherwise 0.
    IsZero,
    /// ln(1 + x / unit).
    Log { unit: f64 },
    /// 1 / (1 + x).
    Reciprocal,
    /// 1 / √x.
    InverseRoot,
    /// ln(1 + 1000 / x).
    LogInverse,
    /// The z-score of asinh x, kept within ±3, times `scale`. asinh grows like a logarithm, but
    /// takes zero and negative numbers too.
    Standard { centre: f64, spread: f64, scale: f64 },
}

impl Shape {
    pub(super) fn apply(self, x: f64) -> f64 {
        match self {
            _ if x.is_nan() => 0.0,
            Self::Plain => x,
            Self::IsZero => f64::from(x == 0.0),
            Self::Log { .. } if x <= 0.0 => 0.0,
            Self::Log { unit } => (1.0 + x / unit).ln(),
            Self::Reciprocal => 1.0 / (1.0 + x.max(0.0)),
            Self::InverseRoot => 1.0 / x.max(1.0).sqrt(),
            Self::LogInverse => (1.0 + 1000.0 / x.max(1.0)).ln(),
            Self::Standard { centre, spread, scale } => {
                scale * ((finite_asinh(x) - centre) / spread).clamp(-3.0, 3.0)
            }
        }
    }

    /// The shape for one of a user's `count` columns. Many columns get small terms, since each is
    /// then less likely to matter.
    fn standard(values: &[f64], count: usize) -> Self {
        let (centre, spread) = mean_and_deviation(values.iter().map(|&x| finite_asinh(x)));
        let scale = (4.0 / count as f64).sqrt().min(1.0);
        Self::Standard { centre, spread: spread.max(1e-9), scale }
    }
}

/// asinh x. The standard library's overflows on its way for the very largest numbers.
fn finite_asinh(x: f64) -> f64 {
    x.clamp(-1e300, 1e300).asinh()
}

/// The terms of the history features. Every list of weights is in this order.
///
/// A rate's `unit` is about the smallest rate that matters. Above it the term follows the rate's
/// logarithm, and at a rate of 0 it is 0.
pub(super) const TERMS: [(Feature, Shape); 20] = [
    // Its unit is set for each build, to the overhead of starting a test.
    (ExpectedDuration, Shape::Log { unit: 1.0 }),
    (Listings, Shape::IsZero),
    (Listings, Shape::Reciprocal),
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
/// ln(1 + expected duration / overhead): the logarithm of a test's cost, less a constant.
pub(super) const LOG_COST: usize = 0;
/// 1 for a test that no build has listed.
pub(super) const IS_NEW: usize = 1;
/// 1 / (1 + the builds that have listed it).
pub(super) const YOUTH: usize = 2;
/// High after a recent failure, and 0 for a test that has never failed.
pub(super) const LOG_RECENCY: usize = 7;
/// The logarithm of the quickly decayed failure rate.
pub(super) const LOG_FAILURE_RATE: usize = 8;
/// 1 if the file that defines the test changed.
pub(super) const IS_CHANGED: usize = 16;

// A change to the order of [`TERMS`] does not compile until those places follow it.
const _: () = {
    assert!(matches!(TERMS[LOG_COST], (ExpectedDuration, Shape::Log { .. })));
    assert!(matches!(TERMS[IS_NEW], (Listings, Shape::IsZero)));
    assert!(matches!(TERMS[YOUTH], (Listings, Shape::Reciprocal)));
    assert!(matches!(TERMS[LOG_RECENCY], (BuildsSinceFailure, Shape::LogInverse)));
    assert!(matches!(TERMS[LOG_FAILURE_RATE], (DecayedFailureRate, Shape::Log { .. })));
    assert!(matches!(TERMS[IS_CHANGED], (TestChanged, Shape::Plain)));
};

/// The terms for one build: those in [`TERMS`], then one for each of a user's columns.
#[derive(Clone, Debug)]
pub(super) struct Terms {
    pub(super) columns: Columns,
    /// Each term's column and shape. A user's column that this build lacks has no term.
    terms: Vec<Option<(usize, Shape)>>,
}

impl Terms {
    pub(super) fn new(features: &Features<'_>, user_columns: &IndexSet<String>) -> Self {
        let mut terms = TERMS.map(|(feature, shape)| Some((feature as usize, shape))).to_vec();
        let unit = overhead(features, ExpectedDuration);
        terms[LOG_COST] = Some((ExpectedDuration as usize, Shape::Log { unit }));
        let count = features.columns().len() - Feature::ALL.len();
        let places: HashMap<_, usize> = features.columns().names().zip(0..).collect();
        terms.extend(user_columns.iter().map(|name| {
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
        let mut found = Vec::new();
        for (place, &term) in self.terms.iter().enumerate() {
            if let Some((source, shape)) = term
                && source == column
            {
                found.push((place, shape));
            }
        }
        found
    }

    /// A row for each test and a column for each term. It is column-major, so that work on one
    /// term can use vector instructions.
    pub(super) fn values(&self, features: &Features<'_>) -> Array2<f64> {
        let mut values = Array2::zeros((features.rows(), self.terms.len()).f());
        let work = values.len();
        let columns = values.columns_mut().into_iter().zip(&self.terms);
        parallel::map_if_large(work, columns, |(cells, term)| {
            if let &Some((column, shape)) = term {
                let cells = cells.into_slice().expect("the array is column-major");
                fill_term(cells, features, column, shape);
            }
        });
        values
    }
}

fn fill_term(cells: &mut [f64], features: &Features<'_>, column: usize, shape: Shape) {
    let given = features.values();
    // Most tests have the same value as the one before, which spares most of the logarithms.
    let mut last_value = f64::NAN;
    let mut last_term = 0.0;
    for (row, cell) in cells.iter_mut().enumerate() {
        let value = given.get(row, column);
        if value.to_bits() != last_value.to_bits() {
            last_value = value;
            last_term = shape.apply(value);
        }
        *cell = last_term;
    }
}

/// Some rows of [`Terms::values`], in the same layout.
pub(super) fn select_rows(values: &Array2<f64>, rows: &[usize]) -> Array2<f64> {
    Array2::from_shape_fn((rows.len(), values.ncols()).f(), |(row, term)| values[(rows[row], term)])
}

/// Each row's weighted sum. Equal rows get exactly equal sums.
pub(super) fn weighted_sums(values: &Array2<f64>, weights: &[f64]) -> Vec<f64> {
    let mut sums = vec![0.0; values.nrows()];
    for (term, &weight) in values.columns().into_iter().zip(weights) {
        if weight != 0.0 {
            let term = term.to_slice().expect("terms are column-major");
            for (sum, value) in sums.iter_mut().zip(term) {
                *sum += weight * value;
            }
        }
    }
    sums
}
