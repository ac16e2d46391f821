//! The percentile bootstrap (Efron and Tibshirani, *An Introduction to the Bootstrap*, 1993).

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::error::{check_confidence, check_enough, check_setting};
use crate::{Error, Interval, defined, quantiles};

/// The settings of [`bootstrap`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bootstrap {
    /// How many samples to draw; 9,999 by default.
    pub resamples: usize,
    /// The interval's confidence level; 0.95 by default.
    pub confidence: f64,
    /// The same seed gives the same interval; 0 by default.
    pub seed: u64,
}

impl Default for Bootstrap {
    fn default() -> Self {
        Self { resamples: 9_999, confidence: 0.95, seed: 0 }
    }
}

/// The percentile bootstrap interval of any statistic: its central quantiles over samples drawn
/// from `sample` with replacement. Draws on which the statistic is undefined are skipped.
///
/// An element is whatever was drawn independently: a value, a pair, or a group's rows.
///
/// ```
/// use faultrank_stats::{Bootstrap, apfd, bootstrap};
///
/// let rows = [(true, 0.9), (false, 0.7), (true, 0.6), (false, 0.2), (false, 0.1)];
/// let statistic = |rows: &[(bool, f64)]| {
///     let (faults, scores): (Vec<_>, Vec<_>) = rows.iter().copied().unzip();
///     apfd(&faults, &scores)
/// };
/// let interval = bootstrap(&rows, statistic, Bootstrap::default())?;
/// assert!(interval.low < interval.estimate && interval.estimate < interval.high);
/// # Ok::<(), faultrank_stats::Error>(())
/// ```
///
/// # Errors
/// If a setting is out of range, or the statistic fails or is not finite; undefined with fewer
/// than two elements, or if the statistic is undefined on the whole sample.
pub fn bootstrap<T: Copy>(
    sample: &[T],
    mut statistic: impl FnMut(&[T]) -> Result<f64, Error>,
    settings: Bootstrap,
) -> Result<Interval, Error> {
    let Bootstrap { resamples, confidence, seed } = settings;
    check_confidence(confidence)?;
    let in_range = (2..=100_000_000).contains(&resamples);
    check_setting("resamples", resamples as f64, "from 2 to 100,000,000", in_range)?;
    check_enough("values", 2, sample.len())?;
    let mut finite = |sample: &[T]| {
        let value = statistic(sample)?;
        check_setting("statistic", value, "finite, or an error", value.is_finite()).map(|()| value)
    };
    let estimate = finite(sample)?;

    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut drawn = sample.to_vec();
    let mut estimates = Vec::with_capacity(resamples);
    for _ in 0..resamples {
        drawn.fill_with(|| sample[rng.random_range(0..sample.len())]);
        estimates.extend(defined(finite(&drawn))?);
    }
    let [low, high] = quantiles(&estimates, [(1.0 - confidence) / 2.0, (1.0 + confidence) / 2.0])?;
    Ok(Interval { estimate, low, high })
}
