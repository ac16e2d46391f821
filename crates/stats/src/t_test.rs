//! Student's t: tests and intervals, for independent results and for overlapping splits.

use crate::error::{check_confidence, check_setting};
use crate::p_value::{t_critical, t_tail};
use crate::rounded::{Moments, differences, in_units_of};
use crate::summary::check_values;
use crate::{Error, Interval, PValues};

/// The result of a t-test of `a` against `b`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TTest {
    /// The mean of a − b.
    pub mean_difference: f64,
    /// That mean's standard error.
    pub standard_error: f64,
    /// Their ratio, which is positive if `a` is greater.
    pub t: f64,
    /// The degrees of freedom: the number of pairs, less one.
    pub df: usize,
    /// The p-values.
    pub p: PValues,
}

impl TTest {
    /// The mean difference, with its interval at a `confidence` such as 0.95.
    ///
    /// # Errors
    /// If `confidence` is not between 0 and 1.
    pub fn interval(&self, confidence: f64) -> Result<Interval, Error> {
        t_interval(self.mean_difference, self.standard_error, self.df, confidence)
    }
}

/// The paired t-test: t = mean(d) / √(var(d) / n), for the n differences d = a − b.
///
/// The pairs must be independent, such as one per subject. For repeated splits of one data set,
/// use [`corrected_t_test`].
///
/// # Errors
/// If the lengths differ or a value is not finite; [`TooFew`](crate::Undefined::TooFew) under two
/// pairs; [`NoVariance`](crate::Undefined::NoVariance) if the differences are equal up to rounding.
pub fn paired_t_test(a: &[f64], b: &[f64]) -> Result<TTest, Error> {
    corrected_t_test(a, b, 0.0)
}

/// Nadeau and Bengio's corrected resampled t-test, for results on n splits of one data set:
/// t = mean(d) / √(var(d) · (1/n + `test_per_train`)).
///
/// Such splits overlap, so the plain test finds significance in noise. `test_per_train` is the
/// number of test rows over the number of training rows: 3/7 for 70/30 splits, and 1 / (k − 1) for
/// k folds.
///
/// # Errors
/// As [`paired_t_test`], and if `test_per_train` is negative or not finite.
pub fn corrected_t_test(a: &[f64], b: &[f64], test_per_train: f64) -> Result<TTest, Error> {
    let moments = Moments::new(differences(a, b, 2)?);
    let standard_error = standard_error(&moments, test_per_train)?;
    let t = in_units_of(standard_error, moments.mean)?;
    let df = a.len() - 1;
    let p = PValues::new(t_tail(t, df as f64), t_tail(-t, df as f64));
    Ok(TTest { mean_difference: moments.mean, standard_error, t, df, p })
}

/// The mean of independent values, ± t·√(var / n) at a `confidence` such as 0.95.
///
/// # Errors
/// If a value is not finite or `confidence` is not between 0 and 1;
/// [`TooFew`](crate::Undefined::TooFew) under two values.
pub fn mean_interval(values: &[f64], confidence: f64) -> Result<Interval, Error> {
    corrected_mean_interval(values, 0.0, confidence)
}

/// The mean over n splits of one data set, ± t·√(var · (1/n + `test_per_train`)), which is the
/// correction of [`corrected_t_test`].
///
/// # Errors
/// As [`mean_interval`], and if `test_per_train` is negative or not finite.
pub fn corrected_mean_interval(
    values: &[f64],
    test_per_train: f64,
    confidence: f64,
) -> Result<Interval, Error> {
    check_values(values, 2)?;
    let moments = Moments::of(values);
    let standard_error = standard_error(&moments, test_per_train)?;
    t_interval(moments.mean, standard_error, values.len() - 1, confidence)
}

fn standard_error(moments: &Moments, test_per_train: f64) -> Result<f64, Error> {
    let is_valid = test_per_train >= 0.0 && test_per_train.is_finite();
    check_setting("test_per_train", test_per_train, "finite and at least 0", is_valid)?;
    Ok(moments.variance().sqrt() * (1.0 / moments.count + test_per_train).sqrt())
}

fn t_interval(estimate: f64, error: f64, df: usize, confidence: f64) -> Result<Interval, Error> {
    check_confidence(confidence)?;
    check_setting("df", df as f64, "at least 1", df > 0)?;
    let reach = t_critical(confidence, df as f64) * error;
    Ok(Interval { estimate, low: estimate - reach, high: estimate + reach })
}
