//! The design matrix of a logistic regression on the learned columns.

use faultrank_numeric::mean_and_spread;
use faultrank_rankers::Term;
use ndarray::Array2;

use super::conditional_logit::Prior;
use crate::matrices;

/// So weak that the data alone decide the intercept.
pub(super) const INTERCEPT_PRIOR: Prior = Prior::either_sign(0.01);

/// A column of ones, and then each column that varies, standardised.
pub(super) struct DesignMatrix {
    pub(super) matrix: Array2<f64>,
    pub(super) columns: Vec<Standardised>,
}

/// Where a column of a [`DesignMatrix`] came from.
pub(super) struct Standardised {
    pub(super) column: usize,
    mean: f64,
    spread: f64,
}

impl DesignMatrix {
    pub(super) fn of(values: &Array2<f64>) -> Self {
        let mut columns = Vec::new();
        for column in 0..values.ncols() {
            if let Some((mean, spread)) = mean_and_spread(&matrices::column(values, column)) {
                columns.push(Standardised { column, mean, spread });
            }
        }
        let mut matrix = Vec::with_capacity(values.nrows() * (1 + columns.len()));
        for row in 0..values.nrows() {
            matrix.push(1.0);
            for own in &columns {
                matrix.push((values[(row, own.column)] - own.mean) / own.spread);
            }
        }
        Self { matrix: matrices::from_values(values.nrows(), 1 + columns.len(), matrix), columns }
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
