//! A classifier's outputs as they came, in either precision.

use ndarray::{ArrayView2, CowArray, Ix2};

use crate::Error;

/// `f32` or `f64`.
pub trait Float: sealed::Precision {}

impl Float for f32 {}
impl Float for f64 {}

pub(crate) use sealed::Values;

mod sealed {
    use ndarray::{CowArray, Ix2};

    /// A row per input and a column per class. Not generic, so the kernels compile only here.
    #[derive(Clone, Debug)]
    pub enum Values<'a> {
        F32(CowArray<'a, f32, Ix2>),
        F64(CowArray<'a, f64, Ix2>),
    }

    pub trait Precision: Copy + Into<f64> + Sync + 'static {
        fn erase(values: CowArray<'_, Self, Ix2>) -> Values<'_>;

        /// The values row after row, if they have this precision and lie that way in memory.
        fn as_slice<'v>(values: &'v Values<'_>) -> Option<&'v [Self]>;
    }
}

impl sealed::Precision for f32 {
    fn erase(values: CowArray<'_, Self, Ix2>) -> Values<'_> {
        Values::F32(values)
    }

    fn as_slice<'v>(values: &'v Values<'_>) -> Option<&'v [Self]> {
        if let Values::F32(array) = values { array.as_slice() } else { None }
    }
}

impl sealed::Precision for f64 {
    fn erase(values: CowArray<'_, Self, Ix2>) -> Values<'_> {
        Values::F64(values)
    }

    fn as_slice<'v>(values: &'v Values<'_>) -> Option<&'v [Self]> {
        if let Values::F64(array) = values { array.as_slice() } else { None }
    }
}

/// Evaluates an expression on the array inside [`Values`], whichever its precision.
macro_rules! with_array {
    ($values:expr, $array:ident => $body:expr) => {
        match $values {
            $crate::outputs::Values::F32($array) => $body,
            $crate::outputs::Values::F64($array) => $body,
        }
    };
}
pub(crate) use with_array;

impl<'a> Values<'a> {
    pub(crate) fn new<T: Float>(values: impl Into<CowArray<'a, T, Ix2>>) -> Self {
        T::erase(values.into())
    }

    pub(crate) fn dim(&self) -> (usize, usize) {
        with_array!(self, array => array.dim())
    }
}

/// What the values are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Probabilities,
    Logits,
}

/// Views a row-major slice as a matrix, for callers who use another ndarray release or none.
/// Every function here that takes a matrix takes the result.
///
/// # Errors
/// If the values do not fill whole rows.
pub fn as_rows<T: Float>(values: &[T], classes: usize) -> Result<ArrayView2<'_, T>, Error> {
    let rows = values.len().checked_div(classes).filter(|rows| rows * classes == values.len());
    rows.and_then(|rows| ArrayView2::from_shape((rows, classes), values).ok())
        .ok_or(Error::PartialRow { values: values.len(), classes })
}
