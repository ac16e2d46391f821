//! The order of the unlabelled inputs.

use std::fmt;

use faultrank_core::{Progress, Ranking, Scale};
use serde::Serialize;

use super::fitted::Prioritiser;
use super::recipe::{Calibration, ScoreSource};
use crate::error::Error;
use crate::inputs::Inputs;
use crate::labels::Labels;
use crate::method::Method;
use crate::note::Note;
use crate::staged::learned_features::LearnedFeatures;

/// The result of [`rank`] or [`Prioritiser::rank`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Ranked {
    /// What was learned, to save or explain.
    #[serde(skip)]
    pub prioritiser: Prioritiser,
    /// The unlabelled inputs, likeliest mistake first.
    pub order: Vec<RankedInput>,
    /// Whether the scores are the ranker's probabilities, or only give the order.
    pub scale: Scale,
    /// What the user should be told.
    pub notes: Vec<Note>,
}

/// One input's entry in an order.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RankedInput {
    /// Its row among the inputs.
    pub row: usize,
    /// Higher means likelier to be misclassified; see [`Ranked::scale`].
    pub score: f64,
    /// The class that the classifier gave it.
    pub predicted: usize,
    /// Its likeliest true class, which may be the predicted one. Only the default learns about
    /// classes, so with any other method it always is.
    pub suggested: usize,
    /// The calibrated chance that the prediction is wrong. Only the default gives one, and only
    /// from a random sample of labels on inputs like these.
    pub probability: Option<f64>,
}

/// Learns from the labelled inputs, and ranks the rest.
///
/// # Errors
/// As [`Prioritiser::fit`].
pub fn rank(
    inputs: &Inputs<'_>,
    labels: &Labels,
    method: &Method,
    seed: u64,
    progress: &dyn Progress,
) -> Result<Ranked, Error> {
    Prioritiser::fit(inputs, labels, method, seed, progress)?.rank(inputs, labels, progress)
}

impl Prioritiser {
    /// Ranks the inputs that have no label, likeliest mistake first. Tied inputs keep their order.
    ///
    /// On inputs that have [drifted](Self::drift) there are no probabilities, and a note says so.
    ///
    /// # Errors
    /// As [`score`](Self::score), or if the labels are for other inputs.
    pub fn rank(
        &self,
        inputs: &Inputs<'_>,
        labels: &Labels,
        progress: &dyn Progress,
    ) -> Result<Ranked, Error> {
        labels.check_against(inputs)?;
        let mut notes = Vec::from_iter(self.note());
        let mut scale = self.scale();
        if let Some(difference) = self.drift(inputs)? {
            notes.push(Note::Drifted(difference));
            scale = Scale::Raw;
        }
        // Only the default has learned features, and only its probabilities are calibrated.
        let learned_features = match &self.recipe.source {
            ScoreSource::Learned(recipe) => recipe.learned_features.as_ref(),
            _ => None,
        };
        let mut is_calibrated = learned_features.is_some() && scale == Scale::Probability;
        if is_calibrated && matches!(self.recipe.calibration, Calibration::Unknown) {
            notes.push(Note::DriftUnknown);
            is_calibrated = false;
        }
        // A score that was fitted to labels is near enough to log-odds to choose between two classes.
        let scores_are_log_odds = self.scale() == Scale::Probability
            || learned_features.is_some_and(LearnedFeatures::has_probes);

        let rows = labels.unlabelled();
        let raw = self.raw_scores(inputs, &rows, progress)?;
        let mut order = Vec::with_capacity(rows.len());
        // Log-odds still order rows whose probabilities round to the same number.
        for (position, raw_score) in Ranking::new(raw.scores)?.iter() {
            let row = rows[position];
            let score = self.on_scale(raw_score, scale);
            let predicted = inputs.probabilities().predicted()[row];
            let log_odds = scores_are_log_odds.then_some(raw_score);
            let suggested = match raw.runners_up.get(position) {
                Some(runner_up) if runner_up.beats_prediction(log_odds) => runner_up.class,
                _ => predicted,
            };
            let probability = is_calibrated.then_some(score);
            order.push(RankedInput { row, score, predicted, suggested, probability });
        }
        Ok(Ranked { prioritiser: self.clone(), order, scale, notes })
    }

    /// The order that [`rank`](Self::rank) gives.
    ///
    /// # Errors
    /// As that.
    pub fn rank_unlabelled(
        &self,
        inputs: &Inputs<'_>,
        labels: &Labels,
        progress: &dyn Progress,
    ) -> Result<Vec<RankedInput>, Error> {
        Ok(self.rank(inputs, labels, progress)?.order)
    }
}

impl Ranked {
    /// The number of mistakes to expect among the ranked inputs, if they have probabilities.
    pub fn expected_mistakes(&self) -> Option<f64> {
        self.order.iter().map(|input| input.probability).sum()
    }
}

/// The first ten inputs, and the notes.
impl fmt::Display for Ranked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} inputs ranked by `{}`", self.order.len(), self.prioritiser.method())?;
        for (rank, input) in (1..=10).zip(&self.order) {
            write!(f, "\n{rank:>4}. {input}")?;
        }
        self.notes.iter().try_for_each(|note| write!(f, "\nnote: {note}"))
    }
}

impl fmt::Display for RankedInput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { row, score, predicted, suggested, .. } = self;
        write!(f, "row {row}: score {score:.3}, predicted {predicted}, suggested {suggested}")
    }
}
