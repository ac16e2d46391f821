//! The inputs that the baselines compare with.

use std::collections::BTreeMap;

use faultrank_core::{Features, Matrix, Progress};
use ndarray::{Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use crate::error::Error;

/// Embeddings whose true classes are known.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reference {
    pub(super) points: Array2<f64>,
    pub(super) classes: Vec<usize>,
}

impl Reference {
    /// A row of `embeddings` for each of the `classes`.
    ///
    /// # Errors
    /// If there are no rows or columns, the lengths differ, or a value is not finite.
    pub fn new<'a>(embeddings: impl Into<Matrix<'a>>, classes: &[usize]) -> Result<Self, Error> {
        let points = checked(embeddings.into(), classes.len())?;
        if points.is_empty() {
            return Err(faultrank_core::Error::Empty { what: "embeddings to compare with" }.into());
        }
        Ok(Self { points, classes: classes.to_vec() })
    }

    /// Embeddings to score, checked against these.
    pub(super) fn queries(
        &self,
        embeddings: Matrix<'_>,
        rows: usize,
    ) -> Result<Array2<f64>, Error> {
        let queries = checked(embeddings, rows)?;
        faultrank_core::Error::check_length("columns", self.points.ncols(), queries.ncols())?;
        Ok(queries)
    }

    /// The points of one class, or of all the others.
    pub(super) fn select(&self, keep: impl Fn(usize) -> bool) -> Array2<f64> {
        let rows: Vec<usize> =
            (0..self.classes.len()).filter(|&row| keep(self.classes[row])).collect();
        self.points.select(Axis(0), &rows)
    }

    /// Scores the embeddings of one predicted class at a time.
    pub(super) fn score_by_class(
        &self,
        embeddings: Matrix<'_>,
        predicted: &[usize],
        progress: &dyn Progress,
        score: &dyn Fn(usize, ArrayView2<'_, f64>) -> Vec<f64>,
    ) -> Result<Vec<f64>, Error> {
        let queries = self.queries(embeddings, predicted.len())?;
        let mut rows_by_class = BTreeMap::<usize, Vec<usize>>::new();
        for (row, &class) in predicted.iter().enumerate() {
            rows_by_class.entry(class).or_default().push(row);
        }
        let mut scores = vec![0.0; predicted.len()];
        for (done, (&class, rows)) in rows_by_class.iter().enumerate() {
            progress.report("comparing embeddings", done, rows_by_class.len())?;
            for (&row, own) in rows.iter().zip(score(class, queries.select(Axis(0), rows).view())) {
                scores[row] = if own.is_finite() { own } else { f64::MAX };
            }
        }
        Ok(scores)
    }
}

/// A copy with this many rows, all finite.
pub(super) fn checked(embeddings: Matrix<'_>, rows: usize) -> Result<Array2<f64>, Error> {
    let values = Features::unnamed(embeddings)?.values().to_f64();
    faultrank_core::Error::check_length("rows of embeddings", rows, values.nrows())?;
    match values.rows().into_iter().position(|row| row.iter().any(|value| value.is_nan())) {
        Some(row) => Err(Error::MissingValue { row }),
        None => Ok(values),
    }
}
