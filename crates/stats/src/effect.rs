//! Effect sizes. Each rises as `a` grows past `b`.

use std::fmt;

use crate::Error;
use crate::error::check_samples;
use crate::mid_ranks::MidRanks;
use crate::rounded::{Moments, differences, in_units_of};

/// Cohen's d against the spread of the samples: (mean(a) − mean(b)) / s, where s² is the two
/// variances pooled by their degrees of freedom. Positive if `a` is greater.
///
/// # Errors
/// If a value is not finite; [`TooFew`](crate::Undefined::TooFew) under two values in a sample;
/// [`NoVariance`](crate::Undefined::NoVariance) if both are constant.
pub fn cohen_d_pooled(a: &[f64], b: &[f64]) -> Result<f64, Error> {
    check_samples(a, b, 2)?;
    let (a, b) = (Moments::of(a), Moments::of(b));
    let pooled = (a.squares + b.squares) / (a.count + b.count - 2.0);
    Ok(in_units_of(pooled.sqrt(), a.mean - b.mean)?)
}

/// Cohen's d for pairs, also called d_z: the mean of a − b over its standard deviation.
///
/// When subjects differ more than methods do, it is much larger than [`cohen_d_pooled`], so say
/// which one you report.
///
/// # Errors
/// As [`paired_t_test`](crate::paired_t_test).
pub fn cohen_d_paired(a: &[f64], b: &[f64]) -> Result<f64, Error> {
    let moments = Moments::new(differences(a, b, 2)?);
    Ok(in_units_of(moments.variance().sqrt(), moments.mean)?)
}

/// [`cohen_d_pooled`] without its bias in small samples: d · (1 − 3 / (4N − 9)), for N values in
/// all.
///
/// # Errors
/// As [`cohen_d_pooled`].
pub fn hedges_g(a: &[f64], b: &[f64]) -> Result<f64, Error> {
    Ok(cohen_d_pooled(a, b)? * (1.0 - 3.0 / (4.0 * (a.len() + b.len()) as f64 - 9.0)))
}

/// Vargha and Delaney's Â₁₂: the chance that a value of `a` exceeds one of `b`, with a tie counting
/// half. 0.5 means no effect.
///
/// # Errors
/// If a value is not finite; [`TooFew`](crate::Undefined::TooFew) if a sample is empty.
pub fn a12(a: &[f64], b: &[f64]) -> Result<f64, Error> {
    Ok(MidRanks::pooled(a, b)?.wins() / (a.len() as f64 * b.len() as f64))
}

/// The usual word for the size of a Cohen's d, with the bounds that the VRank paper uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Magnitude {
    /// |d| < 0.2.
    Negligible,
    /// 0.2 ≤ |d| < 0.5.
    Small,
    /// 0.5 ≤ |d| < 0.8.
    Medium,
    /// 0.8 ≤ |d|.
    Large,
}

impl Magnitude {
    /// The magnitude of `d`, whatever its sign.
    pub fn of(d: f64) -> Self {
        match d.abs() {
            0.8.. => Self::Large,
            0.5.. => Self::Medium,
            0.2.. => Self::Small,
            _ => Self::Negligible,
        }
    }
}

impl fmt::Display for Magnitude {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Negligible => "negligible",
            Self::Small => "small",
            Self::Medium => "medium",
            Self::Large => "large",
        })
    }
}
