//! Signs that a classifier was trained on the labels that it is meant to check.
//!
//! Such a classifier repeats wrong labels instead of contradicting them. Neither sign is proof: a
//! very good classifier on clean labels shows them too.

use faultrank_uncertainty::Probabilities;
use ndarray::Array2;

use super::sources::Labelled;

/// One source's prediction for each labelled row.
pub(super) struct Predictions {
    agrees: Vec<bool>,
    confidence: Vec<f64>,
}

impl Predictions {
    pub(super) fn of_outputs(outputs: &Probabilities<'_>, labelled: &Labelled) -> Self {
        let pairs = labelled.rows.iter().zip(&labelled.given);
        Self {
            agrees: pairs.map(|(&row, &given)| outputs.predicted()[row] == given).collect(),
            confidence: labelled.rows.iter().map(|&row| outputs.confidence()[row]).collect(),
        }
    }

    pub(super) fn of_probe(class_scores: &Array2<f32>, labelled: &Labelled) -> Self {
        let mut predictions = Self { agrees: Vec::new(), confidence: Vec::new() };
        for (scores, &given) in class_scores.rows().into_iter().zip(&labelled.given) {
            let highest = scores.fold(f32::MIN, |highest, &score| highest.max(score));
            predictions.agrees.push(scores[given] >= highest);
            predictions.confidence.push(highest.into());
        }
        predictions
    }

    /// The share of labels that differ from the prediction.
    pub(super) fn disagreement(&self) -> f64 {
        self.agrees.iter().filter(|&&agrees| !agrees).count() as f64 / self.agrees.len() as f64
    }

    /// The share that the source expects to differ, by its own confidence.
    pub(super) fn expected_disagreement(&self) -> f64 {
        1.0 - self.confidence.iter().sum::<f64>() / self.confidence.len() as f64
    }

    /// Whether there is hardly any disagreement, or little and far less than was expected.
    pub(super) fn agree_too_well(&self) -> bool {
        /// Among fewer labels, a sound classifier may well agree with all.
        const FEWEST_LABELS: usize = 50;
        const HARDLY_ANY: f64 = 0.005;
        const LITTLE: f64 = 0.03;
        let disagreement = self.disagreement();
        let is_far_below =
            disagreement < LITTLE && disagreement < self.expected_disagreement() / 3.0;
        self.agrees.len() >= FEWEST_LABELS && (disagreement < HARDLY_ANY || is_far_below)
    }

    /// Whether these outputs repeat labels that a probe, which never saw them, firmly contradicts,
    /// while contradicting next to none firmly themselves.
    ///
    /// Out-of-sample outputs share the probe's view of a wrong label, so they repeat few of those.
    pub(super) fn repeat_doubtful_labels(&self, probe: &Self) -> bool {
        const FEWEST_DOUBTS: usize = 10;
        let doubtful = probe.firmly_contradicted();
        let repeated = doubtful.iter().filter(|&&position| self.agrees[position]).count();
        doubtful.len() >= FEWEST_DOUBTS
            && 4 * repeated > doubtful.len()
            && 10 * self.firmly_contradicted().len() < doubtful.len()
    }

    /// The positions where another class is predicted with at least the median confidence, and ½.
    fn firmly_contradicted(&self) -> Vec<usize> {
        let mut confidences = self.confidence.clone();
        let middle = confidences.len() / 2;
        let (_, median, _) = confidences.select_nth_unstable_by(middle, f64::total_cmp);
        let firm = median.max(0.5);
        let is_firm =
            |&position: &usize| !self.agrees[position] && self.confidence[position] >= firm;
        (0..self.agrees.len()).filter(is_firm).collect()
    }
}
