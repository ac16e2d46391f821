/// Why there is no result: the input is wrong, or it is fine and the result is [`Undefined`].
/// Rows count from 0.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its fields")]
pub enum Error {
    #[error("expected {expected} {what} but found {found}")]
    Length { what: &'static str, expected: usize, found: usize },

    #[error("the {what} of row {row} is {value:?}; it must be {expected}")]
    Value { what: &'static str, row: usize, value: f64, expected: &'static str },

    #[error("the order names row {row}, but there are {rows} rows; count them from 0")]
    UnknownRow { row: usize, rows: usize },

    #[error("the order names row {row} twice; name each row once")]
    RepeatedRow { row: usize },

    #[error("`{name}` is {value}; it must be {expected}")]
    Setting { name: &'static str, value: f64, expected: &'static str },

    #[error(transparent)]
    Undefined(#[from] Undefined),
}

impl Error {
    /// Always false: nothing here can be cancelled. Every error of faultrank has this method.
    pub fn is_cancelled(&self) -> bool {
        false
    }

    /// Points an error about one value of a table's row at that row.
    pub(crate) fn in_row(self, row: usize) -> Self {
        match self {
            Self::Value { what, value, expected, .. } => Self::Value { what, row, value, expected },
            other => other,
        }
    }
}

faultrank_core::into_core_error!(Error);

/// Why valid input has no result. [`defined`] turns these into `None`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its case")]
pub enum Undefined {
    #[error("undefined: there is no fault to find")]
    NoFaults,

    #[error("undefined: every row is a fault, so all orders are alike")]
    OnlyFaults,

    #[error("undefined: no row has a relevance above 0")]
    NothingRelevant,

    #[error("undefined: every cost is 0")]
    NoCost,

    #[error("undefined: there is no variance beyond rounding")]
    NoVariance,

    #[error("undefined: it takes {needed} or more {what}, and there are {found}")]
    TooFew { what: &'static str, needed: usize, found: usize },
}

impl Undefined {
    /// Always false, as for [`Error::is_cancelled`].
    pub fn is_cancelled(&self) -> bool {
        false
    }
}

faultrank_core::into_core_error!(Undefined);

/// Turns an [`Undefined`] result into `None`, and keeps errors about bad input.
///
/// # Errors
/// Any error of `result` but [`Error::Undefined`].
pub fn defined<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(Error::Undefined(_)) => Ok(None),
        other => other.map(Some),
    }
}

/// The largest magnitude taken. Squares of such numbers can be summed without overflow.
const LARGEST: f64 = 1e100;

pub(crate) fn check_length(what: &'static str, expected: usize, found: usize) -> Result<(), Error> {
    if expected == found { Ok(()) } else { Err(Error::Length { what, expected, found }) }
}

pub(crate) fn check_enough(what: &'static str, needed: usize, found: usize) -> Result<(), Error> {
    if found >= needed { Ok(()) } else { Err(Undefined::TooFew { what, needed, found }.into()) }
}

pub(crate) fn check_setting(
    name: &'static str,
    value: f64,
    expected: &'static str,
    is_valid: bool,
) -> Result<(), Error> {
    if is_valid { Ok(()) } else { Err(Error::Setting { name, value, expected }) }
}

pub(crate) fn check_confidence(confidence: f64) -> Result<(), Error> {
    let is_valid = confidence > 0.0 && confidence < 1.0;
    check_setting("confidence", confidence, "between 0 and 1, such as 0.95", is_valid)
}

pub(crate) fn check_each<T: Copy + Into<f64>>(
    what: &'static str,
    values: &[T],
    expected: &'static str,
    is_valid: impl Fn(f64) -> bool,
) -> Result<(), Error> {
    let values = values.iter().map(|&value| value.into());
    // No early exit, so that the usual, clean case vectorises.
    if values.clone().fold(true, |all, value| all & is_valid(value)) {
        return Ok(());
    }
    let invalid = values.enumerate().find(|&(_, value)| !is_valid(value));
    invalid.map_or(Ok(()), |(row, value)| Err(Error::Value { what, row, value, expected }))
}

pub(crate) fn check_finite(what: &'static str, values: &[f64]) -> Result<(), Error> {
    check_each(what, values, "a number within ±1e100", |value| value.abs() <= LARGEST)
}

pub(crate) fn check_non_negative(what: &'static str, values: &[f64]) -> Result<(), Error> {
    check_each(what, values, "from 0 to 1e100", |value| (0.0..=LARGEST).contains(&value))
}

/// Checks two samples, each of which needs some number of values.
pub(crate) fn check_samples(a: &[f64], b: &[f64], needed: usize) -> Result<(), Error> {
    check_finite("first sample's value", a)?;
    check_finite("second sample's value", b)?;
    check_enough("values in each sample", needed, a.len().min(b.len()))
}
