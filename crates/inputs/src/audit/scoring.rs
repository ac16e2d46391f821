//! The default method.
//!
//! 1. Each family of features gives a [probe](super::probes), and the probes are pooled with the
//!    classifier's outputs.
//! 2. A [noise model](super::noise) turns that into the log-odds that each label is wrong.
//! 3. With features, the likeliest wrong labels are replaced, and both steps run once more, so that
//!    the probes and their pooling do not learn the errors.
//!
//! The score is the log-odds, plus a share of the classifier's own log-odds against the label.

use faultrank_core::{Cancelled, Progress};
use faultrank_uncertainty::Probabilities;
use ndarray::Array2;

use super::error::Error;
use super::in_sample::Predictions;
use super::noise::NoiseModel;
use super::probes::{FEWEST_ROWS, ProbeTrainer, pool};
use super::result::{Judgement, Note, ranking_of};
use super::settings::{Outputs, Settings};
use super::shortlist::Shortlists;
use super::sources::Labelled;
use crate::matrices::CHUNK;
use crate::parallel;
use crate::sampling::sorted_sample;

/// The rows that one number, the power or the share to flag, is fitted to.
const POWER_ROWS: usize = 3000;
const SHARE_ROWS: usize = 10_000;

pub(super) struct Scores {
    /// By position.
    pub(super) judgements: Vec<Judgement>,
    /// How many of the highest are worth a look.
    pub(super) flagged: usize,
}

pub(super) struct Scoring<'s, 'a> {
    pub(super) outputs: Option<&'s Probabilities<'a>>,
    /// The labelled rows in each family of features.
    pub(super) points: &'s [Array2<f32>],
    pub(super) labelled: &'s Labelled,
    pub(super) settings: &'s Settings,
    pub(super) progress: &'s dyn Progress,
}

impl Scoring<'_, '_> {
    pub(super) fn run(mut self, notes: &mut Vec<Note>) -> Result<Scores, Error> {
        let trainer = match self.points {
            [] => None,
            _ => ProbeTrainer::new(self.labelled, self.settings.seed),
        };
        if trainer.is_none() && !self.points.is_empty() {
            notes.push(Note::FeaturesUnused);
        }
        let class_scores = self.probe(trainer.as_ref(), &self.labelled.given)?;
        if self.must_leave_outputs_out(&class_scores, notes) {
            self.outputs = None;
        }
        let classifier = self.outputs.map(|outputs| self.shortlists_of(outputs)).transpose()?;

        let mut scores = if class_scores.is_empty() {
            self.judge(classifier.as_ref().ok_or(Error::NoEvidence { fewest: FEWEST_ROWS })?)
        } else {
            let first = self.judge(&self.pool(class_scores, &self.labelled.given)?);
            let cleaned = self.cleaned_labels(&first)?;
            let class_scores = self.probe(trainer.as_ref(), &cleaned)?;
            self.judge(&self.pool(class_scores, &cleaned)?)
        };
        if let Some(classifier) = &classifier {
            self.add_classifiers_odds(&mut scores.judgements, classifier);
        }
        Ok(scores)
    }

    fn add_classifiers_odds(&self, judgements: &mut [Judgement], classifier: &Shortlists) {
        parallel::for_each_chunk(judgements, CHUNK, &|number, judgements| {
            for (judgement, row) in judgements.iter_mut().zip(&classifier.rows[number * CHUNK..]) {
                let probability_of_label = classifier.softmax(row, 1.0)[0];
                let log_odds = log_odds_against(probability_of_label.into());
                judgement.score += self.settings.classifier_weight * log_odds;
            }
        });
    }

    /// Each family's class scores, learned from these `classes`.
    fn probe(
        &self,
        trainer: Option<&ProbeTrainer>,
        classes: &[usize],
    ) -> Result<Vec<Array2<f32>>, Cancelled> {
        let Some(trainer) = trainer else { return Ok(Vec::new()) };
        let families = self.points.iter();
        families.map(|points| trainer.class_scores(points, classes, self.progress)).collect()
    }

    fn must_leave_outputs_out(&self, class_scores: &[Array2<f32>], notes: &mut Vec<Note>) -> bool {
        /// Outputs that contradict fewer labels than this have nothing to add to a probe.
        const NEXT_TO_NONE: f64 = 0.001;
        let Some(outputs) = self.outputs else { return false };
        match self.settings.outputs {
            Outputs::OutOfSample => return false,
            Outputs::InSample => return true,
            Outputs::Unknown => {}
        }
        let predictions = Predictions::of_outputs(outputs, self.labelled);
        let agreement = 1.0 - predictions.disagreement();
        let is_uninformative =
            predictions.agree_too_well() && predictions.disagreement() < NEXT_TO_NONE;
        let is_in_sample = class_scores.iter().any(|scores| {
            is_uninformative
                || predictions.repeat_doubtful_labels(&Predictions::of_probe(scores, self.labelled))
        });
        if is_in_sample {
            notes.push(Note::OutputsLeftOut { agreement });
        } else if predictions.agree_too_well() {
            notes.push(Note::OutputsMayBeInSample { agreement });
        }
        is_in_sample
    }

    fn shortlists_of(&self, outputs: &Probabilities<'_>) -> Result<Shortlists, Cancelled> {
        let block = |range| outputs.select_rows(&self.labelled.rows[range]).to_array();
        Shortlists::new(self.labelled, &block, self.progress)
    }

    fn pool(
        &self,
        class_scores: Vec<Array2<f32>>,
        classes: &[usize],
    ) -> Result<Shortlists, Cancelled> {
        pool(self.outputs, &class_scores, self.labelled, classes, self.settings.seed, self.progress)
    }

    /// The labels, with the surest three quarters of the flagged ones replaced.
    fn cleaned_labels(&self, scores: &Scores) -> Result<Vec<usize>, Error> {
        let mut classes = self.labelled.given.clone();
        for &position in &ranking_of(&scores.judgements)?.order()[..scores.flagged * 3 / 4] {
            classes[position] = scores.judgements[position].alternative;
        }
        Ok(classes)
    }

    /// Fits the noise model, and asks it about every label.
    fn judge(&self, shortlists: &Shortlists) -> Scores {
        let Settings { seed, prior_count, .. } = *self.settings;
        let count = self.labelled.len();
        let label_counts = self.labelled.counts();
        let sample = |most| sorted_sample(count, most, seed);
        let everything: Vec<usize> = (0..count).collect();

        let (power, model) = parallel::join(
            &|| NoiseModel::new(shortlists, &sample(POWER_ROWS), &label_counts).fit_power(),
            &|| NoiseModel::new(shortlists, &everything, &label_counts),
        );
        let sharpened = power * self.sharpening() as f32;
        let (transitions, flagged_share) =
            parallel::join(&|| model.fit_transitions(power, prior_count), &|| {
                let positions = sample(SHARE_ROWS);
                let model = NoiseModel::new(shortlists, &positions, &label_counts);
                model.fit_transitions(sharpened, prior_count).rate
            });
        let judge = |position: usize| {
            let (score, alternative) = model.judge(position, power, &transitions);
            Judgement { score, alternative, is_outvoted: !shortlists.rows[position].agrees() }
        };
        Scores {
            judgements: parallel::flat_map_chunks(count, CHUNK, &|chunk| {
                chunk.map(judge).collect()
            }),
            flagged: (flagged_share * count as f64).round() as usize,
        }
    }

    /// A classifier that learned from such labels has taken some of their errors into its own
    /// doubt, where the noise model cannot see them; sharpening brings them out. One that meets far
    /// more disagreement than it expects has not, and needs less.
    fn sharpening(&self) -> f64 {
        let most = self.settings.sharpening;
        let Some(outputs) = self.outputs else { return most };
        let predictions = Predictions::of_outputs(outputs, self.labelled);
        let expected = predictions.expected_disagreement();
        let met = predictions.disagreement();
        if expected >= met { most } else { (most * expected / met).max(1.0) }
    }
}

/// ln((1 − p) / p), held finite at both ends.
fn log_odds_against(probability: f64) -> f64 {
    ((1.001 - probability) / (probability + 1e-6)).ln()
}
