//! The regression's inputs: the columns that vary, standardised.

use faultrank_core::{Features, MatrixView, pages};
use faultrank_numeric::mean_and_spread;
use ndarray::{Array2, Axis, ShapeBuilder, s};
use rayon::prelude::*;

use crate::category_bins::commonest;

/// The most categories of one column that get a weight. The rest count as missing.
const MAX_CATEGORIES: usize = 255;

/// The design is filled this many rows at a time, so that row-major features stay in the cache.
const ROWS_IN_BLOCK: usize = 1024;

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
        let values = match features.values() {
            MatrixView::F32(values) => values.column(column).mapv(f64::from).to_vec(),
            MatrixView::F64(values) => values.column(column).to_vec(),
        };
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
        let regressor = |reads: Reading| {
            let (mean, spread) = match reads {
                Reading::Value => mean_and_spread(&values)?,
                _ => mean_and_spread(&Vec::from_iter(values.iter().map(|&x| reads.of(x))))?,
            };
            Some(Self { column, reads, mean, spread })
        };
        readings.into_iter().filter_map(regressor).collect()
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
    let shape = (features.rows(), regressors.len());
    let mut design = Array2::from_shape_vec(shape.f(), pages::zeroed(0.0, shape.0 * shape.1))
        .expect("there is a value for each row and regressor");
    let blocks = design.axis_chunks_iter_mut(Axis(0), ROWS_IN_BLOCK).into_par_iter();
    blocks.enumerate().for_each(|(index, mut block)| {
        let first = index * ROWS_IN_BLOCK;
        let rows = first..first + block.nrows();
        for (mut to, regressor) in block.columns_mut().into_iter().zip(&regressors) {
            let place = s![rows.clone(), regressor.column];
            match features.values() {
                MatrixView::F32(values) => to.zip_mut_with(&values.slice(place), |to, &value| {
                    *to = regressor.standardise(value.into());
                }),
                MatrixView::F64(values) => to.zip_mut_with(&values.slice(place), |to, &value| {
                    *to = regressor.standardise(value);
                }),
            }
        }
    });
    (regressors, design)
}
