//! Why a model could not be imported.

use crate::{LoadError, ModelError};

/// Why a model could not be read. Lines count from 1, and trees from 0.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its fields")]
pub enum ImportError {
    #[error("this is not {expected}")]
    Foreign { expected: &'static str },

    #[error("the model is cut off at line {line}; save or copy it again")]
    Truncated { line: usize },

    #[error("the model is cut off after {bytes} bytes; save or copy it again")]
    TruncatedBinary { bytes: usize },

    #[error(
        "this is {what}; save it with `booster.save_model(\"model.txt\")` in LightGBM, or \
         `save_model(\"model.ubj\")` in XGBoost"
    )]
    OtherEncoding { what: &'static str },

    #[error("the model is damaged at line {line}: {reason}")]
    Line { line: usize, reason: String },

    #[error("the model is damaged: {reason}")]
    Damaged { reason: String },

    #[error("the model is damaged: node {node} of tree {tree} {reason}")]
    Tree { tree: usize, node: usize, reason: &'static str },

    #[error("the model is in {tool}'s format {found}, and only {known} can be read")]
    Version { tool: &'static str, found: String, known: &'static str },

    #[error("{tool} models with {what} are not supported")]
    Unsupported { tool: &'static str, what: String },

    #[error(
        "this is a multiclass model ({classes} classes), with a score for each; `import::read` loads it"
    )]
    Multiclass { classes: usize },

    #[error(
        "column `{column}` is categorical, and XGBoost before 3.1 does not save the categories. \
         Train with a later release, or, if the table holds each category's position \
         (`.cat.codes`), say so with --category-positions"
    )]
    UnsavedCategories { column: String },

    #[error(
        "the categories of column `{column}` have letters outside ASCII, which XGBoost saves cut \
         short when they come from pandas. Give each category's position (`.cat.codes`), and say so \
         with --category-positions"
    )]
    GarbledCategories { column: String },

    #[error(
        "LightGBM saved {lists} of pandas categories without saying for which columns, and more \
         than one choice fits. Name the columns that had the dtype `category` with --category-columns"
    )]
    UntiedCategories { lists: String },

    #[error("{option} {reason}")]
    Option { option: &'static str, reason: String },

    #[error(transparent)]
    Model(#[from] ModelError),

    /// The text is one of faultrank's own files, and could not be loaded.
    #[error(transparent)]
    Own(#[from] LoadError),
}

impl ImportError {
    /// Whether the work was cancelled. Importing never is.
    pub fn is_cancelled(&self) -> bool {
        false
    }

    pub(super) fn damaged(reason: impl ToString) -> Self {
        Self::Damaged { reason: reason.to_string() }
    }
}

faultrank_core::into_core_error!(ImportError);
