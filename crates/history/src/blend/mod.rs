//! The default method: five experts, blended by their record on the project's earlier builds.

mod online;
mod ranker;
mod terms;

use faultrank_core::Features;
use indexmap::IndexSet;
use ndarray::Axis;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::online::Online;
pub(crate) use self::ranker::Blend;
pub(crate) use self::terms::overhead;
use self::terms::{COST, NEW, TERMS, Terms, Weights, weigh};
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

/// One learner starts from what holds for most projects, and leaves it slowly. The other assumes
/// nothing, and soon finds out if failures here do not repeat.
const TEMPERS: [Temper; 2] =
    [Temper { belief: 1.0, caution: 16.0 }, Temper { belief: 0.0, caution: 0.5 }];

/// How a learner treats the prior weights.
#[derive(Clone, Copy)]
struct Temper {
    /// The share of them that it starts from.
    belief: f64,
    /// How firmly it holds to that start, in failing builds' worth of evidence.
    caution: f64,
}

/// What remains of an expert's record after each failing build.
const RETENTION: f64 = 0.97;

/// An expert's share is multiplied by e to this power for each whole APFD that it has won.
const SHARPNESS: f64 = 2.0;

/// Added to a new test's score, whatever the experts have learned: its first run tells the most,
/// and its author is waiting for it.
const NEW_TEST_BONUS: f64 = 1.0;

/// All that the default method has learned. It serves both objectives.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Experts {
    learners: [Online; 2],
    /// The user's columns that the learners have weights for, after those of [`TERMS`].
    own: IndexSet<String>,
    /// By objective, each expert's decayed sum of APFDc or APFD.
    records: [[f64; EXPERTS.len()]; 2],
}

impl Experts {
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
        let learners = self.learners.par_iter_mut().zip(priors).zip(TEMPERS);
        learners.for_each(|((learner, prior), temper)| {
            learner.learn(&terms, &outcome.failed, &prior, temper.caution);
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
        let mut weights = self.fixed(|_| 0.0);
        weights[NEW] = NEW_TEST_BONUS;
        for ((_, share), expert) in self.shares(objective).into_iter().zip(self.weights(objective))
        {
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
        let mut rate = self.fixed(|weights| weights.rate);
        let mut shortest = self.fixed(|_| 0.0);
        shortest[COST] = -1.0;
        if objective == Objective::Time {
            // Failures come soonest in order of probability per unit of time (Smith's rule).
            for weights in [&mut cautious, &mut open, &mut rate] {
                weights[COST] -= 1.0;
            }
        }
        [cautious, open, rate, self.fixed(|weights| weights.recency), shortest]
    }

    fn priors(&self) -> [Vec<f64>; 2] {
        TEMPERS.map(|temper| self.fixed(|weights| temper.belief * weights.prior))
    }

    fn fixed(&self, pick: impl Fn(Weights) -> f64) -> Vec<f64> {
        let own = self.own.iter().map(|_| 0.0);
        TERMS.iter().map(|&(.., weights)| pick(weights)).chain(own).collect()
    }
}
