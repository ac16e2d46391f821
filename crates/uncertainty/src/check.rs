//! What counts as valid, and the words for what is not. The kernel applies these rules as it reads.

use ndarray::ArrayView1;

use crate::outputs::Kind;
use crate::{Error, Float};

/// Class numbers travel through the kernel as floats, and an `f32` counts exactly this far.
const MOST_CLASSES: usize = 1 << 24;

/// How far outside 0 to 1 arithmetic such as 1 − p may leave a probability.
pub(crate) const OVERSHOOT: f64 = 1e-4;

/// How far from 1 a row's sum may be: as far as rounding to two decimals can take it (up to 0.05),
/// or rounding to three (up to 0.2).
pub(crate) fn sum_tolerance(classes: usize) -> f64 {
    let classes = classes as f64;
    (0.005 * classes).min(0.05).max((0.0005 * classes).min(0.2)) + 1e-6
}

pub(crate) fn check_classes(classes: usize) -> Result<(), Error> {
    match classes {
        1 => Err(Error::OneColumn),
        2..=MOST_CLASSES => Ok(()),
        found => Err(Error::ClassCount { found, most: MOST_CLASSES }),
    }
}

/// One probability, brought within 0 to 1. `constructor` is the one to suggest for logits.
pub(crate) fn check_probability(
    (row, column): (usize, usize),
    value: f64,
    constructor: &'static str,
) -> Result<f64, Error> {
    if (-OVERSHOOT..=1.0 + OVERSHOOT).contains(&value) {
        Ok(value.clamp(0.0, 1.0))
    } else if value.is_nan() {
        Err(Error::NotFinite { row, column, value })
    } else {
        Err(Error::NotProbability { row, column, value, constructor })
    }
}

/// What is wrong with a row that the kernel refused.
pub(crate) fn diagnose<T: Float>(kind: Kind, row: usize, values: ArrayView1<'_, T>) -> Error {
    let mut values = values.iter().map(|&value| value.into()).enumerate();
    match kind {
        Kind::Probabilities => {
            let check = |(column, value)| check_probability((row, column), value, "from_logits");
            match values.map(check).sum() {
                Ok(sum) => Error::Sum { row, sum },
                Err(error) => error,
            }
        }
        Kind::Logits => match values.find(|(_, value)| value.is_nan() || *value == f64::INFINITY) {
            Some((column, value)) => Error::NotFinite { row, column, value },
            None => Error::NoClassPossible { row },
        },
    }
}
