//! Conditional logistic regression (McFadden, 1974), which both weighting stages use.
//!
//! Each row chooses one of its alternatives: P(k) ∝ exp(w · xₖ), where xₖ holds the features of
//! alternative k. Unlike the logistic ranker, it takes more than two alternatives and gives each
//! weight a Gaussian prior of its own.

use std::ops::Range;

use faultrank_numeric::{Derivatives, Newton};
use ndarray::{Array1, Array2, Array3};

use crate::matrices::{self, add_scaled, dot, softmax};
use crate::parallel;

/// A hundredth of a nat is far below what the data can tell apart.
const NEWTON: Newton = Newton { max_steps: 80, loss_tolerance: 0.01, gradient_tolerance: 0.0 };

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
    /// By row, alternative and feature, in standard layout.
    features: Array3<f64>,
    chosen: Vec<usize>,
}

impl ConditionalLogit {
    pub(crate) fn new(features: Array3<f64>, chosen: Vec<usize>) -> Self {
        Self { features, chosen }
    }

    /// Ordinary logistic regression: a choice between a row's features and zeros.
    pub(crate) fn binary(features: &Array2<f64>, outcomes: &[bool]) -> Self {
        let (rows, width) = features.dim();
        let mut both = Vec::with_capacity(2 * features.len());
        for row in 0..rows {
            both.resize(both.len() + width, 0.0);
            both.extend_from_slice(matrices::row(features, row));
        }
        let both = Array3::from_shape_vec((rows, 2, width), both).expect("the sizes agree");
        Self::new(both, outcomes.iter().copied().map(usize::from).collect())
    }

    /// The weights of highest posterior density.
    pub(crate) fn fit(&self, priors: &[Prior]) -> Array1<f64> {
        let mut priors = priors.to_vec();
        let mut weights = Array1::zeros(priors.len());
        loop {
            weights = NEWTON.minimise(weights, &|weights| self.derivatives(weights, &priors));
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

    fn derivatives(&self, weights: &Array1<f64>, priors: &[Prior]) -> Derivatives {
        const ALTERNATIVES_PER_TASK: usize = 4096;
        let (rows, alternatives, _) = self.features.dim();
        let rows_per_task = (ALTERNATIVES_PER_TASK / alternatives).max(1);
        let weight_values = weights.to_vec();
        let parts = parallel::map_chunks(rows, rows_per_task, &|rows| {
            self.derivatives_of_rows(rows, &weight_values)
        });
        let centres = priors.iter().map(|prior| prior.centre).collect();
        let precisions = priors.iter().map(|prior| prior.precision).collect();
        let mut sum = Derivatives::of_prior(weights, &centres, &precisions);
        // Summed in order, so that the number of threads changes nothing.
        for part in &parts {
            sum.add_scaled(1.0, part);
        }
        sum
    }

    /// The negative log-likelihood of some rows. With x̄ = Σpₖxₖ, a row adds x̄ − x(chosen) to the
    /// gradient, and the covariance Σpₖ(xₖ − x̄)(xₖ − x̄)ᵀ to the Hessian.
    fn derivatives_of_rows(&self, rows: Range<usize>, weights: &[f64]) -> Derivatives {
        let (_, alternatives, width) = self.features.dim();
        let all_features = self.features.as_slice().unwrap_or_default();
        let mut loss = 0.0;
        let mut gradient = vec![0.0; width];
        // √pₖ(xₖ − x̄) for each row and alternative.
        let mut deviations = Vec::with_capacity(rows.len() * alternatives * width);
        let mut probabilities = vec![0.0; alternatives];
        let mut mean = vec![0.0; width];
        for row in rows.clone() {
            let features = &all_features[row * alternatives * width..][..alternatives * width];
            let chosen = &features[self.chosen[row] * width..][..width];
            for (utility, features) in probabilities.iter_mut().zip(features.chunks(width)) {
                *utility = dot(features, weights);
            }
            loss += softmax(&mut probabilities) - dot(chosen, weights);

            mean.fill(0.0);
            for (features, &probability) in features.chunks(width).zip(&probabilities) {
                add_scaled(&mut mean, probability, features);
            }
            add_scaled(&mut gradient, 1.0, &mean);
            add_scaled(&mut gradient, -1.0, chosen);
            for (features, probability) in features.chunks(width).zip(&probabilities) {
                let root = probability.sqrt();
                deviations
                    .extend(features.iter().zip(&mean).map(|(own, mean)| root * (own - mean)));
            }
        }
        let deviations = matrices::from_values(rows.len() * alternatives, width, deviations);
        let hessian = matrices::product(deviations.t(), deviations.view());
        Derivatives { loss, gradient: gradient.into(), hessian }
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
        let regression = ConditionalLogit::binary(&features, &outcomes);
        let error =
            regression.fit(&[Prior::either_sign(1e-9); 2]) - array![0.25_f64.ln(), 12_f64.ln()];
        assert!(error.iter().all(|error| error.abs() < 1e-3), "{error}");
        assert_eq!(regression.fit(&[Prior::positive(1e-9); 2])[0], 0.0);
    }
}
