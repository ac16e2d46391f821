//! The objective for targets y of 0 and 1. With p the sigmoid of the score, the loss is
//! −y ln p − (1 − y) ln(1 − p), its gradient p − y, and its Hessian p (1 − p).

use faultrank_core::{Error, Examples};
use faultrank_numeric::exp;
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::loss::Loss;
use super::sums::{CHUNK, Derivatives};

pub(super) struct LogLoss {
    /// Each row's weight, negated if its target is 1: the sign of its gradient.
    signed_weights: Vec<f32>,
}

impl LogLoss {
    pub(super) fn new(examples: &Examples<'_>) -> Result<Self, Error> {
        let targets = examples.targets();
        Error::check_values("target", targets, "0 or 1", |target| target == 0.0 || target == 1.0)?;
        let signed = |(row, target)| (examples.weight(row) * (1.0 - 2.0 * target)) as f32;
        Ok(Self { signed_weights: targets.iter().enumerate().map(signed).collect() })
    }

    fn weight_where(&self, wanted: impl Fn(f32) -> bool) -> f64 {
        let weights = self.signed_weights.iter().filter(|&&weight| wanted(weight));
        weights.map(|&weight| f64::from(weight.abs())).sum::<f64>().max(1e-100)
    }
}

impl Loss for LogLoss {
    fn best_constant(&self) -> f64 {
        (self.weight_where(|weight| weight < 0.0) / self.weight_where(|weight| weight > 0.0)).ln()
    }

    fn differentiate(&mut self, scores: &[f64], derivatives: &mut [Derivatives]) {
        let level = Level::new();
        let chunks = (
            derivatives.par_chunks_mut(CHUNK),
            scores.par_chunks(CHUNK),
            self.signed_weights.par_chunks(CHUNK),
        );
        chunks.into_par_iter().for_each(|(derivatives, scores, weights)| {
            dispatch!(level, _ => differentiate(scores, weights, derivatives));
        });
    }

    fn value(&self, scores: &[f64]) -> Result<f64, Error> {
        let losses = self.signed_weights.iter().zip(scores).map(|(&weight, score)| {
            let against = f64::from(weight.signum()) * score;
            f64::from(weight.abs()) * (against.max(0.0) + (-against.abs()).exp().ln_1p())
        });
        Ok(losses.sum())
    }
}

#[inline(always)]
fn differentiate(scores: &[f64], signed_weights: &[f32], derivatives: &mut [Derivatives]) {
    for ((derivatives, &score), &weight) in derivatives.iter_mut().zip(scores).zip(signed_weights) {
        // Working from the odds of the right class keeps a well-fitted row's precision.
        let odds = exp(-1_f32.copysign(weight) * score as f32);
        let wrong = 1.0 / (1.0 + odds);
        *derivatives = Derivatives {
            gradient: weight * wrong,
            hessian: weight.abs() * wrong * (odds * wrong),
        };
    }
}
