//! What it costs to run a test.

use faultrank_core::Features;

use crate::Feature;
use crate::average::mean;

/// What starting a test costs: 1% of the mean of the `durations`, or the reports' resolution if that
/// is more. Without it, a test that is reported to take no time would always come first.
pub(crate) fn overhead(features: &Features<'_>, durations: Feature) -> f64 {
    let typical = mean(features.column(durations as usize)).unwrap_or(0.0);
    let last = features.column(Feature::LastDuration as usize);
    (0.01 * typical).max(resolution(&last)).max(1e-12)
}

/// The step that durations were rounded to, if any was rounded to 0.
fn resolution(durations: &[f64]) -> f64 {
    if !durations.contains(&0.0) {
        return 0.0;
    }
    let is_multiple = |duration: f64, step: f64| {
        duration.is_nan() || (duration / step - (duration / step).round()).abs() < 1e-6
    };
    let divides_all = |&step: &f64| durations.iter().all(|&duration| is_multiple(duration, step));
    // Means over a matrix divide by no step, and most reports count milliseconds.
    [1.0, 0.01].into_iter().find(divides_all).unwrap_or(0.001)
}

/// Each test's expected duration and overhead, which is never 0. While no duration is known, all
/// tests cost the same.
pub(crate) fn costs(features: &Features<'_>) -> Vec<f64> {
    let overhead = overhead(features, Feature::ExpectedDuration);
    let durations = features.column(Feature::ExpectedDuration as usize).into_iter();
    durations.map(|duration| if duration.is_nan() { 1.0 } else { duration + overhead }).collect()
}
