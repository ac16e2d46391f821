use faultrank_core::{Cancelled, Scale};

use crate::Measure;

/// Why something could not be explained. Rows and positions count from 0.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its fields")]
pub enum Error {
    #[error("the background is empty; give the rows to compare with, such as all the ranked ones")]
    EmptyBackground,

    #[error("the background lacks the ranker's columns: {0}")]
    Background(faultrank_core::Error),

    #[error("the baseline and contributions add up to {total}, not to the score {score}")]
    NotAdditive { total: f64, score: f64 },

    #[error(
        "the ranker gave one row the scores {first} and {second}; to be explained, a score must \
         not depend on chance or on the other rows"
    )]
    Unsteady { first: f64, second: f64 },

    #[error("one explanation is in {first} and the other in {second}, so they cannot be compared")]
    Scales { first: Scale, second: Scale },

    #[error("there is no row {row} among {rows} rows")]
    Row { row: usize, rows: usize },

    #[error("the model does not record {measure}; use mean contributions or permutation instead")]
    NotRecorded { measure: Measure },

    #[error(
        "the threshold {threshold} does not separate the rows: the failing one must score at \
         least that, and scores {failing}; the passing one must score less, and scores {passing}"
    )]
    NotSeparated { failing: f64, passing: f64, threshold: f64 },

    #[error("the row is already at the target position or above it")]
    AlreadyThere { position: usize },

    #[error("the values allowed for `{column}` {reason}")]
    Allowed { column: String, reason: &'static str },

    #[error("`{name}` is not a method; choose shap or break-down")]
    UnknownMethod { name: String },

    #[error("--class is {class}, but the model {}", classes_in_words(*classes))]
    Class { class: usize, classes: usize },

    /// The data was refused, the ranker failed, or the work was cancelled.
    #[error(transparent)]
    Core(#[from] faultrank_core::Error),
}

impl Error {
    /// Whether the caller's progress cancelled the work.
    pub fn is_cancelled(&self) -> bool {
        matches!(self, Self::Core(error) | Self::Background(error) if error.is_cancelled())
    }
}

faultrank_core::into_core_error!(Error);

impl From<Cancelled> for Error {
    fn from(cancelled: Cancelled) -> Self {
        Self::Core(cancelled.into())
    }
}

fn classes_in_words(classes: usize) -> String {
    match classes {
        1 => "has just one score".into(),
        _ => format!("has the classes 0 to {}", classes - 1),
    }
}
