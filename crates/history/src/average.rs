//! Averages that pass over missing values.

use ndarray::{Array1, aview1};
use ndarray_stats::{QuantileExt, SummaryStatisticsExt};

/// The mean of the values that are not NaN.
pub(crate) fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let known = values.into_iter().filter(|value| !value.is_nan());
    let (sum, count) = known.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

/// The mean and the population standard deviation of the values that are not NaN; 0 without any.
pub(crate) fn mean_and_deviation(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let known: Array1<f64> = values.into_iter().filter(|value| !value.is_nan()).collect();
    let variance = known.central_moment(2).unwrap_or(0.0);
    (mean(known).unwrap_or(0.0), variance.max(0.0).sqrt())
}

/// The lower median of the values that are not NaN.
///
/// It does not use ndarray-stats, whose quantiles take quadratic time when most values are equal,
/// as they are in most features.
pub(crate) fn median(mut values: Vec<f64>) -> Option<f64> {
    values.retain(|value| !value.is_nan());
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

/// The highest of the values that are not NaN, or NaN without any.
pub(crate) fn highest(values: &[f64]) -> f64 {
    *aview1(values).max_skipnan()
}

/// Each exp(x) as a share of their sum.
pub(crate) fn softmax(scores: &[f64]) -> Vec<f64> {
    // Subtracting the highest changes no share, and keeps exp from overflowing.
    let top = highest(scores).max(f64::MIN);
    let weights: Vec<f64> = scores.iter().map(|score| (score - top).exp()).collect();
    let total: f64 = weights.iter().sum();
    weights.into_iter().map(|weight| weight / total).collect()
}
