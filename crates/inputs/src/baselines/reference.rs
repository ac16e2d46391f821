//! The inputs that the baselines compare with.

use faultrank_core::{Features, Matrix, Progress};
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::matrices::{self, select_rows};
use crate::sorting;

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
    pub(super) fn select(&self, keep: &dyn Fn(usize) -> bool) -> Array2<f64> {
        let rows: Vec<usize> =
            (0..self.classes.len()).filter(|&row| keep(self.classes[row])).collect();
        select_rows(&self.points, &rows)
    }

    /// Scores the embeddings of one predicted class at a time.
    pub(super) fn score_by_class(
        &self,
        embeddings: Matrix<'_>,
        predicted: &[usize],
        progress: &dyn Progress,
        score: &dyn Fn(usize, Array2<f64>) -> Vec<f64>,
    ) -> Result<Vec<f64>, Error> {
        let queries = self.queries(embeddings, predicted.len())?;
        let by_class =
            sorting::sorted_by(&Vec::from_iter(0..predicted.len()), &|&row| predicted[row] as f64);
        let rows_by_class: Vec<&[usize]> =
            by_class.chunk_by(|&a, &b| predicted[a] == predicted[b]).collect();
        let mut scores = vec![0.0; predicted.len()];
        for (done, rows) in rows_by_class.iter().enumerate() {
            progress.report("comparing embeddings", done, rows_by_class.len())?;
            for (&row, own) in
                rows.iter().zip(score(predicted[rows[0]], select_rows(&queries, rows)))
            {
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
    match matrices::values(&values).iter().position(|value| value.is_nan()) {
        Some(cell) => Err(Error::MissingValue { row: cell / values.ncols() }),
        None => Ok(values),
    }
}

pub(super) fn column_means(points: &Array2<f64>) -> Vec<f64> {
    let mut sums = vec![0.0; points.ncols()];
    for row in 0..points.nrows() {
        matrices::add_scaled(&mut sums, 1.0, matrices::row(points, row));
    }
    sums.iter().map(|sum| sum / points.nrows() as f64).collect()
}

/// The points less the `centre`.
pub(super) fn centred(points: &Array2<f64>, centre: &[f64]) -> Array2<f64> {
    let mut centred = points.clone();
    for row in 0..points.nrows() {
        matrices::add_scaled(matrices::row_mut(&mut centred, row), -1.0, centre);
    }
    centred
}
