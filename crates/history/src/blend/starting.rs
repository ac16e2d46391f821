//! The weights that the default method starts from, and how they are fitted.
//!
//! They minimise the [conditional logit](super::logit) loss over many projects' failing builds,
//! plus a normal prior: Σ (a project's mean loss) + ½ · 5 · |w − reasoned weights|².

use std::fmt;

use faultrank_core::{Cancelled, Features, Progress};
use faultrank_numeric::{Derivatives, Newton};
use indexmap::IndexSet;
use ndarray::{Array1, Array2};
use serde::{Deserialize, Serialize};

use super::logit::{derivatives, probabilities};
use super::terms::{TERMS, Terms, select_rows};
use crate::outcome::Outcome;
use crate::parallel;

/// Weights chosen by reasoning alone, in the order of [`TERMS`]. A fit is drawn towards them, and
/// they settle what no history at hand shows, such as the weight of flakiness.
const REASONED: [f64; TERMS.len()] = [
    0.15, // expected_duration, Log { unit: 1.0 }
    1.0,  // listings, IsZero
    2.0,  // listings, Reciprocal
    0.0,  // listings, Log { unit: 1.0 }
    0.2,  // builds_since_run, Log { unit: 1.0 }
    1.0,  // last_failed, Plain
    1.0,  // builds_since_failure, InverseRoot
    0.0,  // builds_since_failure, LogInverse
    0.3,  // decayed_failure_rate, Log { unit: 0.005 }
    0.3,  // slow_failure_rate, Log { unit: 0.01 }
    0.2,  // decayed_failure_share, Log { unit: 0.003 }
    0.2,  // slow_failure_share, Log { unit: 0.003 }
    0.0,  // slow_transition_rate, Log { unit: 0.01 }
    0.2,  // flakiness, Log { unit: 0.01 }
    1.5,  // name_similarity, Plain
    0.6,  // changed_file_failure_rate, Log { unit: 0.05 }
    1.0,  // test_changed, Plain
    1.5,  // class_similarity, Plain
    1.0,  // path_similarity, Plain
    3.0,  // diff_similarity, Plain
];

/// Fitted to the 19 histories of `benches/run tests`, which fits them again and prints them
/// under "Starting weights".
const FITTED: [f64; TERMS.len()] = [
    0.15,  // expected_duration, Log { unit: 1.0 }
    0.99,  // listings, IsZero
    2.05,  // listings, Reciprocal
    -0.24, // listings, Log { unit: 1.0 }
    0.20,  // builds_since_run, Log { unit: 1.0 }
    1.03,  // last_failed, Plain
    0.98,  // builds_since_failure, InverseRoot
    -0.12, // builds_since_failure, LogInverse
    0.14,  // decayed_failure_rate, Log { unit: 0.005 }
    0.38,  // slow_failure_rate, Log { unit: 0.01 }
    0.05,  // decayed_failure_share, Log { unit: 0.003 }
    0.39,  // slow_failure_share, Log { unit: 0.003 }
    -0.18, // slow_transition_rate, Log { unit: 0.01 }
    0.20,  // flakiness, Log { unit: 0.01 }
    1.40,  // name_similarity, Plain
    0.42,  // changed_file_failure_rate, Log { unit: 0.05 }
    1.02,  // test_changed, Plain
    1.45,  // class_similarity, Plain
    0.98,  // path_similarity, Plain
    2.96,  // diff_similarity, Plain
];

/// How firmly a fit is drawn towards [`REASONED`], as the precision of a normal prior.
const PRIOR_PRECISION: f64 = 5.0;

const NEWTON: Newton = Newton { max_steps: 30, loss_tolerance: 1e-10, gradient_tolerance: 0.0 };

/// The weights that the default method has before it has seen a failure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StartingWeights(pub(super) [f64; TERMS.len()]);

impl Default for StartingWeights {
    fn default() -> Self {
        Self(FITTED)
    }
}

/// A failing build as the model sees it.
pub(crate) struct FailingBuild {
    terms: Array2<f64>,
    failed: Vec<bool>,
}

impl FailingBuild {
    pub(crate) fn new(features: &Features<'_>, outcome: &Outcome) -> Self {
        let terms = Terms::new(features, &IndexSet::new()).values(features);
        Self { terms: select_rows(&terms, &outcome.rows), failed: outcome.failed.clone() }
    }

    /// The mean negative log-likelihood of the build's failures.
    fn loss(&self, weights: &[f64]) -> Derivatives {
        derivatives(self.terms.view(), &self.failed, &probabilities(&self.terms, weights))
    }
}

impl StartingWeights {
    /// Maximises the likelihood by Newton's method. Each project counts the same.
    pub(crate) fn fit_to(
        projects: &[&[FailingBuild]],
        progress: &dyn Progress,
    ) -> Result<Self, Cancelled> {
        let centres = Array1::from_iter(REASONED);
        let precisions = Array1::from_elem(TERMS.len(), PRIOR_PRECISION);
        let mut steps = 0;
        let mut posterior = |weights: &Array1<f64>| {
            progress.report("fitting weights", steps, NEWTON.max_steps)?;
            steps += 1;
            let mut sum = Derivatives::of_prior(weights, &centres, &precisions);
            let weights = weights.to_vec();
            for builds in projects {
                let losses: Vec<_> = parallel::map(*builds, |build| build.loss(&weights));
                for loss in &losses {
                    sum.add_scaled(1.0 / builds.len() as f64, loss);
                }
            }
            Ok(sum)
        };
        let weights = NEWTON.try_minimise(centres.clone(), &mut posterior)?;
        Ok(Self(std::array::from_fn(|term| weights[term])))
    }
}

impl fmt::Display for StartingWeights {
    /// The weights as the source has them.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (weight, (feature, shape)) in self.0.iter().zip(TERMS) {
            writeln!(f, "{weight:.2}, // {}, {shape:?}", feature.name())?;
        }
        Ok(())
    }
}
