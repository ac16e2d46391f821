//! The design matrix of a logistic regression on the learned columns.

use faultrank_numeric::mean_and_spread;
use faultrank_rankers::Term;
use ndarray::{Array2, ArrayView2};

/// A column of ones, and then each column that varies, standardised.
pub(super) struct Design {
    pub(super) matrix: Array2<f64>,
    pub(super) columns: Vec<Standardised>,
}

/// Where a column of a [`Design`] came from.
pub(super) struct Standardised {
    pub(super) column: usize,
    pub(super) mean: f64,
    pub(super) spread: f64,
}

impl Design {
    pub(super) fn of(values: ArrayView2<'_, f64>) -> Self {
        let mut columns = Vec::new();
        for (column, values) in values.columns().into_iter().enumerate() {
            if let Some((mean, spread)) = mean_and_spread(&values.to_vec()) {
                columns.push(Standardised { column, mean, spread });
            }
        }
        let mut matrix = Array2::ones((values.nrows(), 1 + columns.len()));
        for (mut to, own) in matrix.columns_mut().into_iter().skip(1).zip(&columns) {
            to.assign(&values.column(own.column).mapv(|value| (value - own.mean) / own.spread));
        }
        Self { matrix, columns }
    }
}

impl Standardised {
    /// The term that gives the standardised column this weight.
    pub(super) fn term(&self, weight: f64) -> Term {
        Term {
            column: self.column,
            centre: self.mean,
            weight: weight / self.spread,
            if_missing: 0.0,
        }
    }
}
