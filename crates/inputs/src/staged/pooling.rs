//! Stage 3: joins the classifier's probabilities with the other classifiers' class scores.
//!
//! It is a logarithmic opinion pool, P(class k) ∝ exp(w · xₖ), where xₖ holds what each source says of
//! class k. It is fitted as a [conditional logistic regression](super::conditional_logit). All classes
//! share the few weights w, so a hundred labels are enough.

use ndarray::{Array1, Array2, Array3};
use serde::{Deserialize, Serialize};

use super::conditional_logit::{ConditionalLogit, Prior};
use super::probe::ProbeOutput;
use crate::aligned::{AlignedInputs, RULED_OUT_GAP};
use crate::matrices::{self, CHUNK, pick};
use crate::parallel;

/// The gap in log-probability that stands for a probability of 0.
const WIDEST_GAP: f64 = 1000.0;
/// Added to a probe's score, which can be 0 or less, before its logarithm is taken.
const SCORE_FLOOR: f32 = 0.05;
/// The length of xₖ for the classifier, and for each probe.
const CLASSIFIER_FEATURES: usize = 3;
const PROBE_FEATURES: usize = 2;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Pooling {
    weights: Array1<f64>,
}

/// What the classifier and each probe say of the classes of some rows.
pub(crate) struct ClassScores<'a> {
    pub(crate) log_probabilities: Array2<f64>,
    pub(crate) predicted: Vec<usize>,
    pub(crate) probes: &'a [ProbeOutput],
}

impl<'a> ClassScores<'a> {
    pub(super) fn new(
        aligned: &AlignedInputs<'_, '_>,
        rows: &[usize],
        probes: &'a [ProbeOutput],
    ) -> Self {
        let log_probabilities = aligned.log_probabilities(rows);
        Self { log_probabilities, predicted: aligned.predicted(rows), probes }
    }

    fn class_count(&self) -> usize {
        self.log_probabilities.ncols()
    }

    /// The length of xₖ.
    fn width(&self) -> usize {
        weight_count(self.probes.len())
    }

    /// Writes one row's xₖ, class after class. Each source gives a linear and a logarithmic feature,
    /// so that the model can recalibrate it.
    fn write_features(&self, row: usize, features: &mut [f64]) {
        let predicted = self.predicted[row];
        let log_probabilities = matrices::row(&self.log_probabilities, row);
        for (class, features) in features.chunks_mut(self.width()).enumerate() {
            let gap = log_probabilities[predicted] - log_probabilities[class];
            let gap = gap.clamp(0.0, WIDEST_GAP);
            features[0] = -gap.min(RULED_OUT_GAP);
            features[1] = -gap.ln_1p();
            features[2] = f64::from(class == predicted);
            for (index, probe) in self.probes.iter().enumerate() {
                let first = weight_count(index);
                let score = probe.class_scores[(row, class)];
                features[first] = score.into();
                features[first + 1] = (score.max(0.0) + SCORE_FLOOR).ln().into();
            }
        }
    }

    /// The features of these rows, by row, class and feature.
    fn features(&self, rows: &[usize]) -> Array3<f64> {
        let per_row = self.class_count() * self.width();
        let mut features = vec![0.0; rows.len() * per_row];
        parallel::for_each_chunk(&mut features, CHUNK * per_row, &|number, features| {
            for (features, &row) in features.chunks_mut(per_row).zip(&rows[number * CHUNK..]) {
                self.write_features(row, features);
            }
        });
        Array3::from_shape_vec((rows.len(), self.class_count(), self.width()), features)
            .expect("there is a value for each cell")
    }
}

fn weight_count(probes: usize) -> usize {
    CLASSIFIER_FEATURES + PROBE_FEATURES * probes
}

impl Pooling {
    /// The classifier's own probabilities, for when there is nothing to learn from.
    pub(super) fn of_classifier(probes: usize) -> Self {
        let mut weights = Array1::zeros(weight_count(probes));
        weights[0] = 1.0;
        Self { weights }
    }

    /// Fits the weights to the rows' true `classes`. Also gives the penalised training loss of a row,
    /// in nats.
    pub(crate) fn fit(scores: &ClassScores<'_>, classes: &[usize]) -> (Self, f64) {
        /// So few weights need no more rows × classes than this, or else no more than so many rows.
        const ENOUGH_CELLS: usize = 250_000;
        const ENOUGH_ROWS: usize = 1000;
        let count = classes.len().min((ENOUGH_CELLS / scores.class_count()).max(ENOUGH_ROWS));
        let rows: Vec<usize> = (0..count).map(|index| index * classes.len() / count).collect();

        // The priors are centred on the classifier's own probabilities.
        let mut priors = vec![Prior::either_sign(1.0); CLASSIFIER_FEATURES];
        priors[0].centre = 1.0;
        priors.resize(scores.width(), Prior::positive(1.0));
        let regression = ConditionalLogit::new(scores.features(&rows), pick(classes, &rows));
        let weights = regression.fit(&priors);
        let loss = regression.loss(&weights, &priors) / count as f64;
        (Self { weights }, loss)
    }

    /// Whether loaded weights are for this many probes.
    pub(super) fn is_for_probes(&self, probes: usize) -> bool {
        self.weights.len() == weight_count(probes)
    }

    /// A row's pooled log-probabilities, but for a constant.
    pub(crate) fn logits(&self, scores: &ClassScores<'_>, row: usize) -> Vec<f64> {
        let weights = self.weights.as_slice().unwrap_or_default();
        let mut features = vec![0.0; scores.class_count() * scores.width()];
        scores.write_features(row, &mut features);
        features.chunks(scores.width()).map(|of_class| matrices::dot(of_class, weights)).collect()
    }
}
