//! The error that every other converts into.

use crate::Cancelled;

/// Why data was refused, or why a learner or ranker failed. Rows count from 0.
///
/// `?` turns any other error of faultrank into this one, and [`downcast_ref`](Self::downcast_ref)
/// gives it back.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its fields")]
pub enum Error {
    #[error("row {row}, column `{column}` is infinite; use a finite value, or NaN for missing")]
    Infinite { row: usize, column: String },

    #[error("two columns are called `{name}`; rename one")]
    DuplicateColumn { name: String },

    #[error("the category `{name}` is listed twice")]
    DuplicateCategory { name: String },

    #[error(
        "the number {number} could be the category `{first}` or `{second}`; save that column as text"
    )]
    AmbiguousCategory { number: f64, first: String, second: String },

    #[error("column `{column}` holds `{value}`, but the model takes a number there")]
    NotNumeric { column: String, value: String },

    #[error(
        "{learner} cannot take the categories in column `{column}`; leave it out, or use boosting \
         or a forest"
    )]
    Categorical { learner: &'static str, column: String },

    #[error("there is no column `{name}`; add it, or check its spelling")]
    MissingColumn { name: String },

    #[error("expected {expected} columns but found {found}; unnamed columns go by position")]
    ColumnCount { expected: usize, found: usize },

    #[error("expected {expected} {what} but found {found}")]
    Length { what: &'static str, expected: usize, found: usize },

    #[error("the {what} of row {row} is {value}; it must be {expected}")]
    Value { what: &'static str, row: usize, value: f64, expected: &'static str },

    #[error("there are no {what}")]
    Empty { what: &'static str },

    #[error("every target is {value}, so there is nothing to learn; add examples of another kind")]
    OneClass { value: f64 },

    #[error("the setting `{name}` is {value}; it must be {expected}")]
    Setting { name: &'static str, value: f64, expected: &'static str },

    #[error("{learner} {reason}")]
    Unsupported { learner: &'static str, reason: &'static str },

    #[error(transparent)]
    Cancelled(#[from] Cancelled),

    /// The error of another part of faultrank, or of your own learner or ranker.
    #[error(transparent)]
    Custom(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// Wraps your own error, or a message, to return it from a trait method.
    pub fn custom(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Custom(error.into())
    }

    /// Whether the caller's [`Progress`](crate::Progress) stopped the work.
    pub fn is_cancelled(&self) -> bool {
        matches!(self, Self::Cancelled(_))
    }

    /// The error inside [`Custom`](Self::Custom), if it has this type.
    pub fn downcast_ref<E: std::error::Error + 'static>(&self) -> Option<&E> {
        match self {
            Self::Custom(error) => error.downcast_ref(),
            _ => None,
        }
    }

    /// Checks that there are as many of `what` as expected.
    ///
    /// # Errors
    /// [`Error::Length`] otherwise.
    pub fn check_length(what: &'static str, expected: usize, found: usize) -> Result<(), Self> {
        if expected == found { Ok(()) } else { Err(Self::Length { what, expected, found }) }
    }

    /// Checks each of `values` against a rule, which `expected` puts into words.
    ///
    /// # Errors
    /// [`Error::Value`] for the first that breaks it.
    pub fn check_values(
        what: &'static str,
        values: &[f64],
        expected: &'static str,
        is_valid: impl Fn(f64) -> bool,
    ) -> Result<(), Self> {
        match values.iter().position(|&value| !is_valid(value)) {
            Some(row) => Err(Self::Value { what, row, value: values[row], expected }),
            None => Ok(()),
        }
    }

    /// Checks that a setting is valid; `expected` says which values are.
    ///
    /// # Errors
    /// [`Error::Setting`] otherwise.
    pub fn check_setting(
        name: &'static str,
        value: f64,
        expected: &'static str,
        is_valid: bool,
    ) -> Result<(), Self> {
        if is_valid { Ok(()) } else { Err(Self::Setting { name, value, expected }) }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::custom(error)
    }
}

impl From<ndarray::ShapeError> for Error {
    fn from(error: ndarray::ShapeError) -> Self {
        Self::custom(error)
    }
}

/// Lets `?` turn one of faultrank's errors into [`Error`]. A cancellation stays one.
#[doc(hidden)]
#[macro_export]
macro_rules! into_core_error {
    ($error:ty) => {
        impl From<$error> for $crate::Error {
            fn from(error: $error) -> Self {
                if error.is_cancelled() { $crate::Cancelled.into() } else { Self::custom(error) }
            }
        }
    };
}
