//! What another library's model needs around it to be a [`Ranker`].

use faultrank_core::{Columns, Error, Examples, Features, Ranker, Scale};
use ndarray::Array2;

/// A NaN was given to a model that cannot take one. It comes inside [`Error::Custom`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "row {row}, column `{column}` is missing, which this model cannot take; fill it in, or use one of faultrank's own learners"
)]
#[non_exhaustive]
pub struct MissingValue {
    /// The row, from 0.
    pub row: usize,
    /// The column's name.
    pub column: String,
}

impl From<MissingValue> for Error {
    fn from(error: MissingValue) -> Self {
        Self::custom(error)
    }
}

/// A function of a plain matrix, with columns matched by name and missing values refused.
pub(super) struct ForeignRanker<F> {
    pub(super) columns: Columns,
    pub(super) scale: Scale,
    pub(super) score: F,
}

impl<F> Ranker for ForeignRanker<F>
where
    F: Fn(Array2<f64>) -> Result<Vec<f64>, Error> + Send + Sync,
{
    fn score(&self, features: &Features<'_>) -> Result<Vec<f64>, Error> {
        (self.score)(complete(&features.align(&self.columns)?)?)
    }

    fn scale(&self) -> Scale {
        self.scale
    }
}

/// The matrix to train another library's binary classifier on.
pub(super) fn training_matrix(
    learner: &'static str,
    examples: &Examples<'_>,
) -> Result<Array2<f64>, Error> {
    examples.check_binary()?;
    examples.features().columns().check_numeric(learner)?;
    if examples.initial_scores().is_some() {
        let reason = "cannot start from initial scores; use boosting";
        return Err(Error::Unsupported { learner, reason });
    }
    if examples.features().columns().is_empty() {
        return Err(Error::Empty { what: "columns to learn from" });
    }
    complete(examples.features())
}

/// A row-major copy without NaN, on which linfa's trees overflow the stack and smartcore's guess.
fn complete(features: &Features<'_>) -> Result<Array2<f64>, Error> {
    let values = features.values().to_f64();
    match values.indexed_iter().find(|(_, value)| value.is_nan()) {
        Some(((row, column), _)) => {
            Err(Error::custom(MissingValue { row, column: features.columns().name(column).into() }))
        }
        None => Ok(values),
    }
}
