//! The error of a model whose parts do not fit.

use faultrank_core::Error;

/// Why a model could not be put together or loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its fields")]
pub enum ModelError {
    #[error("the model is damaged: node {node} of a tree {reason}")]
    Tree { node: usize, reason: &'static str },

    #[error("the model is damaged: it uses column {column} but has only {columns}")]
    Column { column: usize, columns: usize },

    #[error("the model is damaged: its {what} is not finite")]
    NotFinite { what: &'static str },
}

impl From<ModelError> for Error {
    fn from(error: ModelError) -> Self {
        Self::custom(error)
    }
}

impl ModelError {
    /// Whether the work was cancelled. Checking a model never is.
    pub fn is_cancelled(&self) -> bool {
        false
    }
}
