//! A conditional logit model that learns a build at a time, and keeps no build.
//!
//! The weights are the prior ones plus a shift d. Each build's loss is replaced by its quadratic
//! approximation at the current shift d₀, with gradient g and curvature H. A sum of quadratics is a
//! quadratic, so only two sums are kept, and older builds fade by a factor γ:
//!
//! ```text
//! A ← γA + H
//! b ← γb + H·d₀ − g
//! d = (A + precision · I)⁻¹ b
//! ```
//!
//! H is not the Hessian itself, but the mean of the Hessian and g·gᵀ. The terms are taken in blocks
//! of 128, and the curvature between two blocks is left out.
//!
//! That d minimises the faded sum plus a normal prior. It is the scheme of "follow the approximate
//! leader" (Hazan, Agarwal and Kale, *Logarithmic Regret Algorithms for Online Convex
//! Optimization*, 2007).

use faultrank_numeric::{Derivatives, solve_vector};
use ndarray::{Array2, Axis, aview1};
use serde::{Deserialize, Serialize};

use super::logit::{derivatives, probabilities};

/// γ: what remains of the evidence after each failing build.
const DECAY: f64 = 0.98;

/// The most terms whose weights are solved for together. Solving takes time in proportion to the
/// cube of their number, so a user's hundreds of columns go in several blocks.
const BLOCK: usize = 128;

/// The evidence so far, and the change to the prior weights that it calls for.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct OnlineLogit {
    blocks: Vec<Block>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Block {
    /// A, as the rows of its lower triangle, so that a new term just appends one.
    curvature: Vec<Vec<f64>>,
    /// b: the direction in which the summed loss falls, at the prior weights.
    descent: Vec<f64>,
    /// d: the weights less the prior ones.
    shift: Vec<f64>,
}

impl OnlineLogit {
    pub(super) fn weights(&self, prior: &[f64]) -> Vec<f64> {
        let mut weights = prior.to_vec();
        for (weights, block) in weights.chunks_mut(BLOCK).zip(&self.blocks) {
            for (weight, shift) in weights.iter_mut().zip(&block.shift) {
                *weight += shift;
            }
        }
        weights
    }

    /// Learns from a build with at least one failure. `terms` is column-major with a row for each
    /// test, and `precision` is that of the prior.
    pub(super) fn learn(
        &mut self,
        terms: &Array2<f64>,
        failed: &[bool],
        prior: &[f64],
        precision: f64,
    ) {
        let probabilities = probabilities(terms, &self.weights(prior));
        self.blocks.resize_with(prior.len().div_ceil(BLOCK), Block::default);
        for (block, terms) in self.blocks.iter_mut().zip(terms.axis_chunks_iter(Axis(1), BLOCK)) {
            block.grow_to(terms.ncols());
            block.add(&derivatives(terms, failed, &probabilities));
            block.solve(precision);
        }
    }

    /// Whether its parts have matching sizes, and at most `size` terms.
    pub(super) fn is_valid(&self, size: usize) -> bool {
        self.blocks.iter().enumerate().all(|(number, block)| {
            let rows = block.curvature.len();
            rows <= size.saturating_sub(number * BLOCK).min(BLOCK)
                && [block.descent.len(), block.shift.len()] == [rows; 2]
                && block.curvature.iter().zip(1..).all(|(row, length)| row.len() == length)
        })
    }
}

impl Block {
    /// Makes room for the terms of columns that a user has added.
    fn grow_to(&mut self, size: usize) {
        self.curvature.extend((self.curvature.len()..size).map(|row| vec![0.0; row + 1]));
        self.descent.resize(size, 0.0);
        self.shift.resize(size, 0.0);
    }

    /// Fades A and b, and adds a build to them.
    fn add(&mut self, Derivatives { gradient, hessian, .. }: &Derivatives) {
        // The Hessian vanishes when the model is sure and wrong. Averaging it with the squared
        // gradient, which has the same expectation, keeps such a step short.
        let curvature =
            |i: usize, j: usize| 0.5 * (hessian[(i.max(j), i.min(j))] + gradient[i] * gradient[j]);
        let size = self.shift.len();
        for i in 0..size {
            let at_shift: f64 = (0..size).map(|j| curvature(i, j) * self.shift[j]).sum();
            self.descent[i] = DECAY * self.descent[i] + at_shift - gradient[i];
            for (j, sum) in self.curvature[i].iter_mut().enumerate() {
                *sum = DECAY * *sum + curvature(i, j);
            }
        }
    }

    /// Finds d.
    fn solve(&mut self, precision: f64) {
        let mut matrix = Array2::from_diag_elem(self.shift.len(), precision);
        for (i, row) in self.curvature.iter().enumerate() {
            for (j, sum) in row.iter().enumerate() {
                matrix[(i, j)] += sum;
            }
        }
        self.shift = solve_vector(matrix, aview1(&self.descent)).to_vec();
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{ShapeBuilder, array};

    use super::*;

    #[test]
    fn a_term_in_a_later_block_is_learned() {
        let mut terms = Array2::zeros((2, 2 * BLOCK + 1).f());
        terms[(0, 2 * BLOCK)] = 1.0;
        let (mut model, prior) = (OnlineLogit::default(), vec![0.0; terms.ncols()]);
        model.learn(&terms, &[true, false], &prior, 0.75);
        // One Newton step: a gradient of ½, over a curvature of ¼ and the precision.
        let weights = model.weights(&prior);
        assert_eq!(weights[2 * BLOCK - 1], 0.0);
        assert!((weights[2 * BLOCK] - 0.5).abs() < 1e-12);
    }

    #[test]
    fn finds_the_log_odds_from_a_wrong_prior() {
        let (terms, prior) = (array![[1.0], [0.0]], [-2.0]);
        let mut model = OnlineLogit::default();
        let weights = (0..1000).map(|build| {
            model.learn(&terms, &[build % 4 != 0, build % 4 == 0], &prior, 0.01);
            model.weights(&prior)[0]
        });
        // It swings a little with each build, so this is the mean over the last cycle.
        let settled = weights.collect::<Vec<_>>()[996..].iter().sum::<f64>() / 4.0;
        assert!((settled - 3f64.ln()).abs() < 0.02, "{settled}");
    }
}
