//! The regression's inputs: the columns that vary, standardised.

use faultrank_core::numeric::mean_and_spread;
use faultrank_core::{Features, pages};
use ndarray::{Array2, ShapeBuilder};
use rayon::prelude::*;

use crate::category_bins::commonest;

/// The most categories of one column that get a weight. The rest count as missing.
const MAX_CATEGORIES: usize = 255;

/// An input of the regression.
#[derive(Clone, Copy)]
pub(super) struct Regressor {
    pub(super) column: usize,
    pub(super) reads: Reading,
    pub(super) mean: f64,
    pub(super) spread: f64,
}

/// What a regressor takes from its column.
#[derive(Clone, Copy)]
pub(super) enum Reading {
    Value,
    IsMissing,
    IsCategory(u32),
}

impl Reading {
    fn of(self, value: f64) -> f64 {
        match self {
            Self::Value => value,
            Self::IsMissing => f64::from(value.is_nan()),
            Self::IsCategory(code) => f64::from(value == f64::from(code)),
        }
    }
}

impl Regressor {
    /// One for each reading of the column that varies.
    fn of_column(features: &Features<'_>, column: usize) -> Vec<Self> {
        let values = features.column(column);
        let readings = match features.columns().categories(column) {
            Some(categories) => {
                let codes = commonest(categories, &values, 1, MAX_CATEGORIES);
                codes.into_iter().map(Reading::IsCategory).collect()
            }
            None if values.iter().any(|value| value.is_nan()) => {
                vec![Reading::Value, Reading::IsMissing]
            }
            None => vec![Reading::Value],
        };
        let regressors = readings.into_iter().filter_map(|reads| {
            let read: Vec<f64> = values.iter().map(|&value| reads.of(value)).collect();
            let (mean, spread) = mean_and_spread(&read)?;
            Some(Self { column, reads, mean, spread })
        });
        regressors.collect()
    }

    fn standardise(self, value: f64) -> f64 {
        let value = self.reads.of(value);
        if value.is_nan() { 0.0 } else { (value - self.mean) / self.spread }
    }
}

/// The regressors, and a column of values for each.
pub(super) fn standardise(features: &Features<'_>) -> (Vec<Regressor>, Array2<f64>) {
    let columns = (0..features.columns().len()).into_par_iter();
    let regressors: Vec<_> =
        columns.flat_map_iter(|column| Regressor::of_column(features, column)).collect();
    let (rows, values) = (features.rows(), features.values());
    let mut design = pages::zeroed(0.0, rows * regressors.len());
    design.par_chunks_mut(rows).zip(&regressors).for_each(|(column, regressor)| {
        for (row, to) in column.iter_mut().enumerate() {
            *to = regressor.standardise(values.get(row, regressor.column));
        }
    });
    let design = Array2::from_shape_vec((rows, regressors.len()).f(), design);
    (regressors, design.expect("there is a value for each row and regressor"))
}
