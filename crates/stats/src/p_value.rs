//! Tail probabilities, each computed directly so that a tiny one keeps its digits.

use statrs::function::{beta::beta_reg, gamma::checked_gamma_ur};

use crate::Error;
use crate::error::check_each;

/// The p-values of a test of sample `a` against sample `b`.
///
/// None is ever 0: one too small for an `f64` is given as [`f64::MIN_POSITIVE`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PValues {
    /// For the alternative that the two differ: twice the smaller of the others, at most 1.
    pub two_sided: f64,
    /// For the alternative that `a` is greater.
    pub greater: f64,
    /// For the alternative that `a` is less.
    pub less: f64,
}

impl PValues {
    pub(crate) fn new(greater: f64, less: f64) -> Self {
        let two_sided = 2.0 * greater.min(less);
        let [two_sided, greater, less] = [two_sided, greater, less].map(never_zero);
        Self { two_sided, greater, less }
    }

    /// The same test with the samples exchanged.
    pub(crate) fn swapped(self) -> Self {
        Self { greater: self.less, less: self.greater, ..self }
    }
}

pub(crate) fn never_zero(p: f64) -> f64 {
    p.clamp(f64::MIN_POSITIVE, 1.0)
}

/// P(X > x) for a chi-square variable.
pub(crate) fn chi_square_tail(x: f64, df: f64) -> f64 {
    // The only argument that can be refused here is an x of 0.
    checked_gamma_ur(df / 2.0, x / 2.0).unwrap_or(1.0)
}

/// P(Z > z) for a standard normal variable.
pub(crate) fn normal_tail(z: f64) -> f64 {
    upper_tail(z, chi_square_tail(z * z, 1.0))
}

/// P(T > t) for Student's t.
pub(crate) fn t_tail(t: f64, df: f64) -> f64 {
    let square = t * t;
    // Near t = 0, df / (df + t²) rounds to 1 and forgets t.
    let both_tails = if square < 1.0 {
        1.0 - beta_reg(0.5, df / 2.0, square / (df + square))
    } else {
        beta_reg(df / 2.0, 0.5, df / (df + square))
    };
    upper_tail(t, both_tails)
}

/// P(X > x) for a symmetric variable, from P(|X| > |x|).
fn upper_tail(x: f64, both_tails: f64) -> f64 {
    if x > 0.0 { both_tails / 2.0 } else { 1.0 - both_tails / 2.0 }
}

/// The z that a standard normal |Z| stays below with the given confidence.
pub(crate) fn normal_critical(confidence: f64) -> f64 {
    std::f64::consts::SQRT_2 * statrs::function::erf::erf_inv(confidence)
}

/// The t that |T| stays below with the given confidence.
pub(crate) fn t_critical(confidence: f64, df: f64) -> f64 {
    // Bisection on a logarithmic scale always ends, and is as accurate as the tail at any df.
    let (mut low, mut high) = (1e-20_f64, 1e20_f64);
    for _ in 0..56 {
        let middle = (low * high).sqrt();
        if 2.0 * t_tail(middle, df) > 1.0 - confidence { low = middle } else { high = middle }
    }
    high
}

/// Holm's adjustment for m comparisons, in the order given: the i-th smallest p-value, from 0, is
/// multiplied by m − i, raised to the one before it if need be, and capped at 1.
///
/// Rejecting where the result is below α keeps the chance of any false rejection below α.
///
/// # Errors
/// If a p-value is outside 0 to 1.
pub fn holm(p_values: &[f64]) -> Result<Vec<f64>, Error> {
    check_each("p-value", p_values, "from 0 to 1", |p| (0.0..=1.0).contains(&p))?;
    let mut rising: Vec<(f64, usize)> = p_values.iter().copied().zip(0..).collect();
    rising.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut adjusted = vec![0.0; p_values.len()];
    let mut highest = 0.0_f64;
    for (smaller, (p, row)) in rising.into_iter().enumerate() {
        highest = highest.max(p * (p_values.len() - smaller) as f64);
        adjusted[row] = highest.min(1.0);
    }
    Ok(adjusted)
}
