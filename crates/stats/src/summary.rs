//! Means and quantiles.
//!
//! The quantiles are not those of ndarray-stats, which take quadratic time when many values tie.

use crate::Error;
use crate::error::{check_enough, check_finite, check_setting};

/// An estimate with its confidence interval.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Interval {
    /// The estimate from the whole sample.
    pub estimate: f64,
    /// The lower bound.
    pub low: f64,
    /// The upper bound.
    pub high: f64,
}

/// The arithmetic mean.
///
/// # Errors
/// If a value is not finite; [`TooFew`](crate::Undefined::TooFew) without values.
pub fn mean(values: &[f64]) -> Result<f64, Error> {
    check_values(values, 1)?;
    Ok(values.iter().sum::<f64>() / values.len() as f64)
}

/// The mean of the values that are defined, and how many were and were not.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DefinedMean {
    /// The mean, unless no value was defined.
    pub mean: Option<f64>,
    /// The number of values in the mean.
    pub counted: usize,
    /// The number of undefined values left out.
    pub skipped: usize,
}

/// The mean of results that may be undefined, such as the APFD of builds of which some pass.
/// Make the values with [`defined`](crate::defined). One that is not finite counts as undefined.
pub fn mean_defined(values: impl IntoIterator<Item = Option<f64>>) -> DefinedMean {
    let (mut sum, mut counted, mut skipped) = (0.0, 0, 0);
    for value in values {
        match value {
            Some(value) if value.is_finite() => {
                sum += value;
                counted += 1;
            }
            _ => skipped += 1,
        }
    }
    DefinedMean { mean: (counted > 0).then(|| sum / counted as f64), counted, skipped }
}

/// For each of `shares`, the value that so much of the sample lies below: the sorted sample at
/// index share·(n − 1), interpolated linearly as in NumPy and R.
///
/// # Errors
/// If a value is not finite or a share is outside 0 to 1; [`TooFew`](crate::Undefined::TooFew)
/// without values.
pub fn quantiles<const N: usize>(values: &[f64], shares: [f64; N]) -> Result<[f64; N], Error> {
    for share in shares {
        check_setting("share", share, "from 0 to 1", (0.0..=1.0).contains(&share))?;
    }
    check_values(values, 1)?;
    let mut values = values.to_vec();
    // Everything before `settled` is no larger than the rest, so rising shares search less and less.
    let mut settled = 0;
    Ok(shares.map(|share| {
        let index = share * (values.len() - 1) as f64;
        let whole = index as usize;
        let from = if whole < settled { 0 } else { settled };
        settled = whole;
        let (_, &mut below, rest) =
            values[from..].select_nth_unstable_by(whole - from, f64::total_cmp);
        if index.fract() == 0.0 {
            return below;
        }
        let above = rest.iter().copied().fold(f64::INFINITY, f64::min);
        (below + (above - below) * index.fract()).min(above)
    }))
}

/// What a box plot draws.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FiveNumbers {
    /// The smallest value.
    pub min: f64,
    /// The quantile at 0.25.
    pub lower_quartile: f64,
    /// The quantile at 0.5.
    pub median: f64,
    /// The quantile at 0.75.
    pub upper_quartile: f64,
    /// The largest value.
    pub max: f64,
}

/// The extremes, quartiles and median, by [`quantiles`].
///
/// # Errors
/// If a value is not finite; [`TooFew`](crate::Undefined::TooFew) without values.
pub fn five_numbers(values: &[f64]) -> Result<FiveNumbers, Error> {
    let [min, lower_quartile, median, upper_quartile, max] =
        quantiles(values, [0.0, 0.25, 0.5, 0.75, 1.0])?;
    Ok(FiveNumbers { min, lower_quartile, median, upper_quartile, max })
}

pub(crate) fn check_values(values: &[f64], needed: usize) -> Result<(), Error> {
    check_finite("value", values)?;
    check_enough("values", needed, values.len())
}
