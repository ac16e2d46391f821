//! The conditional logit model (McFadden, *Conditional Logit Analysis of Qualitative Choice
//! Behavior*, 1974).
//!
//! It answers "which test is a failure picked at random from this build?" with
//! P(i) ∝ exp(w·xᵢ). APFD gives each failing build the same weight however many tests fail in it,
//! so this is the probability to order by.

use ndarray::{Array1, Array2, ArrayView2, Axis};

use super::terms::weigh;
use crate::average::softmax;

/// Each test's probability under the model.
pub(super) fn chances(terms: &Array2<f64>, weights: &[f64]) -> Array1<f64> {
    softmax(&weigh(terms, weights)).into()
}

/// The gradient of the log-likelihood, and the covariance of the terms under the model.
pub(super) fn derivatives(
    terms: ArrayView2<'_, f64>,
    failed: &[bool],
    chances: &Array1<f64>,
) -> (Array1<f64>, Array2<f64>) {
    let mut expected = Array1::zeros(terms.ncols());
    let mut observed = Array1::zeros(terms.ncols());
    let share = 1.0 / failed.iter().filter(|&&failed| failed).count() as f64;
    for ((row, &chance), &failed) in terms.rows().into_iter().zip(chances).zip(failed) {
        expected.scaled_add(chance, &row);
        if failed {
            observed.scaled_add(share, &row);
        }
    }
    let spread = (&terms - &expected) * chances.mapv(f64::sqrt).insert_axis(Axis(1));
    (observed - expected, spread.t().dot(&spread))
}
