//! The ranker under explanation, which is asked to score made-up rows.

use faultrank_core::{Columns, Error as CoreError, Features, Ranker};
use faultrank_rankers::{Model, Tree};
use ndarray::{Array2, ArrayView2};

use crate::Error;

/// The most values in one batch of made-up rows, so that it stays in cache.
const BATCH_VALUES: usize = 1 << 17;

pub(crate) struct Explained<'a> {
    pub(crate) ranker: &'a dyn Ranker,
    /// The ranker again, if its structure is open to us.
    pub(crate) model: Option<&'a Model>,
    /// The columns of all rows that pass through here, in the model's order.
    pub(crate) columns: Columns,
}

impl<'a> Explained<'a> {
    /// A model names its columns. Any other ranker is taken to use all that are `given`.
    pub(crate) fn new(ranker: &'a dyn Ranker, given: &Columns) -> Result<Self, CoreError> {
        let model = Model::of(ranker);
        let own = model.map_or(given, Model::columns);
        Ok(Self { ranker, model, columns: own.named_like(given)? })
    }

    /// The values of `features` in these columns.
    pub(crate) fn values(&self, features: &Features<'_>) -> Result<Array2<f64>, Error> {
        Ok(features.align(&self.columns)?.values().to_f64())
    }

    /// The values of one row of `features` in these columns.
    pub(crate) fn row(&self, features: &Features<'_>, row: usize) -> Result<Vec<f64>, Error> {
        if row >= features.rows() {
            return Err(Error::Row { row, rows: features.rows() });
        }
        Ok(features.select_rows(&[row]).align(&self.columns)?.row(0))
    }

    /// Scores that contributions can add up to.
    pub(crate) fn score_features(&self, features: &Features<'_>) -> Result<Vec<f64>, Error> {
        let scores = self.ranker.checked_score(features)?;
        CoreError::check_values("score", &scores, "finite to be explained", f64::is_finite)?;
        Ok(scores)
    }

    pub(crate) fn score(&self, rows: ArrayView2<'_, f64>) -> Result<Vec<f64>, Error> {
        self.score_features(&Features::new(rows, self.columns.clone())?)
    }

    /// How many made-up rows to score at once.
    pub(crate) fn batch_rows(&self) -> usize {
        (BATCH_VALUES / self.columns.len().max(1)).max(64)
    }

    /// Whether each column can affect a score.
    pub(crate) fn used(&self) -> Vec<bool> {
        let mut used = vec![self.model.is_none(); self.columns.len()];
        if let Some(model) = self.model {
            let splits = model.trees().iter().flat_map(Tree::splits).map(|(split, _)| split.column);
            for column in splits.chain(model.terms().iter().map(|term| term.column)) {
                used[column] = true;
            }
        }
        used
    }
}

/// Whether two feature values are the same, as two missing ones are.
pub(crate) fn same(a: f64, b: f64) -> bool {
    a == b || (a.is_nan() && b.is_nan())
}

/// The mean of one or more values.
pub(crate) fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}
