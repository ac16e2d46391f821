//! Conditional logistic regression (McFadden, 1974), which both weighting stages use.
//!
//! Each row chooses one of its alternatives: P(k) ∝ exp(w · xₖ), where xₖ holds the features of
//! alternative k. Unlike the logistic ranker, it takes more than two alternatives and gives each
//! weight a Gaussian prior of its own.

use faultrank_numeric::{Derivatives, Newton};
use ndarray::{Array1, Array3, ArrayView2, ArrayView3, Axis};
use rayon::prelude::*;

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
    /// By row, alternative and feature.
    features: Array3<f64>,
    chosen: Vec<usize>,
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
        let rows = (4096 / self.features.len_of(Axis(1))).max(1);
        let chunks = self.features.axis_chunks_iter(Axis(0), rows).into_par_iter();
        let parts: Vec<Derivatives> = chunks
            .zip(self.chosen.par_chunks(rows))
            .map(|(features, chosen)| derivatives_of_rows(features, chosen, weights))
            .collect();
        let centres = priors.iter().map(|prior| prior.centre).collect();
        let precisions = priors.iter().map(|prior| prior.precision).collect();
        let mut sum = Derivatives::of_prior(weights, &centres, &precisions);
        // Summed in order, so that the number of threads changes nothing.
        for part in &parts {
            sum.add_scaled(1.0, part);
        }
        sum
    }
}

/// The negative log-likelihood of some rows.
fn derivatives_of_rows(
    features: ArrayView3<'_, f64>,
    chosen: &[usize],
    weights: &Array1<f64>,
) -> Derivatives {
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
    Derivatives { loss, gradient, hessian: weighted.t().dot(&flat) - expected.t().dot(&expected) }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, array};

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
