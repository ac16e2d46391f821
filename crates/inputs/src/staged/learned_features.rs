//! Stages 1 to 3 as columns for the later ones. Each column rises with the chance of a mistake.
//!
//! | Columns, in order | Hold |
//! | --- | --- |
//! | `log_margin` and three more | An uncertainty metric, spread out like log-odds |
//! | `odds_of_other_class` | The [pooled](super::pooling) log-odds against the prediction |
//! | `odds_without_labels`, if there is that classifier | The same from the [label-free](super::label_free) classifier, mixed with the margin |
//! | `passes_…`, two for an ensemble | How much its members disagree |
//! | `embedding_…` and so on, four for each [probe](super::probe) | How much it prefers another class, and its [`Neighbourhood`](super::landmarks::Neighbourhood) |
//! | `class_risk` | What the predicted class adds in the [blend](super::blend) |

use std::ops::Range;

use faultrank_core::Features;
use faultrank_uncertainty::Metric;
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::folds::Folds;
use super::label_free::LabelFree;
use super::landmarks::NEIGHBOURHOOD_NAMES;
use super::pooling::{ClassScores, Pooling};
use super::probe::{Probe, ProbeOutput, can_probe_outputs};
use crate::aligned::AlignedInputs;
use crate::disagreement::Disagreement;
use crate::error::Error;
use crate::family::Family;
use crate::labels::KnownLabels;
use crate::matrices::{self, CHUNK};
use crate::parallel;
use crate::runner_up::{RunnerUp, best_other_class, log_odds_against};
use crate::sampling::sorted_sample;
use crate::schema::Schema;
use crate::training::Training;

/// The metrics that give distinct orders. The margin is first.
const METRICS: [Metric; 4] =
    [Metric::Margin, Metric::DeepGini, Metric::VanillaSoftmax, Metric::Entropy];
const ENSEMBLE_NAMES: [&str; 2] = ["passes_outvoted", "passes_log_information"];
pub(super) const COLUMNS_PER_PROBE: usize = 1 + NEIGHBOURHOOD_NAMES.len();
/// The margin's share of the label-free score. It costs a little of the gain under a shift, and
/// removes the loss without one.
const MARGIN_SHARE: f64 = 0.3;
const MOST_LANDMARKS: usize = 1024;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct LearnedFeatures {
    pub(super) probes: Vec<Probe>,
    /// It takes any label-free classifier for one more probe, after the others.
    pooling: Pooling,
    /// What each predicted class adds to the log-odds of a mistake.
    pub(super) class_risks: Vec<f64>,
    /// Files of version 1 have none.
    #[serde(default)]
    label_free: Option<LabelFree>,
}

/// What classifiers that had not seen their labels make of the labelled rows.
pub(super) struct OutOfFold {
    /// Each probe's output, and then any label-free classifier's.
    pub(super) outputs: Vec<ProbeOutput>,
    /// The mean log loss of their pooling.
    pooled_loss: f64,
}

impl LearnedFeatures {
    /// Just the metrics, and any label-free classifier.
    pub(super) fn without_probes(schema: &Schema, label_free: Option<LabelFree>) -> Self {
        Self {
            probes: Vec::new(),
            pooling: Pooling::of_classifier(usize::from(label_free.is_some())),
            class_risks: vec![0.0; schema.class_count()],
            label_free,
        }
    }

    /// Fits a probe for each of these families, and then the pooling.
    pub(super) fn add_probes(
        &mut self,
        aligned: &AlignedInputs<'_, '_>,
        families: &[Family],
        training: Training<'_, '_>,
        folds: &Folds,
    ) -> Result<OutOfFold, Error> {
        let Training { known, seed, progress, .. } = training;
        let sample = sorted_sample(known.rows.len(), MOST_LANDMARKS, seed);
        let mut outputs = Vec::new();
        for (done, &family) in families.iter().enumerate() {
            progress.report("learning the classes", done, families.len())?;
            if let Some((probe, output)) = Probe::fit(aligned, family, known, &sample, folds) {
                self.probes.push(probe);
                outputs.push(output);
            }
        }
        outputs.extend(self.label_free_output(aligned, &known.rows));
        let (pooling, pooled_loss) = fit_pooling(aligned, known, &outputs);
        self.pooling = pooling;
        Ok(OutOfFold { outputs, pooled_loss })
    }

    /// Adds a probe of the classifier's own outputs, if the pooling clearly gains by it. It learns
    /// which classes the classifier confuses. Where there is no such pattern it would only add noise.
    pub(super) fn try_probe_of_outputs(
        &mut self,
        aligned: &AlignedInputs<'_, '_>,
        training: Training<'_, '_>,
        folds: &Folds,
        out_of_fold: &mut OutOfFold,
    ) {
        /// The outputs have few columns, so few landmarks describe them.
        const LANDMARKS: usize = 128;
        /// The log loss to save, in nats: so much for each row, and so much in all for chance.
        const GAIN_PER_ROW: f64 = 0.01;
        const GAIN_BY_CHANCE: f64 = 2.0;
        if !can_probe_outputs(aligned.schema) {
            return;
        }
        let known = training.known;
        let sample = sorted_sample(known.rows.len(), LANDMARKS, training.seed);
        let Some((probe, output)) = Probe::fit(aligned, Family::Prediction, known, &sample, folds)
        else {
            return;
        };
        let place = self.probes.len();
        out_of_fold.outputs.insert(place, output);
        let (pooling, pooled_loss) = fit_pooling(aligned, known, &out_of_fold.outputs);
        let needed_gain = GAIN_PER_ROW + GAIN_BY_CHANCE / known.rows.len() as f64;
        if out_of_fold.pooled_loss - pooled_loss > needed_gain {
            self.probes.push(probe);
            self.pooling = pooling;
            out_of_fold.pooled_loss = pooled_loss;
        } else {
            out_of_fold.outputs.remove(place);
        }
    }

    /// Goes back to [`without_probes`](Self::without_probes).
    pub(super) fn drop_probes(&mut self) {
        self.probes.clear();
        self.pooling = Pooling::of_classifier(usize::from(self.label_free.is_some()));
    }

    /// Whether a loaded value has the shapes that its methods rely on.
    pub(crate) fn is_valid_for(&self, schema: &Schema) -> bool {
        let pooled = self.probes.len() + usize::from(self.label_free.is_some());
        self.probes.iter().all(|probe| probe.is_valid_for(schema))
            && self.pooling.is_for_probes(pooled)
            && self.class_risks.len() == schema.class_count()
            && self.label_free.as_ref().is_none_or(|label_free| label_free.is_valid_for(schema))
            && [0, Disagreement::ALL.len()].contains(&schema.width(Family::Ensemble))
    }

    pub(crate) fn has_probes(&self) -> bool {
        !self.probes.is_empty()
    }

    /// Whether the columns hold more than the classifier's outputs do.
    pub(crate) fn has_second_classifier(&self) -> bool {
        self.has_probes() || self.label_free.is_some()
    }

    /// How many of the first columns can rank inputs on their own, and so could lead the blend.
    pub(super) fn lead_candidates(&self) -> usize {
        METRICS.len() + 1 + usize::from(self.label_free.is_some())
    }

    /// The column of the best score that needs no labels: the label-free one, or else the margin.
    pub(super) fn anchor_column(&self) -> usize {
        if self.label_free.is_some() { self.lead_candidates() - 1 } else { 0 }
    }

    /// The columns of the probe at this index. The first is its preference for another class.
    pub(super) fn probe_columns(&self, schema: &Schema, index: usize) -> Range<usize> {
        let of_ensemble = if has_ensemble(schema) { ENSEMBLE_NAMES.len() } else { 0 };
        let first = self.lead_candidates() + of_ensemble + index * COLUMNS_PER_PROBE;
        first..first + COLUMNS_PER_PROBE
    }

    fn width(&self, schema: &Schema) -> usize {
        // The class's risk stands where one more probe would start.
        self.probe_columns(schema, self.probes.len()).start + 1
    }

    pub(super) fn names(&self, schema: &Schema) -> Vec<String> {
        let mut names: Vec<String> = METRICS.iter().map(|metric| format!("log_{metric}")).collect();
        names.push("odds_of_other_class".into());
        if self.label_free.is_some() {
            names.push("odds_without_labels".into());
        }
        if has_ensemble(schema) {
            names.extend(ENSEMBLE_NAMES.map(String::from));
        }
        for family in self.probes.iter().map(Probe::family) {
            names.push(format!("{family}_prefers_other_class"));
            names.extend(NEIGHBOURHOOD_NAMES.map(|name| format!("{family}_{name}")));
        }
        names.push("class_risk".into());
        names.into_iter().map(|name| Family::Learned.column(name)).collect()
    }

    /// The columns of some rows, given the classifiers' `outputs` for them, and each row's runner-up.
    pub(super) fn columns(
        &self,
        aligned: &AlignedInputs<'_, '_>,
        rows: &[usize],
        outputs: &[ProbeOutput],
    ) -> (Array2<f64>, Vec<RunnerUp>) {
        let scores = ClassScores::new(aligned, rows, outputs);
        let chunks = parallel::map_chunks(rows.len(), CHUNK, &|positions| {
            let mut chunk = Rows::default();
            for position in positions {
                self.push_row(aligned, rows[position], position, &scores, &mut chunk);
            }
            chunk
        });
        Rows::join(chunks, self.width(aligned.schema))
    }

    /// The families' columns and then the learned ones, for rows that the fit did not see, and each
    /// row's runner-up.
    pub(crate) fn features(
        &self,
        aligned: &AlignedInputs<'_, '_>,
        families: &[Family],
        rows: &[usize],
    ) -> Result<(Features<'static>, Vec<RunnerUp>), Error> {
        let chunks = parallel::map_chunks(rows.len(), CHUNK, &|positions| {
            let rows = &rows[positions];
            let mut outputs: Vec<ProbeOutput> =
                self.probes.iter().map(|probe| probe.predict(aligned, rows)).collect();
            outputs.extend(self.label_free_output(aligned, rows));
            let (columns, runners_up) = self.columns(aligned, rows, &outputs);
            Rows { values: matrices::values(&columns).to_vec(), runners_up }
        });
        let (columns, runners_up) = Rows::join(chunks, self.width(aligned.schema));
        Ok((self.after_families(aligned, families, rows, &columns)?, runners_up))
    }

    /// The families' columns for these rows, and then the `learned` ones.
    pub(super) fn after_families(
        &self,
        aligned: &AlignedInputs<'_, '_>,
        families: &[Family],
        rows: &[usize],
        learned: &Array2<f64>,
    ) -> Result<Features<'static>, Error> {
        let values = matrices::side_by_side(&aligned.concatenate(families, rows), learned);
        let columns = aligned.schema.columns(families, self.names(aligned.schema))?;
        Ok(Features::new(values, columns)?)
    }

    /// Adds the input in `row`, which is at this `position` of the scores, to the `chunk`.
    fn push_row(
        &self,
        aligned: &AlignedInputs<'_, '_>,
        row: usize,
        position: usize,
        scores: &ClassScores<'_>,
        chunk: &mut Rows,
    ) {
        let values = &mut chunk.values;
        let (probes, label_free) = scores.probes.split_at(self.probes.len());
        let predicted = scores.predicted[position];

        let logs = matrices::row(&scores.log_probabilities, position);
        let gap = logs[predicted] - logs[best_other_class(logs, predicted)];
        let metrics = METRICS.map(|metric| {
            let value = aligned.inputs.probabilities().scores(metric)[row];
            like_log_odds(metric, value, logs.len(), gap)
        });
        values.extend(metrics);

        let mut best_logits = self.pooling.logits(scores, position);
        values.push(log_odds_against(&best_logits, predicted));
        if let Some(label_free) = label_free.first() {
            let probabilities = matrices::row(&label_free.class_scores, position);
            let logits: Vec<f64> =
                probabilities.iter().map(|&own| f64::from(own).max(1e-30).ln()).collect();
            let log_odds = log_odds_against(&logits, predicted);
            values.push((1.0 - MARGIN_SHARE) * log_odds + MARGIN_SHARE * metrics[0]);
            if probes.is_empty() {
                // Then no pooling may have been fitted, and this knows more than the classifier.
                best_logits = logits;
            }
        }
        if has_ensemble(aligned.schema) {
            let measure = |which| aligned.column(Family::Ensemble, which as usize, &[row])[0];
            values.push(measure(Disagreement::VariationRatio));
            values.push((measure(Disagreement::MutualInformation) + 1e-6).ln());
        }
        for probe in probes {
            let own = matrices::row(&probe.class_scores, position);
            values
                .push(f64::from(own[best_other_class(own, predicted)]) - f64::from(own[predicted]));
            values.extend(probe.neighbourhoods[position]);
        }
        values.push(self.class_risks[predicted]);
        chunk.runners_up.push(RunnerUp::of(&best_logits, predicted));
    }

    fn label_free_output(
        &self,
        aligned: &AlignedInputs<'_, '_>,
        rows: &[usize],
    ) -> Option<ProbeOutput> {
        let label_free = self.label_free.as_ref()?;
        let class_count = aligned.schema.class_count();
        let class_scores = matrices::from_chunks(rows.len(), class_count, &|positions| {
            label_free.predict(aligned, &rows[positions])
        });
        Some(ProbeOutput { class_scores, neighbourhoods: Vec::new() })
    }
}

/// The learned columns of some rows, row after row, and each row's runner-up.
#[derive(Default)]
struct Rows {
    values: Vec<f64>,
    runners_up: Vec<RunnerUp>,
}

impl Rows {
    fn join(chunks: Vec<Self>, width: usize) -> (Array2<f64>, Vec<RunnerUp>) {
        let mut all = Self::default();
        for mut chunk in chunks {
            all.values.append(&mut chunk.values);
            all.runners_up.append(&mut chunk.runners_up);
        }
        (matrices::from_values(all.runners_up.len(), width, all.values), all.runners_up)
    }
}

fn has_ensemble(schema: &Schema) -> bool {
    schema.width(Family::Ensemble) > 0
}

fn fit_pooling(
    aligned: &AlignedInputs<'_, '_>,
    known: &KnownLabels,
    outputs: &[ProbeOutput],
) -> (Pooling, f64) {
    Pooling::fit(&ClassScores::new(aligned, &known.rows, outputs), &known.classes)
}

/// A metric's `value` in the same order, but spread out like log-odds.
///
/// Where the classifier is so sure that the metric underflows to 0, the `gap` between its two highest
/// log-probabilities carries the order on. Very low values are compressed by a logarithm, so that
/// such rows do not dominate a fit.
fn like_log_odds(metric: Metric, value: f64, class_count: usize, gap: f64) -> f64 {
    const SMALLEST_VALUE: f64 = 1e-300;
    /// −ln of the smallest value.
    const GAP_AT_SMALLEST: f64 = 691.0;
    const COMPRESSED_BELOW: f64 = -12.0;
    /// Keeps the log-odds finite at the metric's highest value.
    const HEADROOM: f64 = 1.1;
    let highest = if metric == Metric::Entropy { (class_count as f64).ln() } else { 1.0 };
    let log_odds = if value > SMALLEST_VALUE {
        (value / (HEADROOM * highest - value)).ln()
    } else {
        -gap.clamp(GAP_AT_SMALLEST, 1e6)
    };
    if log_odds < COMPRESSED_BELOW {
        COMPRESSED_BELOW - (COMPRESSED_BELOW - log_odds).ln_1p()
    } else {
        log_odds
    }
}
