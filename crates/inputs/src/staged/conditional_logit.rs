//! Conditional logistic regression (McFadden, 1974), which both weighting stages use.
//!
//! Each row chooses one of its alternatives: P(k) ∝ exp(w · xₖ), where xₖ holds the features of
//! alternative k. Unlike the logistic ranker, it takes more than two alternatives and gives each
//! weight a Gaussian prior of its own.

use faultrank_core::algebra::solve;
use ndarray::{Array1, Array2, Array3, ArrayView2, ArrayView3, Axis};
use rayon::prelude::*;

/// What is believed of a weight before seeing data.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Prior {
    pub(crate) centre: f64,
    /// One over the variance.
    pub(crate) precision: f64,
    /// Whether a negative weight makes sense. If not, it is taken for noise and set to 0.
    pub(crate) may_be_negative: bool,
}

impl Prior {
    /// A precision that holds a weight at its centre.
    pub(crate) const FIXED: f64 = 1e15;

    pub(crate) const fn either_sign(precision: f64) -> Self {
        Self { centre: 0.0, precision, may_be_negative: true }
    }

    pub(crate) const fn positive(precision: f64) -> Self {
        Self { centre: 0.0, precision, may_be_negative: false }
    }
}

/// The data of one regression.
pub(crate) struct ConditionalLogit {
    /// By row, alternative and feature.
    features: Array3<f64>,
    chosen: Vec<usize>,
}

/// A negative log-likelihood with its first and second derivatives.
struct Derivatives {
    loss: f64,
    gradient: Array1<f64>,
    hessian: Array2<f64>,
}

impl ConditionalLogit {
    pub(crate) fn new(features: Array3<f64>, chosen: Vec<usize>) -> Self {
        Self { features, chosen }
    }

    /// Ordinary logistic regression: a choice between a row's features and zeros.
    pub(crate) fn binary(features: ArrayView2<'_, f64>, outcomes: &[bool]) -> Self {
        let mut both = Array3::zeros((features.nrows(), 2, features.ncols()));
        both.index_axis_mut(Axis(1), 1).assign(&features);
        Self::new(both, outcomes.iter().copied().map(usize::from).collect())
    }

    /// The weights of highest posterior density.
    pub(crate) fn fit(&self, priors: &[Prior]) -> Array1<f64> {
        let mut priors = priors.to_vec();
        let mut weights = Array1::zeros(priors.len());
        loop {
            weights = self.minimise(weights, &priors);
            let mut must_refit = false;
            for (prior, weight) in priors.iter_mut().zip(&mut weights) {
                if prior.precision == Prior::FIXED {
                    *weight = prior.centre;
                } else if *weight < 0.0 && !prior.may_be_negative {
                    *prior = Prior::positive(Prior::FIXED);
                    *weight = 0.0;
                    must_refit = true;
                }
            }
            if !must_refit {
                return weights;
            }
        }
    }

    /// The negative logarithm of the posterior density at these weights, but for a constant.
    pub(crate) fn loss(&self, weights: &Array1<f64>, priors: &[Prior]) -> f64 {
        self.derivatives(weights, priors).loss
    }

    /// Newton's method, halving any step that does not help.
    fn minimise(&self, mut weights: Array1<f64>, priors: &[Prior]) -> Array1<f64> {
        const MOST_STEPS: usize = 80;
        const TOLERANCE: f64 = 0.01;
        let at_start = self.derivatives(&weights, priors);
        let mut loss = at_start.loss;
        let mut step = at_start.newton_step();
        for _ in 0..MOST_STEPS {
            let next = &weights - &step;
            let at_next = self.derivatives(&next, priors);
            if (at_next.loss - loss).abs() < TOLERANCE {
                return next;
            } else if at_next.loss < loss {
                weights = next;
                loss = at_next.loss;
                step = at_next.newton_step();
            } else {
                step /= 2.0;
            }
        }
        weights
    }

    fn derivatives(&self, weights: &Array1<f64>, priors: &[Prior]) -> Derivatives {
        let rows = (4096 / self.features.len_of(Axis(1))).max(1);
        let chunks = self.features.axis_chunks_iter(Axis(0), rows).into_par_iter();
        let parts: Vec<Derivatives> = chunks
            .zip(self.chosen.par_chunks(rows))
            .map(|(features, chosen)| Derivatives::of_rows(features, chosen, weights))
            .collect();
        // Summed in order, so that the number of threads changes nothing.
        let mut sum = Derivatives::of_priors(priors, weights);
        for part in parts {
            sum.loss += part.loss;
            sum.gradient += &part.gradient;
            sum.hessian += &part.hessian;
        }
        sum
    }
}

impl Derivatives {
    fn of_priors(priors: &[Prior], weights: &Array1<f64>) -> Self {
        let precisions: Array1<f64> = priors.iter().map(|prior| prior.precision).collect();
        let centres: Array1<f64> = priors.iter().map(|prior| prior.centre).collect();
        let offsets = weights - centres;
        let gradient = &precisions * &offsets;
        Self {
            loss: gradient.dot(&offsets) / 2.0,
            gradient,
            hessian: Array2::from_diag(&precisions),
        }
    }

    fn of_rows(features: ArrayView3<'_, f64>, chosen: &[usize], weights: &Array1<f64>) -> Self {
        let (rows, alternatives, width) = features.dim();
        let flat = features.to_shape((rows * alternatives, width)).expect("the sizes agree");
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
        // The Hessian is the covariance of the features under those chances.
        let weighted = &features * &chances.insert_axis(Axis(2));
        let expected = weighted.sum_axis(Axis(1));
        let mut gradient = expected.sum_axis(Axis(0));
        for (features, &chosen) in features.outer_iter().zip(chosen) {
            gradient -= &features.row(chosen);
        }
        let weighted = weighted.to_shape(flat.dim()).expect("the sizes agree");
        Self { loss, gradient, hessian: weighted.t().dot(&flat) - expected.t().dot(&expected) }
    }

    fn newton_step(self) -> Array1<f64> {
        solve(self.hessian, self.gradient.view().insert_axis(Axis(1))).remove_axis(Axis(1))
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn weights_are_the_log_odds_ratios_of_a_two_by_two_table() {
        // With the feature, 30 of 40 rows choose 1. Without it, 10 of 50 do.
        let features =
            Array2::from_shape_fn((90, 2), |(row, column)| f64::from(column == 0 || row < 40));
        let outcomes: Vec<bool> = (0..90).map(|row| !(30..80).contains(&row)).collect();
        let regression = ConditionalLogit::binary(features.view(), &outcomes);
        let error =
            regression.fit(&[Prior::either_sign(1e-9); 2]) - array![0.25_f64.ln(), 12_f64.ln()];
        assert!(error.iter().all(|error| error.abs() < 1e-3), "{error}");
        assert_eq!(regression.fit(&[Prior::positive(1e-9); 2])[0], 0.0);
    }
}
