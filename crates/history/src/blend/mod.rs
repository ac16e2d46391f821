//! The default method: five experts, blended by their record on the project's earlier builds.

mod logit;
mod online;
mod ranker;
mod starting;
mod terms;

use faultrank_core::Features;
use indexmap::IndexSet;
use ndarray::Axis;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::online::Online;
pub(crate) use self::ranker::Blend;
pub(crate) use self::starting::Choices;
pub use self::starting::StartingWeights;
use self::terms::{
    IS_CHANGED, IS_NEW, LOG_COST, LOG_FAILURE_RATE, LOG_RECENCY, TERMS, Terms, YOUTH, weigh,
};
use crate::outcome::Outcome;
use crate::{Error, Feature, Objective};

/// Each expert's name, and its share of the blend before there is any record.
const EXPERTS: [(&str, f64); 5] = [
    ("cautious_learner", 0.5),
    ("open_learner", 0.2),
    ("decayed_failure_rate", 0.15),
    ("most_recent_failure", 0.1),
    ("shortest_first", 0.05),
];

/// The precision of each learner's prior, in failing builds' worth of evidence. The first starts
/// from what holds for most projects, and leaves it slowly. The second starts from zero, and soon
/// finds out if failures here do not repeat.
const PRECISIONS: [f64; 2] = [16.0, 0.5];

/// What remains of an expert's record after each failing build.
const RETENTION: f64 = 0.97;

/// An expert's share is multiplied by e to this power for each whole APFD that it has won.
const SHARPNESS: f64 = 2.0;

/// Added to a new test's score, whatever the experts have learned: its first run tells the most,
/// and its author is waiting for it.
const NEW_TEST_BONUS: f64 = 1.0;

/// Added to the score of a test whose own file changed, which puts it before all others.
pub(crate) const CHANGED_TEST_BONUS: f64 = 30.0;

/// All that the default method has learned. It serves both objectives.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Experts {
    starting: StartingWeights,
    learners: [Online; 2],
    /// The user's columns that the learners have weights for, after those of [`TERMS`].
    own: IndexSet<String>,
    /// By objective, each expert's decayed sum of APFDc or APFD.
    records: [[f64; EXPERTS.len()]; 2],
}

impl Experts {
    pub(crate) fn new(starting: StartingWeights) -> Self {
        Self { starting, ..Self::default() }
    }

    /// Scores each expert's order for a failing build, and then lets the learners see it.
    pub(crate) fn learn(
        &mut self,
        features: &Features<'_>,
        outcome: &Outcome,
    ) -> Result<(), Error> {
        let own = features.columns().names().skip(Feature::ALL.len());
        self.own.extend(own.map(String::from));
        let mut terms = Terms::new(features, self.own.iter()).values(features);
        if outcome.rows.len() < terms.nrows() {
            terms = terms.select(Axis(0), &outcome.rows);
        }

        let entrants =
            [Objective::Time, Objective::Position].map(|goal| (goal, self.weights(goal)));
        for (objective, experts) in entrants {
            let merit = |weights: &Vec<f64>| outcome.merit(&weigh(&terms, weights), objective);
            let merits = experts.par_iter().map(merit).collect::<Result<Vec<_>, _>>()?;
            for (record, merit) in self.records[objective as usize].iter_mut().zip(merits) {
                *record = RETENTION * *record + merit;
            }
        }

        let priors = self.priors();
        let learners = self.learners.par_iter_mut().zip(priors).zip(PRECISIONS);
        learners.for_each(|((learner, prior), precision)| {
            learner.learn(&terms, &outcome.failed, &prior, precision);
        });
        Ok(())
    }

    /// Each expert's name and share of the blend. The shares add up to 1.
    pub(crate) fn shares(&self, objective: Objective) -> Vec<(&'static str, f64)> {
        let records = self.records[objective as usize];
        let best = records.into_iter().fold(f64::MIN, f64::max);
        let earned = |at: usize| EXPERTS[at].1 * (SHARPNESS * (records[at] - best)).exp();
        let total: f64 = (0..EXPERTS.len()).map(earned).sum();
        (0..EXPERTS.len()).map(|at| (EXPERTS[at].0, earned(at) / total)).collect()
    }

    /// The ranker for the build that has these features.
    pub(crate) fn ranker(&self, features: &Features<'_>, objective: Objective) -> Blend {
        let mut blend = self.blend(features, objective);
        blend.weights[IS_CHANGED] += CHANGED_TEST_BONUS;
        blend
    }

    /// The ranker of how likely each test is to fail, on a scale of logarithms.
    pub(crate) fn risk(&self, features: &Features<'_>) -> Blend {
        self.blend(features, Objective::Position)
    }

    fn blend(&self, features: &Features<'_>, objective: Objective) -> Blend {
        let mut weights = self.sparse(&[(IS_NEW, NEW_TEST_BONUS)]);
        let shares = self.shares(objective).into_iter().map(|(_, share)| share);
        for (share, expert) in shares.zip(self.weights(objective)) {
            weights.iter_mut().zip(expert).for_each(|(sum, weight)| *sum += share * weight);
        }
        Blend { terms: Terms::new(features, self.own.iter()), weights }
    }

    pub(crate) fn is_sound(&self) -> bool {
        self.learners.iter().all(|learner| learner.is_sound(TERMS.len() + self.own.len()))
    }

    /// Each expert's weight for each term, in the order of [`EXPERTS`].
    fn weights(&self, objective: Objective) -> [Vec<f64>; EXPERTS.len()] {
        let priors = self.priors();
        let [mut cautious, mut open] = [0, 1].map(|at| self.learners[at].weights(&priors[at]));
        // The fixed experts take a new test to be as likely to fail as one that just did.
        let mut rate = self.sparse(&[(LOG_FAILURE_RATE, 1.0), (IS_NEW, 1.0), (YOUTH, 2.0)]);
        let recency = self.sparse(&[(LOG_RECENCY, 3.0), (IS_NEW, 15.0)]);
        let shortest = self.sparse(&[(LOG_COST, -1.0)]);
        if objective == Objective::Time {
            // Failures come soonest in order of probability per unit of time (Smith's rule).
            for weights in [&mut cautious, &mut open, &mut rate] {
                weights[LOG_COST] -= 1.0;
            }
        }
        [cautious, open, rate, recency, shortest]
    }

    fn priors(&self) -> [Vec<f64>; 2] {
        let mut starting = self.sparse(&[]);
        starting[..TERMS.len()].copy_from_slice(&self.starting.0);
        [starting, self.sparse(&[])]
    }

    /// A weight for every term, which is 0 but for these.
    fn sparse(&self, given: &[(usize, f64)]) -> Vec<f64> {
        let mut weights = vec![0.0; TERMS.len() + self.own.len()];
        given.iter().for_each(|&(term, weight)| weights[term] = weight);
        weights
    }
}
