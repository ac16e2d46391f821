//! Tests on ranks. In each, values that differ only by rounding tie, and share their mean rank.

use crate::error::{check_enough, check_finite, check_length};
use crate::mid_ranks::MidRanks;
use crate::p_value::{chi_square_tail, never_zero, normal_tail};
use crate::rounded::{Rounded, differences, in_units_of};
use crate::{Error, PValues, Undefined};

/// The most non-zero differences for which [`wilcoxon`] is exact.
const EXACT_DIFFERENCES: usize = 128;
/// The largest product of sample sizes for which [`mann_whitney`] is exact.
const EXACT_PAIRS: usize = 900;

/// The result of [`wilcoxon`] or [`mann_whitney`] on `a` against `b`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RankTest {
    /// W⁺ or U of `a`, which is high if `a` is greater.
    pub statistic: f64,
    /// The same statistic for `b`.
    pub opposite: f64,
    /// The p-values: exact where the samples are small enough, and otherwise `normal_p`.
    pub p: PValues,
    /// Whether `p` is exact.
    pub exact: bool,
    /// The normal approximation, corrected for ties, that SciPy gives by default for large samples.
    pub normal_p: PValues,
}

impl RankTest {
    fn new(statistic: f64, opposite: f64, normal_p: PValues, exact_p: Option<PValues>) -> Self {
        let (p, exact) = (exact_p.unwrap_or(normal_p), exact_p.is_some());
        Self { statistic, opposite, p, exact, normal_p }
    }
}

/// Wilcoxon's signed-rank test of pairs. W⁺ is the sum of the ranks of |a − b| where a is greater.
///
/// Equal pairs are dropped. The p-values are exact, ties included, for up to 128 other pairs; past
/// that they are normal, without a continuity correction.
///
/// # Errors
/// If the lengths differ or a value is not finite; [`Undefined::TooFew`] without pairs;
/// [`Undefined::NoVariance`] if every pair is equal.
pub fn wilcoxon(a: &[f64], b: &[f64]) -> Result<RankTest, Error> {
    let unequal = differences(a, b, 1)?.filter(|difference| !difference.is_zero());
    let ranks = MidRanks::new(unequal.map(|difference| (difference.abs(), difference.value > 0.0)));
    let (plus, minus) = (ranks.sum(true), ranks.sum(false));
    let z = in_units_of(ranks.squares_about(0.0).sqrt(), plus - minus)?;
    let exact = (ranks.len() <= EXACT_DIFFERENCES).then(|| ranks.exact_signed_rank_p());
    Ok(RankTest::new(plus, minus, PValues::new(normal_tail(z), normal_tail(-z)), exact))
}

/// The Mann-Whitney test of independent samples. U is the number of pairs in which the value of
/// `a` exceeds that of `b`, with a tie counting half.
///
/// The p-values are exact, ties included, for up to 900 pairs (30 against 30); past that they are
/// normal, with a continuity correction.
///
/// # Errors
/// If a value is not finite; [`Undefined::TooFew`] if a sample is empty;
/// [`Undefined::NoVariance`] if all values are equal.
pub fn mann_whitney(a: &[f64], b: &[f64]) -> Result<RankTest, Error> {
    let ranks = MidRanks::pooled(a, b)?;
    let (pairs, count) = (a.len() as f64 * b.len() as f64, ranks.len() as f64);
    let deviation = (pairs * ranks.spread() / (count * (count - 1.0))).sqrt();
    let tail = |u: f64| in_units_of(deviation, u - pairs / 2.0 - 0.5).map(normal_tail);
    let wins = ranks.wins();
    let normal = PValues::new(tail(wins)?, tail(pairs - wins)?);
    let exact = (pairs <= EXACT_PAIRS as f64).then(|| ranks.exact_rank_sum_p());
    Ok(RankTest::new(wins, pairs - wins, normal, exact))
}

/// The result of [`friedman`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Friedman {
    /// The statistic, corrected for ties.
    pub chi_square: f64,
    /// The degrees of freedom: the number of methods, less one.
    pub df: usize,
    /// The p-value, from the chi-square distribution. Never 0.
    pub p: f64,
    /// Each method's mean rank, where a subject's *smallest* value has rank 1.
    pub mean_ranks: Vec<f64>,
}

/// Friedman's test of whether any method differs, on a table with a row per subject and a column
/// per method.
///
/// Each row is ranked on its own. With k methods, rank sums Rⱼ and their mean R̄,
/// χ² = (k − 1) · Σ (Rⱼ − R̄)² / Σ (rank − (k + 1)/2)².
///
/// # Errors
/// If the rows differ in length or a value is not finite; [`Undefined::TooFew`] under two subjects
/// or methods; [`Undefined::NoVariance`] if every row is one tie.
pub fn friedman(table: &[impl AsRef<[f64]>]) -> Result<Friedman, Error> {
    let methods = table.first().map_or(0, |row| row.as_ref().len());
    let (mut sums, mut spread) = (vec![0.0; methods], 0.0);
    for (row, values) in table.iter().map(AsRef::as_ref).enumerate() {
        check_length("methods in each row", methods, values.len())?;
        check_finite("result", values).map_err(|error| error.in_row(row))?;
        let ranks = MidRanks::new(values.iter().copied().map(Rounded::new).zip(0..methods));
        ranks.doubled.iter().for_each(|&(rank, method)| sums[method] += rank as f64 / 2.0);
        spread += ranks.spread();
    }
    check_enough("subjects", 2, table.len())?;
    check_enough("methods", 2, methods)?;
    if spread == 0.0 {
        return Err(Undefined::NoVariance.into());
    }
    let (subjects, df) = (table.len() as f64, methods - 1);
    let centre = subjects * (methods + 1) as f64 / 2.0;
    let chi_square =
        df as f64 * sums.iter().map(|sum| (sum - centre).powi(2)).sum::<f64>() / spread;
    let p = never_zero(chi_square_tail(chi_square, df as f64));
    Ok(Friedman { chi_square, df, p, mean_ranks: sums.iter().map(|sum| sum / subjects).collect() })
}
