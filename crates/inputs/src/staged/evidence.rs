//! The default's learned features. Each rises with the chance of a mistake.

use faultrank_core::Features;
use faultrank_uncertainty::Metric;
use ndarray::{Array2, Axis, concatenate};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::folds::Folds;
use super::kernel_ridge::CHUNK;
use super::landmarks::{MOST_LANDMARKS, NEIGHBOURHOOD, sample_landmarks};
use super::pooling::{ClassScores, Pooling, best_other, odds_against};
use super::probe::{Probe, ProbeOutput};
use crate::schema::{Reader, Schema};
use crate::training::Training;
use crate::{Error, Family};

/// The metrics that the first learned columns rescale, with distinct orders.
const METRICS: [Metric; 4] =
    [Metric::Margin, Metric::DeepGini, Metric::VanillaSoftmax, Metric::Entropy];
/// The learned columns that are rankers in their own right: the metrics and the pooled odds.
pub(super) const ANCHORS: usize = METRICS.len() + 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Evidence {
    probes: Vec<Probe>,
    pooling: Pooling,
    /// What each predicted class adds to the log-odds of a mistake.
    pub(super) class_risks: Vec<f64>,
}

impl Evidence {
    /// Also returns the labelled rows' columns, from probes that had not seen them. The last
    /// column, the class's risk, is 0 until a later stage has set `class_risks`.
    pub(super) fn fit(
        reader: &Reader<'_, '_>,
        training: Training<'_, '_>,
        folds: &Folds,
    ) -> Result<(Self, Array2<f64>), Error> {
        let Training { known, seed, progress, .. } = training;
        let sample = sample_landmarks(known.rows.len(), MOST_LANDMARKS, seed);
        let families: Vec<_> = reader.schema.supplied().collect();
        let (mut probes, mut outputs) = (Vec::new(), Vec::new());
        for (done, &family) in families.iter().enumerate() {
            progress.report("learning the classes", done, families.len())?;
            if let Some((probe, output)) = Probe::fit(reader, family, known, &sample, folds) {
                probes.push(probe);
                outputs.push(output);
            }
        }
        let scores = ClassScores::new(reader, &known.rows, &outputs);
        let class_risks = vec![0.0; reader.schema.width(Family::Prediction)];
        let evidence = Self { probes, pooling: Pooling::fit(&scores, &known.classes), class_risks };
        let columns = evidence.columns(reader, &known.rows, &scores);
        Ok((evidence, columns))
    }

    /// Whether loaded evidence has the shapes that its methods rely on.
    pub(crate) fn fits(&self, schema: &Schema) -> bool {
        self.probes.iter().all(|probe| probe.fits(schema))
            && self.pooling.fits(self.probes.len())
            && self.class_risks.len() == schema.width(Family::Prediction)
    }

    fn names(&self) -> Vec<String> {
        let metrics = METRICS.iter().map(|metric| format!("log_{metric}"));
        let of_probe = |probe: &Probe| {
            ["prefers_other_class"]
                .iter()
                .chain(&NEIGHBOURHOOD)
                .map(|name| format!("{}_{name}", probe.family()))
                .collect::<Vec<_>>()
        };
        let names = metrics
            .chain(["odds_of_other_class".into()])
            .chain(self.probes.iter().flat_map(of_probe));
        names.chain(["class_risk".into()]).map(|name| Family::Learned.column(name)).collect()
    }

    fn columns(
        &self,
        reader: &Reader<'_, '_>,
        rows: &[usize],
        scores: &ClassScores<'_>,
    ) -> Array2<f64> {
        let probabilities = reader.inputs.probabilities();
        let mut columns = Array2::zeros((rows.len(), self.names().len()));
        ndarray::Zip::indexed(columns.rows_mut()).par_for_each(|at, mut columns| {
            let predicted = scores.predicted[at];
            let gap = scores.log_probabilities[(at, predicted)]
                - best_other(scores.log_probabilities.row(at), predicted);
            let metrics = METRICS.map(|metric| {
                log_scale(
                    metric,
                    probabilities.scores(metric)[rows[at]],
                    probabilities.classes(),
                    gap,
                )
            });
            let of_probe = |output: &ProbeOutput| {
                let support = output.class_scores.row(at);
                [best_other(support, predicted) - f64::from(support[predicted])]
                    .into_iter()
                    .chain(output.neighbourhoods[at])
            };
            let values = metrics
                .into_iter()
                .chain([odds_against(self.pooling.logits(scores, at).view(), predicted)])
                .chain(scores.probes.iter().flat_map(of_probe));
            columns
                .iter_mut()
                .zip(values.chain([self.class_risks[predicted]]))
                .for_each(|(to, value)| *to = value);
        });
        columns
    }

    /// The families' columns and then the learned ones, for rows that were not labelled.
    pub(crate) fn features(
        &self,
        reader: &Reader<'_, '_>,
        families: &[Family],
        rows: &[usize],
    ) -> Result<Features<'static>, Error> {
        let mut learned = Array2::zeros((rows.len(), self.names().len()));
        let chunks = learned.axis_chunks_iter_mut(Axis(0), CHUNK).into_par_iter();
        chunks.zip(rows.par_chunks(CHUNK)).for_each(|(mut learned, rows)| {
            let outputs: Vec<_> =
                self.probes.iter().map(|probe| probe.predict(reader, rows)).collect();
            learned.assign(&self.columns(reader, rows, &ClassScores::new(reader, rows, &outputs)));
        });
        self.join(reader, families, rows, &learned)
    }

    pub(super) fn join(
        &self,
        reader: &Reader<'_, '_>,
        families: &[Family],
        rows: &[usize],
        learned: &Array2<f64>,
    ) -> Result<Features<'static>, Error> {
        let values = concatenate![Axis(1), reader.concatenate(families, rows), *learned];
        Ok(Features::named(values, reader.schema.names(families).into_iter().chain(self.names()))?)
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
