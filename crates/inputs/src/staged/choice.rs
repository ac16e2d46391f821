//! Conditional logistic regression, which both weighting stages use.
//!
//! Each row chooses one of its alternatives, with probability in proportion to exp(weights · the
//! alternative's traits). Unlike the logistic ranker, it takes more than two alternatives and
//! shrinks each weight by its own amount towards its own prior.

use faultrank_core::algebra::solve;
use ndarray::{Array1, Array2, Array3, ArrayView2, Axis};
use rayon::prelude::*;

/// What is believed of a weight before seeing data.
#[derive(Clone, Copy, Debug)]
pub(super) struct Prior {
    pub(super) centre: f64,
    /// One over the variance.
    pub(super) precision: f64,
    /// Whether a negative weight makes sense. If not, it is taken for noise and set to 0.
    pub(super) may_be_negative: bool,
}

impl Prior {
    pub(super) const fn either_sign(precision: f64) -> Self {
        Self { centre: 0.0, precision, may_be_negative: true }
    }

    pub(super) const fn positive(precision: f64) -> Self {
        Self { centre: 0.0, precision, may_be_negative: false }
    }

    /// A precision that holds a weight at its centre.
    pub(super) const FIXED: f64 = 1e15;
}

pub(super) struct Choices {
    /// By row, alternative and trait.
    traits: Array3<f64>,
    chosen: Vec<usize>,
}

/// The negative log-likelihood and its derivatives.
struct Slope {
    loss: f64,
    gradient: Array1<f64>,
    hessian: Array2<f64>,
}

impl Choices {
    pub(super) fn new(traits: Array3<f64>, chosen: Vec<usize>) -> Self {
        Self { traits, chosen }
    }

    /// Ordinary logistic regression: a choice between a row's traits and none.
    pub(super) fn binary(
        traits: ArrayView2<'_, f64>,
        outcomes: impl Iterator<Item = bool>,
    ) -> Self {
        let mut both = Array3::zeros((traits.nrows(), 2, traits.ncols()));
        both.index_axis_mut(Axis(1), 1).assign(&traits);
        Self::new(both, outcomes.map(usize::from).collect())
    }

    /// The likeliest weights.
    pub(super) fn fit(&self, priors: &[Prior]) -> Array1<f64> {
        let mut priors = priors.to_vec();
        let mut weights = Array1::zeros(priors.len());
        loop {
            weights = self.descend(weights, &priors);
            let mut wrong_way = false;
            for (prior, weight) in priors.iter_mut().zip(&mut weights) {
                if prior.precision == Prior::FIXED {
                    *weight = prior.centre;
                } else if *weight < 0.0 && !prior.may_be_negative {
                    (*prior, *weight, wrong_way) = (Prior::positive(Prior::FIXED), 0.0, true);
                }
            }
            if !wrong_way {
                return weights;
            }
        }
    }

    /// Newton's method, halving any step that does not help.
    fn descend(&self, mut weights: Array1<f64>, priors: &[Prior]) -> Array1<f64> {
        const MOST_TRIES: usize = 80;
        let newton = |slope: Slope| {
            solve(slope.hessian, slope.gradient.view().insert_axis(Axis(1))).remove_axis(Axis(1))
        };
        let slope = self.slope(&weights, priors);
        let (mut loss, mut step) = (slope.loss, newton(slope));
        for _ in 0..MOST_TRIES {
            let next = &weights - &step;
            let slope = self.slope(&next, priors);
            if (slope.loss - loss).abs() < 0.01 {
                return next;
            } else if slope.loss < loss {
                (weights, loss, step) = (next, slope.loss, newton(slope));
            } else {
                step /= 2.0;
            }
        }
        weights
    }

    fn slope(&self, weights: &Array1<f64>, priors: &[Prior]) -> Slope {
        let rows = (4096 / self.traits.len_of(Axis(1))).max(1);
        let chunks = self
            .traits
            .axis_chunks_iter(Axis(0), rows)
            .into_par_iter()
            .zip(self.chosen.par_chunks(rows));
        let parts: Vec<Slope> =
            chunks.map(|(traits, chosen)| Slope::of(traits, chosen, weights)).collect();
        let precision: Array1<f64> = priors.iter().map(|prior| prior.precision).collect();
        let offset = weights - priors.iter().map(|prior| prior.centre).collect::<Array1<f64>>();
        let gradient = &precision * &offset;
        let prior = Slope {
            loss: gradient.dot(&offset) / 2.0,
            gradient,
            hessian: Array2::from_diag(&precision),
        };
        parts.into_iter().fold(prior, |sum, part| Slope {
            loss: sum.loss + part.loss,
            gradient: sum.gradient + part.gradient,
            hessian: sum.hessian + part.hessian,
        })
    }
}

impl Slope {
    fn of(traits: ndarray::ArrayView3<'_, f64>, chosen: &[usize], weights: &Array1<f64>) -> Self {
        let (rows, alternatives, width) = traits.dim();
        let flat = traits.to_shape((rows * alternatives, width)).expect("the sizes agree");
        let mut chances =
            flat.dot(weights).into_shape_with_order((rows, alternatives)).expect("the sizes agree");
        let mut loss = 0.0;
        for (mut chances, &chosen) in chances.rows_mut().into_iter().zip(chosen) {
            let highest = chances.fold(f64::MIN, |highest, &utility| highest.max(utility));
            loss += highest - chances[chosen];
            chances.mapv_inplace(|utility| (utility - highest).exp());
            let total = chances.sum();
            loss += total.ln();
            chances /= total;
        }
        // The Hessian is the covariance of the traits under those chances.
        let weighted = &traits * &chances.insert_axis(Axis(2));
        let expected = weighted.sum_axis(Axis(1));
        let mut gradient = expected.sum_axis(Axis(0));
        for (traits, &chosen) in traits.outer_iter().zip(chosen) {
            gradient -= &traits.row(chosen);
        }
        let weighted = weighted.to_shape(flat.dim()).expect("the sizes agree");
        Self { loss, gradient, hessian: weighted.t().dot(&flat) - expected.t().dot(&expected) }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn weights_are_the_log_odds_ratios_of_a_two_by_two_table() {
        // With the trait, 30 of 40 rows choose 1. Without it, 10 of 50 do.
        let traits =
            Array2::from_shape_fn((90, 2), |(row, column)| f64::from(column == 0 || row < 40));
        let choices = Choices::binary(traits.view(), (0..90).map(|row| !(30..80).contains(&row)));
        let error =
            choices.fit(&[Prior::either_sign(1e-9); 2]) - array![0.25_f64.ln(), 12_f64.ln()];
        assert!(error.iter().all(|error| error.abs() < 1e-3), "{error}");
        assert_eq!(choices.fit(&[Prior::positive(1e-9); 2])[0], 0.0);
    }
}
