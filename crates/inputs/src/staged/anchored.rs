//! The default for labels that are few, or not a random sample. The score only orders the inputs.
//!
//! score = 0.6 · anchor + strength · Σ wⱼxⱼ
//!
//! The *anchor* needs no labels: it is the [label-free](super::label_free) score, or else the margin.
//! Labels that are too few for probes, or all from one group, go into that score instead.
//!
//! The anchor's slope is fixed, because labels from the top of a ranking span too little of it to fit one, and
//! a model that tries goes wrong on the rest. The xⱼ are the [probes'](super::probe) columns, and the
//! wⱼ come from a logistic regression beside the anchor. The strength, from 0 to 1, stays 0 until a
//! probe clearly knows more than the classifier.
//!
//! The constants were chosen on the subjects of `benches/run inputs`, whose part `rounds` measures them.

use std::time::Instant;

use faultrank_rankers::{Link, Model, Term};
use ndarray::Array2;

use super::conditional_logit::{ConditionalLogit, Prior};
use super::design_matrix::{DesignMatrix, INTERCEPT_PRIOR};
use super::fit::StagedFit;
use super::folds::Folds;
use super::label_free::LabelFree;
use super::learned_features::{COLUMNS_PER_PROBE, LearnedFeatures};
use super::pooling::{ClassScores, Pooling};
use super::probe::{ProbeOutput, can_probe_outputs, probed_families};
use crate::aligned::AlignedInputs;
use crate::error::Error;
use crate::family::Family;
use crate::labels::KnownLabels;
use crate::matrices::{self, select_columns, side_by_side};
use crate::training::Training;

/// The usual slope of the log-odds of a mistake against the anchor.
const ANCHOR_SLOPE: f64 = 0.6;
/// Probes need this many labels. With fewer, the labels correct the label-free classifier instead.
const FEWEST_FOR_PROBES: usize = 30;
/// The log loss, in nats over all rows, that a probe can save by chance.
const GAIN_BY_CHANCE: f64 = 3.0;
/// The saving in nats a row at which a probe of supplied features starts to count.
const SMALL_GAIN: f64 = 0.012;
/// The same for tests that are more easily fooled: a probe of the outputs, which repeats much of
/// the classifier, and any test on right-or-wrong alone.
const LARGE_GAIN: f64 = 0.05;
/// The prior precision of each wⱼ.
const WEIGHT_PRECISION: f64 = 10.0;
/// The prior mean of the weight of a probe's preference for another class. Where nearly every label
/// is a mistake, the regression has little else to go on.
const PREFERENCE_WEIGHT: f64 = 0.25;

pub(crate) fn fit(
    aligned: &AlignedInputs<'_, '_>,
    training: Training<'_, '_>,
) -> Result<StagedFit, Error> {
    let Training { inputs, known, seed, progress, .. } = training;
    let start = Instant::now();
    progress.report("comparing the inputs", 0, 1)?;
    let groups = inputs.groups_of(&known.rows);
    let can_fit_probes = known.rows.len() >= FEWEST_FOR_PROBES && groups.count() > 1;
    let no_labels = KnownLabels::default();
    let label_free = LabelFree::fit(aligned, if can_fit_probes { &no_labels } else { known });
    let mut learned = LearnedFeatures::without_probes(aligned.schema, label_free);

    let mut from_probes = None;
    if can_fit_probes {
        let folds = Folds::new(&groups, seed);
        let out_of_fold = learned.add_probes(aligned, &families(aligned), training, &folds)?;
        from_probes = weigh_probes(aligned, known, &learned, &out_of_fold.outputs);
    }
    if from_probes.is_none() {
        learned.drop_probes();
    }
    let ProbeTerms { intercept, mut terms } = from_probes.unwrap_or_default();
    let column = learned.anchor_column();
    terms.insert(0, Term { column, centre: 0.0, weight: ANCHOR_SLOPE, if_missing: 0.0 });

    let columns = aligned.schema.columns(&[], learned.names(aligned.schema))?;
    let model = Model::new(columns, Link::None, intercept, terms, Vec::new())
        .map_err(faultrank_core::Error::from)?;
    let feature_time = start.elapsed();
    Ok(StagedFit { families: Vec::new(), learned_features: learned, model, feature_time })
}

/// The families to probe. Without embeddings, the pattern of the outputs stands in for them.
fn families(aligned: &AlignedInputs<'_, '_>) -> Vec<Family> {
    let mut families = probed_families(aligned.schema);
    if can_probe_outputs(aligned.schema) && !families.contains(&Family::Embedding) {
        families.push(Family::Prediction);
    }
    families
}

/// What the probes add to the anchor.
#[derive(Default)]
struct ProbeTerms {
    intercept: f64,
    terms: Vec<Term>,
}

/// `None` if the labels do not clearly support any probe.
fn weigh_probes(
    aligned: &AlignedInputs<'_, '_>,
    known: &KnownLabels,
    learned: &LearnedFeatures,
    outputs: &[ProbeOutput],
) -> Option<ProbeTerms> {
    let (columns, _) = learned.columns(aligned, &known.rows, outputs);
    let mut anchor = select_columns(&columns, &[learned.anchor_column()]);
    let anchor_mean = anchor.mean().unwrap_or(0.0);
    for value in matrices::values_mut(&mut anchor) {
        *value -= anchor_mean;
    }

    // Each probe has to earn its place, by predicting the true classes or else the mistakes.
    let loss_without_probes = pooled_loss(aligned, known, &[]);
    let mut kept_columns = Vec::new();
    let mut strength = 0.0_f64;
    for (index, probe) in learned.probes.iter().enumerate() {
        let own_columns = Vec::from_iter(learned.probe_columns(aligned.schema, index));
        let on_classes = loss_without_probes - pooled_loss(aligned, known, &outputs[index..=index]);
        let own_strength = if probe.family() == Family::Prediction {
            strength_of(on_classes, LARGE_GAIN, known)
        } else {
            let design = DesignMatrix::of(&select_columns(&columns, &own_columns));
            let on_mistakes = gain_on_mistakes(&design, &anchor, &known.is_mistake);
            let by_classes = strength_of(on_classes, SMALL_GAIN, known);
            by_classes.max(strength_of(on_mistakes, LARGE_GAIN, known))
        };
        if own_strength > 0.0 {
            kept_columns.extend(own_columns);
            strength = strength.max(own_strength);
        }
    }

    let design = DesignMatrix::of(&select_columns(&columns, &kept_columns));
    let weights = regress_beside_anchor(&design, &anchor, &known.is_mistake);
    let mut terms = Vec::new();
    for (standardised, &weight) in design.columns.iter().zip(&weights[1..]) {
        if weight > 0.0 {
            let column = kept_columns[standardised.column];
            terms.push(Term { column, ..standardised.term(strength * weight) });
        }
    }
    let intercept = weights[0] - ANCHOR_SLOPE * anchor_mean;
    (!terms.is_empty()).then_some(ProbeTerms { intercept, terms })
}

/// The penalised training loss of a row, on the true classes, of the classifier pooled with these probes.
fn pooled_loss(
    aligned: &AlignedInputs<'_, '_>,
    known: &KnownLabels,
    probes: &[ProbeOutput],
) -> f64 {
    let (_, loss) = Pooling::fit(&ClassScores::new(aligned, &known.rows, probes), &known.classes);
    loss
}

/// The intercept and the weights of a design of whole probes, with the anchor's slope held fixed.
fn regress_beside_anchor(
    design: &DesignMatrix,
    anchor: &Array2<f64>,
    is_mistake: &[bool],
) -> Vec<f64> {
    let mut priors = vec![INTERCEPT_PRIOR];
    for standardised in &design.columns {
        // The first of each probe's columns is its preference for another class.
        let is_preference = standardised.column % COLUMNS_PER_PROBE == 0;
        let centre = if is_preference { PREFERENCE_WEIGHT } else { 0.0 };
        priors.push(Prior { centre, ..Prior::positive(WEIGHT_PRECISION) });
    }
    priors.push(Prior { centre: ANCHOR_SLOPE, ..Prior::either_sign(Prior::FIXED) });
    let matrix = side_by_side(&design.matrix, anchor);
    ConditionalLogit::binary(&matrix, is_mistake).fit(&priors).to_vec()
}

/// From 0 at the `needed` gain a row to 1 at twice that.
fn strength_of(gain: f64, needed: f64, known: &KnownLabels) -> f64 {
    let beyond_chance = gain - GAIN_BY_CHANCE / known.rows.len() as f64;
    (beyond_chance / needed - 1.0).clamp(0.0, 1.0)
}

/// The penalised training loss a row that the design's columns save, beside an anchor whose slope is free.
fn gain_on_mistakes(design: &DesignMatrix, anchor: &Array2<f64>, is_mistake: &[bool]) -> f64 {
    let matrix = side_by_side(anchor, &design.matrix);
    let regression = ConditionalLogit::binary(&matrix, is_mistake);
    let loss_with = |precision: f64| {
        // The anchor's slope is as free as the intercept.
        let mut priors = vec![INTERCEPT_PRIOR; 2];
        priors.resize(matrix.ncols(), Prior::positive(precision));
        regression.loss(&regression.fit(&priors), &priors)
    };
    (loss_with(Prior::FIXED) - loss_with(1.0)) / is_mistake.len() as f64
}
