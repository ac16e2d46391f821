//! The conditional logit model (McFadden, *Conditional Logit Analysis of Qualitative Choice
//! Behavior*, 1974).
//!
//! It answers "which test is a failure picked at random from this build?" with
//! P(i) ∝ exp(w · xᵢ). APFD gives each failing build the same weight however many tests fail in it,
//! so this is the probability to order by.
//!
//! A build's loss is the mean of −ln P(i) over its failures. The gradient is the mean of x under P
//! less its mean over the failures, and the Hessian is the covariance of x under P.

use faultrank_numeric::{Derivatives, add_gram};
use ndarray::{Array1, Array2, ArrayView2, Axis, ShapeBuilder};

use super::terms::weighted_sums;
use crate::average::softmax;

/// The covariance is summed over this many tests at a time, which stay in the cache.
const ROWS_IN_CHUNK: usize = 512;

/// Each test's probability under the model.
pub(super) fn probabilities(terms: &Array2<f64>, weights: &[f64]) -> Array1<f64> {
    softmax(&weighted_sums(terms, weights)).into()
}

/// The loss of a build with at least one failure, and its derivatives by these terms' weights.
pub(super) fn derivatives(
    terms: ArrayView2<'_, f64>,
    failed: &[bool],
    probabilities: &Array1<f64>,
) -> Derivatives {
    let expected: Array1<f64> =
        terms.columns().into_iter().map(|term| term.dot(probabilities)).collect();
    let failures: Vec<usize> = (0..failed.len()).filter(|&row| failed[row]).collect();
    let share = 1.0 / failures.len() as f64;
    let mut loss = 0.0;
    let mut gradient = expected.clone();
    for row in failures {
        loss -= share * probabilities[row].ln();
        gradient.scaled_add(-share, &terms.row(row));
    }
    Derivatives { loss, gradient, hessian: covariance(terms, &expected, probabilities) }
}

/// The lower triangle of Σ p (x − mean)(x − mean)ᵀ, over the tests.
fn covariance(
    terms: ArrayView2<'_, f64>,
    means: &Array1<f64>,
    probabilities: &Array1<f64>,
) -> Array2<f64> {
    let mut covariance = Array2::zeros((terms.ncols(), terms.ncols()));
    let roots: Vec<f64> = probabilities.iter().map(|p| p.sqrt()).collect();
    let mut scaled = Vec::with_capacity(ROWS_IN_CHUNK * terms.ncols());
    let chunks = terms.axis_chunks_iter(Axis(0), ROWS_IN_CHUNK).zip(roots.chunks(ROWS_IN_CHUNK));
    for (chunk, roots) in chunks {
        // Each row becomes √p · (x − mean), so that the sum is a matrix product.
        scaled.clear();
        for (term, mean) in chunk.columns().into_iter().zip(means) {
            let term = term.to_slice().expect("terms are column-major");
            scaled.extend(term.iter().zip(roots).map(|(value, root)| (value - mean) * root));
        }
        let scaled = ArrayView2::from_shape(chunk.dim().f(), &scaled).expect("the sizes agree");
        add_gram(1.0, scaled, covariance.view_mut());
    }
    covariance
}
