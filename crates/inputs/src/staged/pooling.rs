//! Pools the classifier's probabilities with the probes' class scores.
//!
//! It is a logarithmic opinion pool, P(class k) ∝ exp(w · xₖ), where xₖ holds what each source
//! says of class k. All classes share the few weights w, so a hundred labels are enough to fit them.

use ndarray::{Array1, Array2, Array3, ArrayView1, ArrayViewMut2, Axis};
use serde::{Deserialize, Serialize};

use super::conditional_logit::{ConditionalLogit, Prior};
use super::folds::pick;
use super::probe::ProbeOutput;
use crate::schema::Reader;

/// Beyond this gap in log-probability, only its logarithm counts.
const WIDE_GAP: f64 = 40.0;
/// The gap of a class with no probability at all.
const WIDEST_GAP: f64 = 1000.0;
pub(crate) const CLASSIFIER_FEATURES: usize = 3;
pub(crate) const PROBE_FEATURES: usize = 2;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Pooling {
    pub(crate) weights: Array1<f64>,
}

/// What the classifier and each probe say of the classes of some rows.
pub(crate) struct ClassScores<'a> {
    pub(crate) log_probabilities: Array2<f64>,
    pub(crate) predicted: Vec<usize>,
    pub(crate) probes: &'a [ProbeOutput],
}

impl<'a> ClassScores<'a> {
    pub(crate) fn new(reader: &Reader<'_, '_>, rows: &[usize], probes: &'a [ProbeOutput]) -> Self {
        let log_probabilities = reader.log_probabilities(rows);
        Self { log_probabilities, predicted: reader.predicted(rows), probes }
    }

    /// The number of classes, and of features for each.
    pub(crate) fn shape(&self) -> (usize, usize) {
        (self.log_probabilities.ncols(), CLASSIFIER_FEATURES + PROBE_FEATURES * self.probes.len())
    }

    /// Writes one row's features, by class. Each source gives a linear and a logarithmic feature,
    /// so that the model can recalibrate it.
    pub(crate) fn write_features(&self, row: usize, mut features: ArrayViewMut2<'_, f64>) {
        let predicted = self.predicted[row];
        let log_probabilities = self.log_probabilities.row(row);
        for (class, mut features) in features.rows_mut().into_iter().enumerate() {
            let gap = log_probabilities[predicted] - log_probabilities[class];
            let gap = gap.clamp(0.0, WIDEST_GAP);
            features[0] = -gap.min(WIDE_GAP);
            features[1] = -gap.ln_1p();
            features[2] = f64::from(class == predicted);
            for (index, probe) in self.probes.iter().enumerate() {
                let first = CLASSIFIER_FEATURES + PROBE_FEATURES * index;
                let score = probe.class_scores[(row, class)];
                features[first] = score.into();
                features[first + 1] = (score.max(0.0) + 0.05).ln().into();
            }
        }
    }
}

impl Pooling {
    /// The classifier's own probabilities, for when there is nothing to learn from.
    pub(crate) fn of_classifier(probes: usize) -> Self {
        let mut weights = Array1::zeros(CLASSIFIER_FEATURES + PROBE_FEATURES * probes);
        weights[0] = 1.0;
        Self { weights }
    }

    /// Fits the weights to the rows' true `classes`.
    pub(crate) fn fit(scores: &ClassScores<'_>, classes: &[usize]) -> Self {
        Self::fit_with_loss(scores, classes).0
    }

    /// Also gives the mean loss of a row, in nats.
    pub(crate) fn fit_with_loss(scores: &ClassScores<'_>, classes: &[usize]) -> (Self, f64) {
        /// So few weights need no more rows × classes than this, or else no more than 1,000 rows.
        const ENOUGH: usize = 250_000;
        let (alternatives, width) = scores.shape();
        let count = classes.len().min((ENOUGH / alternatives).max(1000));
        let rows: Vec<usize> = (0..count).map(|index| index * classes.len() / count).collect();
        let mut features = Array3::zeros((count, alternatives, width));
        ndarray::Zip::from(features.axis_iter_mut(Axis(0)))
            .and(&rows)
            .par_for_each(|features, &row| scores.write_features(row, features));

        // Without evidence, believe the classifier.
        let mut priors = vec![
            Prior { centre: 1.0, ..Prior::either_sign(1.0) },
            Prior::either_sign(1.0),
            Prior::either_sign(1.0),
        ];
        priors.resize(width, Prior::positive(1.0));
        let regression = ConditionalLogit::new(features, pick(classes, &rows));
        let weights = regression.fit(&priors);
        let loss = regression.loss(&weights, &priors) / count as f64;
        (Self { weights }, loss)
    }

    /// Whether loaded weights are for this many probes.
    pub(crate) fn fits(&self, probes: usize) -> bool {
        self.weights.len() == CLASSIFIER_FEATURES + PROBE_FEATURES * probes
    }

    /// A row's pooled log-probabilities, but for a constant.
    pub(crate) fn logits(&self, scores: &ClassScores<'_>, row: usize) -> Array1<f64> {
        let mut features = Array2::zeros(scores.shape());
        scores.write_features(row, features.view_mut());
        features.dot(&self.weights)
    }
}

/// The log-odds that the class is not the predicted one.
pub(crate) fn odds_against(logits: ArrayView1<'_, f64>, predicted: usize) -> f64 {
    let highest = best_other(logits, predicted);
    let others = logits.iter().enumerate().filter(|&(class, _)| class != predicted);
    let total: f64 = others.map(|(_, logit)| (logit - highest).exp()).sum();
    highest + total.ln() - logits[predicted]
}

/// The highest value but for the predicted class's.
pub(crate) fn best_other<T: Copy + Into<f64>>(values: ArrayView1<'_, T>, predicted: usize) -> f64 {
    let others = values.iter().enumerate().filter(|&(class, _)| class != predicted);
    others.map(|(_, &value)| value.into()).fold(f64::MIN, f64::max)
}
