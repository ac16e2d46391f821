//! The regression's inputs: the columns that vary, standardised.

use faultrank_core::numeric::mean_and_spread;
use faultrank_core::{Features, pages};
use ndarray::{Array2, ShapeBuilder};
use rayon::prelude::*;

/// An input of the regression.
#[derive(Clone, Copy)]
pub(super) struct Regressor {
    pub(super) column: usize,
    /// Whether it stands for the column's being missing and not for its value.
    pub(super) is_indicator: bool,
    pub(super) mean: f64,
    pub(super) spread: f64,
}

impl Regressor {
    /// One for a column's value and one for its being missing, if each varies.
    fn of_column(features: &Features<'_>, column: usize) -> impl Iterator<Item = Self> + use<> {
        let values = features.column(column);
        let of_missing = values.iter().any(|value| value.is_nan()).then(|| {
            mean_and_spread(&Vec::from_iter(values.iter().map(|value| f64::from(value.is_nan()))))
        });
        let moments = [(false, mean_and_spread(&values)), (true, of_missing.flatten())];
        moments.into_iter().filter_map(move |(is_indicator, moments)| {
            moments.map(|(mean, spread)| Self { column, is_indicator, mean, spread })
        })
    }

    fn standardise(self, value: f64) -> f64 {
        let value = if self.is_indicator { f64::from(value.is_nan()) } else { value };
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
