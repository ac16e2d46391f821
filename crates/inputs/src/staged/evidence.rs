//! The default's learned features. Each rises with the chance of a mistake.

use faultrank_core::Features;
use faultrank_uncertainty::Metric;
use ndarray::{Array1, Array2, Axis, concatenate};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::folds::Folds;
use super::kernel_ridge::{CHUNK, in_chunks};
use super::label_free::LabelFree;
use super::landmarks::{MOST_LANDMARKS, NEIGHBOURHOOD, sample_landmarks};
use super::pooling::{ClassScores, Pooling, best_other, odds_against};
use super::probe::{Probe, ProbeOutput};
use crate::disagreement::Disagreement;
use crate::error::Error;
use crate::family::Family;
use crate::rival::Rival;
use crate::schema::{Reader, Schema};
use crate::training::Training;

/// The metrics that the first learned columns rescale, with distinct orders.
const METRICS: [Metric; 4] =
    [Metric::Margin, Metric::DeepGini, Metric::VanillaSoftmax, Metric::Entropy];
/// The margin's share of the label-free score. It costs a little of the gain under a shift, and
/// removes the loss without one.
const MARGIN_SHARE: f64 = 0.3;

/// The learned columns are, in order: the metrics, the pooled odds, any label-free score, two for
/// any ensemble, four for each probe, and the class's risk.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Evidence {
    pub(super) probes: Vec<Probe>,
    /// It takes any label-free classifier for one more probe, after the others.
    pub(super) pooling: Pooling,
    /// What each predicted class adds to the log-odds of a mistake.
    pub(super) class_risks: Vec<f64>,
    #[serde(default)]
    label_free: Option<LabelFree>,
}

impl Evidence {
    /// Evidence that has learned nothing from labels, but for what `label_free` has.
    pub(super) fn without_probes(reader: &Reader<'_, '_>, label_free: Option<LabelFree>) -> Self {
        Self {
            probes: Vec::new(),
            pooling: Pooling::of_classifier(usize::from(label_free.is_some())),
            class_risks: vec![0.0; reader.schema.width(Family::Prediction)],
            label_free,
        }
    }

    /// Fits a probe for each of these families, and the pooling. Gives the outputs for the labelled
    /// rows, from probes that had not seen them.
    pub(super) fn add_probes(
        &mut self,
        reader: &Reader<'_, '_>,
        families: &[Family],
        training: Training<'_, '_>,
        folds: &Folds,
    ) -> Result<Vec<ProbeOutput>, Error> {
        let Training { known, seed, progress, .. } = training;
        let sample = sample_landmarks(known.rows.len(), MOST_LANDMARKS, seed);
        let mut outputs = Vec::new();
        for (done, &family) in families.iter().enumerate() {
            progress.report("learning the classes", done, families.len())?;
            if let Some((probe, output)) = Probe::fit(reader, family, known, &sample, folds) {
                self.probes.push(probe);
                outputs.push(output);
            }
        }
        outputs.extend(self.label_free_output(reader, &known.rows));
        self.pooling =
            Pooling::fit(&ClassScores::new(reader, &known.rows, &outputs), &known.classes);
        Ok(outputs)
    }

    /// Goes back to [`without_probes`](Self::without_probes).
    pub(super) fn drop_probes(&mut self) {
        self.probes.clear();
        self.pooling = Pooling::of_classifier(usize::from(self.label_free.is_some()));
    }

    /// Whether loaded evidence has the shapes that its methods rely on.
    pub(crate) fn fits(&self, schema: &Schema) -> bool {
        self.probes.iter().all(|probe| probe.fits(schema))
            && self.pooling.fits(self.probes.len() + usize::from(self.label_free.is_some()))
            && self.class_risks.len() == schema.width(Family::Prediction)
            && self.label_free.as_ref().is_none_or(|label_free| label_free.fits(schema))
            && [0, Disagreement::ALL.len()].contains(&schema.width(Family::Ensemble))
    }

    pub(crate) fn has_probes(&self) -> bool {
        !self.probes.is_empty()
    }

    /// Whether it knows more than the classifier's outputs.
    pub(super) fn is_informed(&self) -> bool {
        self.has_probes() || self.label_free.is_some()
    }

    /// The number of leading columns that are rankers in their own right.
    pub(super) fn anchors(&self) -> usize {
        METRICS.len() + 1 + usize::from(self.label_free.is_some())
    }

    /// The column of the best score that needs no labels: the label-free one, or else the margin.
    pub(super) fn starting_column(&self) -> usize {
        if self.label_free.is_some() { self.anchors() - 1 } else { 0 }
    }

    pub(super) fn names(&self, schema: &Schema) -> Vec<String> {
        let mut names: Vec<String> = METRICS.iter().map(|metric| format!("log_{metric}")).collect();
        names.push("odds_of_other_class".into());
        if self.label_free.is_some() {
            names.push("odds_without_labels".into());
        }
        if schema.width(Family::Ensemble) > 0 {
            names.extend(["passes_outvoted".into(), "passes_log_information".into()]);
        }
        for family in self.probes.iter().map(Probe::family) {
            names.push(format!("{family}_prefers_other_class"));
            names.extend(NEIGHBOURHOOD.map(|name| format!("{family}_{name}")));
        }
        names.push("class_risk".into());
        names.into_iter().map(|name| Family::Learned.column(name)).collect()
    }

    /// The learned columns of some rows, and each row's likeliest other class.
    pub(super) fn columns(
        &self,
        reader: &Reader<'_, '_>,
        rows: &[usize],
        outputs: &[ProbeOutput],
    ) -> (Array2<f64>, Vec<Rival>) {
        let scores = ClassScores::new(reader, rows, outputs);
        let positions = (0..rows.len()).into_par_iter().with_min_len(CHUNK);
        let (values, rivals): (Vec<Vec<f64>>, Vec<Rival>) =
            positions.map(|at| self.row(reader, rows[at], at, &scores)).unzip();
        let shape = (rows.len(), values.first().map_or(0, Vec::len));
        (Array2::from_shape_vec(shape, values.concat()).expect("rows of one length"), rivals)
    }

    /// The values of the input in `row`, which is at position `at` of the scores.
    fn row(
        &self,
        reader: &Reader<'_, '_>,
        row: usize,
        at: usize,
        scores: &ClassScores<'_>,
    ) -> (Vec<f64>, Rival) {
        let outputs = scores.probes;
        let probabilities = reader.inputs.probabilities();
        let predicted = scores.predicted[at];
        let logs = scores.log_probabilities.row(at);
        let gap = logs[predicted] - best_other(logs, predicted);
        let mut values = Vec::with_capacity(16);
        for metric in METRICS {
            values.push(log_scale(metric, probabilities.scores(metric)[row], logs.len(), gap));
        }
        let mut logits: Array1<f64> = self.pooling.logits(scores, at);
        values.push(odds_against(logits.view(), predicted));
        if let Some(ProbeOutput { class_scores: label_free, .. }) = outputs.get(self.probes.len()) {
            let own = label_free.row(at).mapv(|probability| f64::from(probability).max(1e-30).ln());
            let odds = odds_against(own.view(), predicted);
            values.push((1.0 - MARGIN_SHARE) * odds + MARGIN_SHARE * values[0]);
            if self.probes.is_empty() {
                logits = own;
            }
        }
        if reader.schema.width(Family::Ensemble) > 0 {
            let of = |measure: Disagreement| {
                reader.column(Family::Ensemble, measure as usize, &[row]).sum::<f64>()
            };
            values.push(of(Disagreement::VariationRatio));
            values.push((of(Disagreement::MutualInformation) + 1e-6).ln());
        }
        for probe in &outputs[..self.probes.len()] {
            let own = probe.class_scores.row(at);
            values.push(best_other(own, predicted) - f64::from(own[predicted]));
            values.extend(probe.neighbourhoods[at]);
        }
        values.push(self.class_risks[predicted]);
        (values, Rival::of(logits.view(), predicted))
    }

    /// The families' columns and then the learned ones, for rows that were not labelled.
    pub(crate) fn features(
        &self,
        reader: &Reader<'_, '_>,
        families: &[Family],
        rows: &[usize],
    ) -> Result<(Features<'static>, Vec<Rival>), Error> {
        let chunks: Vec<_> = rows
            .par_chunks(CHUNK)
            .map(|rows| self.columns(reader, rows, &self.outputs(reader, rows)))
            .collect();
        let mut learned = Array2::zeros((0, self.names(reader.schema).len()));
        let mut rivals = Vec::with_capacity(rows.len());
        for (columns, own_rivals) in chunks {
            learned.append(Axis(0), columns.view()).expect("a value for each name");
            rivals.extend(own_rivals);
        }
        Ok((self.join(reader, families, rows, &learned)?, rivals))
    }

    fn outputs(&self, reader: &Reader<'_, '_>, rows: &[usize]) -> Vec<ProbeOutput> {
        let probes = self.probes.iter().map(|probe| probe.predict(reader, rows));
        probes.chain(self.label_free_output(reader, rows)).collect()
    }

    fn label_free_output(&self, reader: &Reader<'_, '_>, rows: &[usize]) -> Option<ProbeOutput> {
        let label_free = self.label_free.as_ref()?;
        let class_scores = in_chunks(rows, |rows| label_free.predict(reader, rows));
        Some(ProbeOutput { class_scores, neighbourhoods: Vec::new() })
    }

    pub(super) fn join(
        &self,
        reader: &Reader<'_, '_>,
        families: &[Family],
        rows: &[usize],
        learned: &Array2<f64>,
    ) -> Result<Features<'static>, Error> {
        let values = concatenate![Axis(1), reader.concatenate(families, rows), *learned];
        Ok(Features::new(values, reader.schema.columns(families, self.names(reader.schema))?)?)
    }
}

/// A metric in the same order, but spread out like log-odds.
///
/// Far into saturation, where the metric may be 0, it goes on by the gap between the two highest
/// log-probabilities, and slowly, so that such rows do not dominate a fit.
fn log_scale(metric: Metric, value: f64, classes: usize, gap: f64) -> f64 {
    const BEND: f64 = 12.0;
    let highest = if metric == Metric::Entropy { (classes as f64).ln() } else { 1.0 };
    let odds = if value > 1e-300 {
        (value / (1.1 * highest - value)).ln()
    } else {
        -gap.clamp(691.0, 1e6)
    };
    if odds < -BEND { -BEND - (-BEND - odds).ln_1p() } else { odds }
}
