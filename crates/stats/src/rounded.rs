//! Telling a real difference from one that only rounding made.

use crate::error::{check_length, check_samples};
use crate::{Error, Undefined};

/// A number, and how far rounding may have moved it.
///
/// 0.825 − 0.775 and 0.375 − 0.325 differ as `f64`, but no test should find them different.
#[derive(Clone, Copy)]
pub(crate) struct Rounded {
    pub(crate) value: f64,
    slack: f64,
}

impl Rounded {
    pub(crate) fn new(value: f64) -> Self {
        Self { value, slack: value.abs() * (2.0 * f64::EPSILON) }
    }

    fn minus(self, other: Self) -> Self {
        Self { value: self.value - other.value, slack: self.slack + other.slack }
    }

    pub(crate) fn abs(self) -> Self {
        Self { value: self.value.abs(), ..self }
    }

    pub(crate) fn is_zero(self) -> bool {
        self.value.abs() <= self.slack
    }

    pub(crate) fn ties_with(self, other: Self) -> bool {
        self.minus(other).is_zero()
    }
}

/// Each a − b, from two checked samples of at least `needed` pairs.
pub(crate) fn differences(
    a: &[f64],
    b: &[f64],
    needed: usize,
) -> Result<impl Iterator<Item = Rounded> + Clone, Error> {
    check_length("values in the second sample", a.len(), b.len())?;
    check_samples(a, b, needed)?;
    Ok(a.iter().zip(b).map(|(&a, &b)| Rounded::new(a).minus(Rounded::new(b))))
}

/// A sample's size, mean and spread.
pub(crate) struct Moments {
    pub(crate) count: f64,
    pub(crate) mean: f64,
    /// Σ (x − mean)². Exactly 0 if the values differ only by rounding.
    pub(crate) squares: f64,
}

impl Moments {
    /// The moments of one or more values.
    pub(crate) fn new(values: impl Iterator<Item = Rounded> + Clone) -> Self {
        let first = values.clone().next().unwrap_or(Rounded::new(0.0));
        // Summing offsets from the first value keeps the digits that a large mean would take.
        let offsets = values.clone().map(|x| x.value - first.value);
        let (count, sum) = offsets.clone().fold((0.0, 0.0), |(n, sum), x| (n + 1.0, sum + x));
        let shift = sum / count;
        let varies = values.into_iter().any(|x| !x.ties_with(first));
        let squares = if varies { offsets.map(|x| (x - shift).powi(2)).sum() } else { 0.0 };
        Self { count, mean: first.value + shift, squares }
    }

    pub(crate) fn of(values: &[f64]) -> Self {
        Self::new(values.iter().copied().map(Rounded::new))
    }

    /// The unbiased variance, given two or more values.
    pub(crate) fn variance(&self) -> f64 {
        self.squares / (self.count - 1.0)
    }
}

/// `value / spread`, unless there is no spread.
pub(crate) fn in_units_of(spread: f64, value: f64) -> Result<f64, Undefined> {
    if spread > 0.0 { Ok(value / spread) } else { Err(Undefined::NoVariance) }
}
