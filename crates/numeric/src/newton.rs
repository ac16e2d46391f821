//! Newton's method for a convex loss: w ← w − H⁻¹g, where g is the gradient and H the Hessian.
//!
//! Far from the minimum a full step can overshoot, so a step is halved until the loss falls
//! (backtracking: Boyd and Vandenberghe, *Convex Optimization*, 2004, section 9.5).

use std::convert::Infallible;

use ndarray::{Array1, Array2};

use crate::algebra::solve_vector;

/// A loss at some weights, with its first and second derivatives there.
#[derive(Clone, Debug)]
pub struct Derivatives {
    /// The value to minimise.
    pub loss: f64,
    /// Its derivative by each weight.
    pub gradient: Array1<f64>,
    /// Its second derivatives, or an estimate of them. Only the lower triangle is read.
    pub hessian: Array2<f64>,
}

impl Derivatives {
    /// Those of ½ Σ precision · (weight − centre)²: an independent normal prior on each weight.
    pub fn of_prior(
        weights: &Array1<f64>,
        centres: &Array1<f64>,
        precisions: &Array1<f64>,
    ) -> Self {
        let offsets = weights - centres;
        let gradient = precisions * &offsets;
        let loss = gradient.dot(&offsets) / 2.0;
        Self { loss, gradient, hessian: Array2::from_diag(precisions) }
    }

    /// Adds `factor` times another loss.
    pub fn add_scaled(&mut self, factor: f64, other: &Self) {
        self.loss += factor * other.loss;
        self.gradient.scaled_add(factor, &other.gradient);
        self.hessian.scaled_add(factor, &other.hessian);
    }

    fn newton_step(self) -> Array1<f64> {
        solve_vector(self.hessian, self.gradient.view())
    }
}

/// When Newton's method stops: at the first of these limits that it meets.
#[derive(Clone, Copy, Debug)]
pub struct Newton {
    /// The most steps to try, halved ones included.
    pub max_steps: usize,
    /// It has converged when a step changes the loss by less than this.
    pub loss_tolerance: f64,
    /// It has converged when the gradient is shorter than this.
    pub gradient_tolerance: f64,
}

impl Newton {
    /// The weights with the lowest loss, searching from `start`.
    pub fn minimise(
        self,
        start: Array1<f64>,
        derivatives_at: &dyn Fn(&Array1<f64>) -> Derivatives,
    ) -> Array1<f64> {
        let Ok(weights) =
            self.try_minimise::<Infallible>(start, &mut |weights| Ok(derivatives_at(weights)));
        weights
    }

    /// [`minimise`](Self::minimise), for a search that can be cancelled.
    ///
    /// # Errors
    /// The first that `derivatives_at` returns.
    pub fn try_minimise<E>(
        self,
        start: Array1<f64>,
        derivatives_at: &mut dyn FnMut(&Array1<f64>) -> Result<Derivatives, E>,
    ) -> Result<Array1<f64>, E> {
        let mut weights = start;
        let at_start = derivatives_at(&weights)?;
        let mut loss = at_start.loss;
        let mut step = at_start.newton_step();
        for _ in 0..self.max_steps {
            let next = &weights - &step;
            let at_next = derivatives_at(&next)?;
            if self.has_converged(loss, &at_next) {
                return Ok(next);
            }
            if at_next.loss < loss {
                weights = next;
                loss = at_next.loss;
                step = at_next.newton_step();
            } else {
                step /= 2.0;
            }
        }
        Ok(weights)
    }

    fn has_converged(self, previous_loss: f64, now: &Derivatives) -> bool {
        (now.loss - previous_loss).abs() < self.loss_tolerance
            || now.gradient.dot(&now.gradient).sqrt() < self.gradient_tolerance
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    const EXACT: Newton = Newton { max_steps: 80, loss_tolerance: 0.0, gradient_tolerance: 1e-7 };

    #[test]
    fn a_step_that_overshoots_is_halved() {
        // On √(1 + w²) a full step goes from w to −w³, and so diverges from 5.
        let hyperbola = |weights: &Array1<f64>| {
            let loss = weights[0].hypot(1.0);
            Derivatives { loss, gradient: weights / loss, hessian: array![[loss.powi(-3)]] }
        };
        assert!(EXACT.minimise(array![5.0], &hyperbola)[0].abs() < 1e-7);
    }

    #[test]
    fn two_priors_meet_at_their_weighted_mean() {
        let both = |weights: &Array1<f64>| {
            let mut sum = Derivatives::of_prior(weights, &array![0.0, 8.0], &array![1.0, 2.0]);
            let other = Derivatives::of_prior(weights, &array![4.0, 0.0], &array![1.5, 1.0]);
            sum.add_scaled(2.0, &other);
            sum
        };
        let error = EXACT.minimise(array![0.0, 0.0], &both) - array![3.0, 4.0];
        assert!(error.iter().all(|error| error.abs() < 1e-12), "{error}");
    }
}
