//! A conditional logit model that learns a build at a time.
//!
//! Each build's loss is replaced by a quadratic around the weights of the day, and those quadratics
//! are all that is kept.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::logit::{derivatives, solve};

/// What remains of the evidence after each failing build.
const RETENTION: f64 = 0.98;

/// The evidence so far, and the change to the prior weights that it calls for.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Online {
    /// The rows of the lower triangle, so that a new term just appends one.
    curvature: Vec<Vec<f64>>,
    pull: Vec<f64>,
    shift: Vec<f64>,
}

impl Online {
    pub(super) fn weights(&self, prior: &[f64]) -> Vec<f64> {
        let shifts = self.shift.iter().chain(std::iter::repeat(&0.0));
        prior.iter().zip(shifts).map(|(prior, shift)| prior + shift).collect()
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
        let size = prior.len();
        self.curvature.extend((self.curvature.len()..size).map(|row| vec![0.0; row + 1]));
        self.pull.resize(size, 0.0);
        self.shift.resize(size, 0.0);

        let (gradient, covariance) = derivatives(terms, failed, &self.weights(prior));
        // The covariance vanishes when the model is sure and wrong. Averaging it with the squared
        // gradient, which has the same expectation, keeps such a step short.
        let hessian = |i: usize, j: usize| 0.5 * (covariance[(i, j)] + gradient[i] * gradient[j]);
        for i in 0..size {
            let at_shift: f64 = (0..size).map(|j| hessian(i, j) * self.shift[j]).sum();
            self.pull[i] = RETENTION * self.pull[i] + at_shift + gradient[i];
            for (j, cell) in self.curvature[i].iter_mut().enumerate() {
                *cell = RETENTION * *cell + hessian(i, j);
            }
        }
        self.shift = solve(&self.curvature, precision, &self.pull);
    }

    /// Whether its parts have matching sizes, and at most `size` terms.
    pub(super) fn is_sound(&self, size: usize) -> bool {
        let rows = self.curvature.len();
        rows <= size
            && [self.pull.len(), self.shift.len()] == [rows; 2]
            && self.curvature.iter().zip(1..).all(|(row, length)| row.len() == length)
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn solves_a_known_system() {
        // [[4, 2, 1], [2, 5, 3], [1, 3, 6]] · [1, −2, 3] = [3, 1, 13]
        let lower = [vec![3.0], vec![2.0, 4.0], vec![1.0, 3.0, 5.0]];
        let x = solve(&lower, 1.0, &[3.0, 1.0, 13.0]);
        assert!(
            x.iter().zip([1.0, -2.0, 3.0]).all(|(x, exact)| (x - exact).abs() < 1e-12),
            "{x:?}"
        );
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
