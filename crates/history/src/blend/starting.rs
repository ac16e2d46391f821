//! The weights that the default method starts from, and how they are fitted.

use std::fmt;

use faultrank_core::{Cancelled, Features, Progress};
use ndarray::{Array1, Array2, Axis};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::logit::{chances, derivatives, solve};
use super::terms::{TERMS, Terms};
use crate::outcome::Outcome;

/// Weights chosen by reasoning alone, in the order of [`TERMS`]. A fit is drawn towards them, and
/// they settle what no history at hand shows, such as the weight of flakiness.
const REASONED: [f64; TERMS.len()] = [
    0.15, 1.0, 2.0, 0.0, 0.2, 1.0, 1.0, 0.0, 0.3, 0.3, 0.2, 0.2, 0.0, 0.2, 1.5, 0.6, 1.0, 1.5, 1.0,
    3.0,
];

/// Fitted to the 19 histories of docs/performance.md. `benches/run tests` fits them again, and prints
/// them under "Starting weights".
const FITTED: [f64; TERMS.len()] = [
    0.15,  // expected_duration, Log { unit: 1.0 }
    0.99,  // listings, IsZero
    2.05,  // listings, Fading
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
const RIDGE: f64 = 5.0;

const NEWTON_STEPS: usize = 12;

/// The weights that the default method has before it has seen a failure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StartingWeights(pub(super) [f64; TERMS.len()]);

impl Default for StartingWeights {
    fn default() -> Self {
        Self(FITTED)
    }
}

/// A failing build as the model sees it.
pub(crate) struct Choices {
    terms: Array2<f64>,
    failed: Vec<bool>,
}

impl Choices {
    pub(crate) fn new(features: &Features<'_>, outcome: &Outcome) -> Self {
        let terms = Terms::new(features, std::iter::empty()).values(features);
        Self { terms: terms.select(Axis(0), &outcome.rows), failed: outcome.failed.clone() }
    }
}

impl StartingWeights {
    /// Maximises the likelihood by Newton's method. Each project counts the same.
    pub(crate) fn fit_to(
        projects: &[&[Choices]],
        progress: &dyn Progress,
    ) -> Result<Self, Cancelled> {
        let mut weights = REASONED;
        for step in 0..NEWTON_STEPS {
            let mut gradient: Array1<f64> =
                RIDGE * (Array1::from_iter(REASONED) - Array1::from_iter(weights));
            let mut hessian = Array2::zeros((TERMS.len(), TERMS.len()));
            for builds in projects {
                let of_build = |own: &Choices| {
                    derivatives(own.terms.view(), &own.failed, &chances(&own.terms, &weights))
                };
                for (slope, covariance) in builds.par_iter().map(of_build).collect::<Vec<_>>() {
                    gradient.scaled_add(1.0 / builds.len() as f64, &slope);
                    hessian.scaled_add(1.0 / builds.len() as f64, &covariance);
                }
            }
            let rows = hessian.rows().into_iter().zip(1..);
            let lower: Vec<Vec<f64>> =
                rows.map(|(row, end)| row.to_vec()[..end].to_vec()).collect();
            let changes = solve(&lower, RIDGE, &gradient.to_vec());
            // Far from the optimum, a full step can overshoot.
            let longest = changes.iter().fold(1.0, |longest, change| change.abs().max(longest));
            weights.iter_mut().zip(changes).for_each(|(own, change)| *own += change / longest);
            progress.report("fitting weights", step + 1, NEWTON_STEPS)?;
        }
        Ok(Self(weights))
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
