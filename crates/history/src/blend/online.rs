//! A conditional logit model that learns a build at a time.
//!
//! It answers "which test is a failure picked at random from this build?" with
//! P(i) ∝ exp(w·xᵢ). APFD gives each failing build the same weight however many tests fail in it,
//! so this is the probability to order by. Each build's loss is replaced by a quadratic around the
//! weights of the day, and those quadratics are all that is kept.

use ndarray::{Array1, Array2, Axis};
use serde::{Deserialize, Serialize};

use super::terms::weigh;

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
    /// `caution` is the precision of the prior.
    pub(super) fn learn(
        &mut self,
        terms: &Array2<f64>,
        failed: &[bool],
        prior: &[f64],
        caution: f64,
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
        self.shift = solve(&self.curvature, caution, &self.pull);
    }

    /// Whether its parts have matching sizes, and at most `size` terms.
    pub(super) fn is_sound(&self, size: usize) -> bool {
        let rows = self.curvature.len();
        rows <= size
            && [self.pull.len(), self.shift.len()] == [rows; 2]
            && self.curvature.iter().zip(1..).all(|(row, length)| row.len() == length)
    }
}

/// The gradient of the log-likelihood, and the covariance of the terms under the model.
fn derivatives(
    terms: &Array2<f64>,
    failed: &[bool],
    weights: &[f64],
) -> (Array1<f64>, Array2<f64>) {
    let scores = Array1::from(weigh(terms, weights));
    let top = scores.fold(f64::NEG_INFINITY, |top, &score| top.max(score));
    let mut chances = scores.mapv(|score| (score - top).exp());
    chances /= chances.sum();

    let mut expected = Array1::zeros(terms.ncols());
    let mut observed = Array1::zeros(terms.ncols());
    let share = 1.0 / failed.iter().filter(|&&failed| failed).count() as f64;
    for ((row, &chance), &failed) in terms.rows().into_iter().zip(&chances).zip(failed) {
        expected.scaled_add(chance, &row);
        if failed {
            observed.scaled_add(share, &row);
        }
    }
    let spread = (terms - &expected) * chances.mapv(f64::sqrt).insert_axis(Axis(1));
    (observed - expected, spread.t().dot(&spread))
}

/// Solves (A + ridge·I) x = b by Cholesky's method, given the lower triangle of A.
fn solve(lower: &[Vec<f64>], ridge: f64, b: &[f64]) -> Vec<f64> {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let mut factor: Vec<Vec<f64>> = Vec::with_capacity(b.len());
    let mut x = Vec::with_capacity(b.len());
    for (i, given) in lower.iter().enumerate() {
        let mut row = Vec::with_capacity(i + 1);
        for (j, earlier) in factor.iter().enumerate() {
            row.push((given[j] - dot(&row, earlier)) / earlier[j]);
        }
        row.push((given[i] + ridge - dot(&row, &row)).sqrt());
        x.push((b[i] - dot(&row, &x)) / row[i]);
        factor.push(row);
    }
    for (i, row) in factor.iter().enumerate().rev() {
        x[i] /= row[i];
        for j in 0..i {
            x[j] -= row[j] * x[i];
        }
    }
    x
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
