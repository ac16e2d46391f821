//! A conditional logit model that learns a build at a time.
//!
//! Each build's loss is replaced by a quadratic around the weights of the day, and those quadratics
//! are all that is kept.

use faultrank_numeric::solve_vector;
use ndarray::{Array1, Array2, ArrayView2, Axis, aview1, s};
use serde::{Deserialize, Serialize};

use super::logit::{chances, derivatives};

/// What remains of the evidence after each failing build.
const RETENTION: f64 = 0.98;

/// The most terms whose weights are solved for together. Solving takes time in proportion to the
/// cube of their number, so a user's hundreds of columns go in several blocks.
const BLOCK: usize = 128;

/// The evidence so far, and the change to the prior weights that it calls for.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Online {
    blocks: Vec<Block>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Block {
    /// The rows of the Hessian's lower triangle, so that a new term just appends one.
    hessian: Vec<Vec<f64>>,
    /// The gradient at the prior weights.
    gradient: Vec<f64>,
    /// The weights less the prior ones.
    shift: Vec<f64>,
}

impl Online {
    pub(super) fn weights(&self, prior: &[f64]) -> Vec<f64> {
        let mut weights = prior.to_vec();
        for (weights, block) in weights.chunks_mut(BLOCK).zip(&self.blocks) {
            weights.iter_mut().zip(&block.shift).for_each(|(weight, shift)| *weight += shift);
        }
        weights
    }

    /// Learns from a build with at least one failure. `terms` has a row for each test, and
    /// `precision` is that of the prior.
    pub(super) fn learn(
        &mut self,
        terms: &Array2<f64>,
        failed: &[bool],
        prior: &[f64],
        precision: f64,
    ) {
        let chances = chances(terms, &self.weights(prior));
        self.blocks.resize_with(prior.len().div_ceil(BLOCK), Block::default);
        for (block, terms) in self.blocks.iter_mut().zip(terms.axis_chunks_iter(Axis(1), BLOCK)) {
            block.learn(terms, failed, &chances, precision);
        }
    }

    /// Whether its parts have matching sizes, and at most `size` terms.
    pub(super) fn is_sound(&self, size: usize) -> bool {
        self.blocks.iter().enumerate().all(|(number, block)| {
            let rows = block.hessian.len();
            rows <= size.saturating_sub(number * BLOCK).min(BLOCK)
                && [block.gradient.len(), block.shift.len()] == [rows; 2]
                && block.hessian.iter().zip(1..).all(|(row, length)| row.len() == length)
        })
    }
}

impl Block {
    fn learn(
        &mut self,
        terms: ArrayView2<'_, f64>,
        failed: &[bool],
        chances: &Array1<f64>,
        precision: f64,
    ) {
        let size = terms.ncols();
        self.hessian.extend((self.hessian.len()..size).map(|row| vec![0.0; row + 1]));
        self.gradient.resize(size, 0.0);
        self.shift.resize(size, 0.0);

        let (gradient, covariance) = derivatives(terms, failed, chances);
        // The covariance vanishes when the model is sure and wrong. Averaging it with the squared
        // gradient, which has the same expectation, keeps such a step short.
        let hessian = |i: usize, j: usize| 0.5 * (covariance[(i, j)] + gradient[i] * gradient[j]);
        for i in 0..size {
            let at_shift: f64 = (0..size).map(|j| hessian(i, j) * self.shift[j]).sum();
            self.gradient[i] = RETENTION * self.gradient[i] + at_shift + gradient[i];
            for (j, cell) in self.hessian[i].iter_mut().enumerate() {
                *cell = RETENTION * *cell + hessian(i, j);
            }
        }
        let mut posterior = Array2::from_diag_elem(size, precision);
        for (i, row) in self.hessian.iter().enumerate() {
            posterior.slice_mut(s![i, ..=i]).scaled_add(1.0, &aview1(row));
        }
        self.shift = solve_vector(posterior, aview1(&self.gradient)).to_vec();
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn a_term_in_a_later_block_is_learned() {
        let mut terms = Array2::zeros((2, 2 * BLOCK + 1));
        terms[(0, 2 * BLOCK)] = 1.0;
        let (mut model, prior) = (Online::default(), vec![0.0; terms.ncols()]);
        model.learn(&terms, &[true, false], &prior, 0.75);
        // One Newton step: a gradient of ½, over a curvature of ¼ and the precision.
        assert_eq!(model.weights(&prior)[2 * BLOCK - 1..], [0.0, 0.5]);
    }

    #[test]
    fn finds_the_log_odds_from_a_wrong_prior() {
        let (terms, prior) = (array![[1.0], [0.0]], [-2.0]);
        let mut model = Online::default();
        let weights = (0..1000).map(|build| {
            model.learn(&terms, &[build % 4 != 0, build % 4 == 0], &prior, 0.01);
            model.weights(&prior)[0]
        });
        // It swings a little with each build, so this is the mean over the last cycle.
        let settled = weights.collect::<Vec<_>>()[996..].iter().sum::<f64>() / 4.0;
        assert!((settled - 3f64.ln()).abs() < 0.02, "{settled}");
    }
}
