//! The default method: five experts, blended by their record on the project's earlier builds.
//!
//! 1. **Terms.** Each of a test's features becomes one or more terms x, such as the logarithm of
//!    its failure rate ([`terms`]).
//! 2. **Experts.** Expert e scores a test by a weighted sum of the terms, wₑ · x. Three experts
//!    are rules of thumb with fixed weights. Two are conditional logit models ([`logit`]) that learn
//!    their weights from each failing build ([`online`]). All five are in [`expert`].
//!    When the objective is time, the experts that estimate a probability of failure also subtract
//!    the logarithm of the test's duration, and so order by probability per second.
//! 3. **Records.** When a failing build arrives, each expert first orders it with the weights that
//!    it had before. That order's APFDc (or APFD) goes into its record: Rₑ ← 0.97 · Rₑ + APFDc.
//!    Only then do the two learners see the build.
//! 4. **Shares.** An expert's share is sₑ ∝ πₑ · exp(2 · Rₑ), where πₑ is its initial share. This is
//!    the exponentially weighted average forecaster, with discounting (Cesa-Bianchi and Lugosi,
//!    *Prediction, Learning, and Games*, 2006, chapter 2).
//! 5. **Score.** A test's score is (Σ sₑwₑ) · x, with a bonus if it is new or its own file changed.
//!    So the blend is itself a weighted sum of terms ([`ranker`]), which is easy to explain.
//!
//! The constants were chosen on the histories of `benches/run tests`, which measures them again.

mod expert;
mod logit;
mod online;
mod ranker;
mod starting;
mod terms;

use faultrank_core::Features;
use indexmap::IndexSet;
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use self::expert::Expert;
use self::online::OnlineLogit;
pub(crate) use self::ranker::Blend;
pub(crate) use self::starting::FailingBuild;
pub use self::starting::StartingWeights;
use self::terms::{IS_CHANGED, IS_NEW, LOG_COST, TERMS, Terms, select_rows, weighted_sums};
use crate::outcome::Outcome;
use crate::{Error, Feature, Objective, parallel};

/// What remains of an expert's record after each failing build.
const RECORD_DECAY: f64 = 0.97;

/// An expert's share is multiplied by e to this power for each whole point of its record.
const LEARNING_RATE: f64 = 2.0;

/// The precision of the cautious and of the open learner's prior, in failing builds' worth of
/// evidence.
const PRIOR_PRECISIONS: [f64; 2] = [16.0, 0.5];

/// Added to a new test's score, whatever the experts have learned: its first run tells the most,
/// and its author is waiting for it.
const NEW_TEST_BONUS: f64 = 1.0;

/// Added to the score of a test whose own file changed. It is a factor of e³⁰ in probability,
/// which in practice puts the test before all others.
pub(crate) const CHANGED_TEST_BONUS: f64 = 30.0;

/// All that the default method has learned. It serves both objectives.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Experts {
    starting: StartingWeights,
    /// The cautious learner and the open one.
    learners: [OnlineLogit; 2],
    /// The user's columns that the learners have weights for, after those of [`TERMS`].
    user_columns: IndexSet<String>,
    /// By objective, each expert's decayed sum of APFDc or APFD.
    records: [[f64; Expert::ALL.len()]; 2],
}

impl Experts {
    pub(crate) fn new(starting: StartingWeights) -> Self {
        Self { starting, ..Self::default() }
    }

    /// Learns from a failing build. Returns each test's [risk](Self::risk) as it was judged before.
    pub(crate) fn learn(
        &mut self,
        features: &Features<'_>,
        outcome: &Outcome,
    ) -> Result<Vec<f64>, Error> {
        let user_columns = features.columns().names().skip(Feature::ALL.len());
        self.user_columns.extend(user_columns.map(String::from));
        let risk = self.risk(features);
        let mut terms = risk.terms.values(features);
        let risks = weighted_sums(&terms, &risk.weights);

        // A skipped test tells nothing.
        if outcome.rows.len() < terms.nrows() {
            terms = select_rows(&terms, &outcome.rows);
        }
        self.update_records(&terms, outcome)?;
        self.update_learners(&terms, &outcome.failed);
        Ok(risks)
    }

    /// Adds to each expert's record how well it would have ordered this build, for each objective.
    fn update_records(&mut self, terms: &Array2<f64>, outcome: &Outcome) -> Result<(), Error> {
        let objectives = [Objective::Time, Objective::Position];
        let qualities = parallel::map_if_large(terms.len(), objectives, |objective| {
            Expert::ALL.map(|expert| {
                let scores = weighted_sums(terms, &self.weights(expert, objective));
                outcome.quality(&scores, objective)
            })
        });
        for (objective, qualities) in objectives.into_iter().zip(qualities) {
            for (record, quality) in self.records[objective as usize].iter_mut().zip(qualities) {
                *record = RECORD_DECAY * *record + quality?;
            }
        }
        Ok(())
    }

    fn update_learners(&mut self, terms: &Array2<f64>, failed: &[bool]) {
        let priors = self.prior_weights();
        let learners = self.learners.iter_mut().enumerate();
        parallel::map_if_large(terms.len(), learners, |(index, learner)| {
            learner.learn(terms, failed, &priors[index], PRIOR_PRECISIONS[index]);
        });
    }

    /// Each expert's name and share of the blend. The shares add up to 1.
    pub(crate) fn shares(&self, objective: Objective) -> Vec<(&'static str, f64)> {
        let records = self.records[objective as usize];
        // Subtracting the best record changes no share, and keeps exp small.
        let best = crate::average::highest(&records);
        let earned = Expert::ALL.map(|expert| {
            expert.initial_share() * (LEARNING_RATE * (records[expert as usize] - best)).exp()
        });
        let total: f64 = earned.iter().sum();
        Expert::ALL.map(|expert| (expert.name(), earned[expert as usize] / total)).to_vec()
    }

    /// The ranker for the build that has these features.
    pub(crate) fn ranker(&self, features: &Features<'_>, objective: Objective) -> Blend {
        let mut blend = self.blend(features, objective);
        blend.weights[IS_CHANGED] += CHANGED_TEST_BONUS;
        blend
    }

    /// The ranker of how likely each test is to fail. It is the blend that does not divide by
    /// duration. Its scores are treated as logarithms of that probability, plus a constant, though
    /// the bonus and the two rules that give only an order make that approximate.
    pub(crate) fn risk(&self, features: &Features<'_>) -> Blend {
        self.blend(features, Objective::Position)
    }

    /// The experts' weights, averaged by their shares.
    fn blend(&self, features: &Features<'_>, objective: Objective) -> Blend {
        let mut weights = vec![0.0; self.term_count()];
        weights[IS_NEW] = NEW_TEST_BONUS;
        for (expert, (_, share)) in Expert::ALL.into_iter().zip(self.shares(objective)) {
            for (sum, weight) in weights.iter_mut().zip(self.weights(expert, objective)) {
                *sum += share * weight;
            }
        }
        Blend { terms: Terms::new(features, &self.user_columns), weights }
    }

    /// One expert's weight for each term.
    fn weights(&self, expert: Expert, objective: Objective) -> Vec<f64> {
        let mut weights = match expert {
            Expert::CautiousLearner | Expert::OpenLearner => {
                let index = expert as usize;
                self.learners[index].weights(&self.prior_weights()[index])
            }
            _ => expert.fixed_weights(self.term_count()),
        };
        if objective == Objective::Time && expert.scores_log_probability() {
            // Failures come soonest in order of probability / duration (Smith's rule), and
            // ln(probability / duration) = ln probability − ln duration.
            weights[LOG_COST] -= 1.0;
        }
        weights
    }

    /// What the cautious learner and the open one start from.
    fn prior_weights(&self) -> [Vec<f64>; 2] {
        let mut cautious = self.starting.0.to_vec();
        cautious.resize(self.term_count(), 0.0);
        [cautious, vec![0.0; self.term_count()]]
    }

    fn term_count(&self) -> usize {
        TERMS.len() + self.user_columns.len()
    }

    /// Whether the parts of a saved form have matching sizes.
    pub(crate) fn is_valid(&self) -> bool {
        self.learners.iter().all(|learner| learner.is_valid(self.term_count()))
    }
}
