//! The default for labels that are few, or not a random sample. The score only orders the inputs.
//!
//! Labels from the top of a ranking span so little of the margin that its slope cannot be fitted,
//! and a model that tries goes wrong on the rest. So the starting score, which needs no labels, is
//! an offset with a fixed slope: score = 0.6 · start + strength · Σ wⱼxⱼ. The xⱼ are the probes'
//! evidence, and the strength stays 0 until the probes clearly know more than the classifier.
//!
//! The constants were chosen on the subjects of `benches/run inputs`, which measures them again.

use std::time::Instant;

use faultrank_rankers::{Link, Model, Term};
use ndarray::{Array2, Axis};

use super::conditional_logit::{ConditionalLogit, Prior};
use super::design::Design;
use super::evidence::Evidence;
use super::fit::{Fit, probed_families};
use super::folds::Folds;
use super::label_free::LabelFree;
use super::pooling::{ClassScores, Pooling};
use super::probe::ProbeOutput;
use crate::error::Error;
use crate::family::Family;
use crate::labels::Known;
use crate::schema::Reader;
use crate::training::Training;

/// The usual slope of the log-odds of a mistake against the starting score.
const STARTING_SLOPE: f64 = 0.6;
/// Probes need this many labels. With fewer, the labels correct the label-free classifier instead.
const FEWEST_FOR_PROBES: usize = 30;
/// The loss, in nats over all rows, that probes can save by chance.
const GAIN_BY_CHANCE: f64 = 3.0;
/// The gain in nats a row at which probes of supplied features start to count.
const SMALL_GAIN: f64 = 0.012;
/// The same for tests that are more easily fooled: a probe of the outputs, which repeats much of
/// the classifier, and any test on right-or-wrong alone.
const LARGE_GAIN: f64 = 0.05;
const SHRINKAGE: f64 = 10.0;

pub(crate) fn fit(reader: &Reader<'_, '_>, training: Training<'_, '_>) -> Result<Fit, Error> {
    let Training { inputs, known, seed, progress, .. } = training;
    let start = Instant::now();
    progress.report("comparing the inputs", 0, 1)?;
    let groups = inputs.groups_of(&known.rows);
    let can_cross_validate = known.rows.len() >= FEWEST_FOR_PROBES && groups.count() > 1;
    let no_labels = Known::default();
    let label_free = LabelFree::fit(reader, if can_cross_validate { &no_labels } else { known });
    let mut evidence = Evidence::without_probes(reader, label_free);

    let (mut base, mut terms) = (0.0, Vec::new());
    if can_cross_validate {
        let families = families(reader);
        let outputs =
            evidence.add_probes(reader, &families, training, &Folds::new(&groups, seed))?;
        (base, terms) = probe_terms(reader, known, &evidence, &outputs);
    }
    if terms.is_empty() {
        evidence.drop_probes();
        base = 0.0;
    }
    let column = evidence.starting_column();
    terms.push(Term { column, centre: 0.0, weight: STARTING_SLOPE, if_missing: 0.0 });
    terms.sort_by_key(|term| term.column);
    let columns = reader.schema.columns(&[], evidence.names(reader.schema))?;
    let model = Model::new(columns, Link::None, base, terms, Vec::new())
        .map_err(faultrank_core::Error::from)?;
    Ok(Fit { families: Vec::new(), evidence, model, on_features: start.elapsed() })
}

/// Without embeddings, the pattern of the outputs stands in for them.
fn families(reader: &Reader<'_, '_>) -> Vec<Family> {
    let mut families = probed_families(reader);
    let has_patterns = (3..=128).contains(&reader.schema.width(Family::Prediction));
    if has_patterns && !families.contains(&Family::Embedding) {
        families.push(Family::Prediction);
    }
    families
}

/// The intercept and the probes' terms, of which there are none if the labels do not clearly support them.
fn probe_terms(
    reader: &Reader<'_, '_>,
    known: &Known,
    evidence: &Evidence,
    outputs: &[ProbeOutput],
) -> (f64, Vec<Term>) {
    /// The learned columns of one probe. The first is its preference for another class.
    const PER_PROBE: usize = 4;
    let (learned, _) = evidence.columns(reader, &known.rows, outputs);
    let first = learned.ncols() - 1 - PER_PROBE * evidence.probes.len();
    let offset = learned.column(evidence.starting_column()).insert_axis(Axis(1));
    let mean_offset = offset.mean().unwrap_or(0.0);
    let offset = &offset - mean_offset;
    let loss_alone =
        Pooling::fit_with_loss(&ClassScores::new(reader, &known.rows, &[]), &known.classes).1;

    // Each probe has to earn its place, by the true classes or else by the mistakes.
    let mut kept = Vec::new();
    let mut strength = 0.0_f64;
    for (index, (probe, output)) in evidence.probes.iter().zip(outputs).enumerate() {
        let columns = Vec::from_iter(first + PER_PROBE * index..first + PER_PROBE * (index + 1));
        let scores = ClassScores::new(reader, &known.rows, std::slice::from_ref(output));
        let gain = loss_alone - Pooling::fit_with_loss(&scores, &known.classes).1;
        let own = if probe.family() == Family::Prediction {
            strength_of(gain, LARGE_GAIN, known)
        } else {
            let design = Design::of(learned.select(Axis(1), &columns).view());
            let on_mistakes = gain_on_mistakes(&design, &offset, &known.is_mistake);
            strength_of(gain, SMALL_GAIN, known).max(strength_of(on_mistakes, LARGE_GAIN, known))
        };
        if own > 0.0 {
            kept.extend(columns);
            strength = strength.max(own);
        }
    }

    let design = Design::of(learned.select(Axis(1), &kept).view());
    let mut priors = vec![Prior::either_sign(0.01)];
    // Where nearly every label is a mistake the data say little, and the preference is trusted.
    priors.extend(design.columns.iter().map(|own| Prior {
        centre: if own.column % PER_PROBE == 0 { 0.25 } else { 0.0 },
        ..Prior::positive(SHRINKAGE)
    }));
    priors.push(Prior { centre: STARTING_SLOPE, ..Prior::either_sign(Prior::FIXED) });
    let matrix = ndarray::concatenate![Axis(1), design.matrix, offset];
    let weights = ConditionalLogit::binary(matrix.view(), &known.is_mistake).fit(&priors);
    let weighted =
        design.columns.iter().zip(weights.iter().skip(1)).filter(|(_, weight)| **weight > 0.0);
    let terms = weighted
        .map(|(own, weight)| Term { column: kept[own.column], ..own.term(strength * weight) })
        .collect();
    (weights[0] - STARTING_SLOPE * mean_offset, terms)
}

/// From 0 at the `needed` gain a row to 1 at twice that.
fn strength_of(gain: f64, needed: f64, known: &Known) -> f64 {
    let beyond_chance = gain - GAIN_BY_CHANCE / known.rows.len() as f64;
    (beyond_chance / needed - 1.0).clamp(0.0, 1.0)
}

/// The loss a row that the design's columns save, beside an offset whose slope is free.
fn gain_on_mistakes(design: &Design, offset: &Array2<f64>, is_mistake: &[bool]) -> f64 {
    let matrix = ndarray::concatenate![Axis(1), *offset, design.matrix];
    let regression = ConditionalLogit::binary(matrix.view(), is_mistake);
    let [without, with] = [Prior::FIXED, 1.0].map(|precision| {
        let mut priors = vec![Prior::either_sign(0.01); 2];
        priors.resize(matrix.ncols(), Prior::positive(precision));
        regression.loss(&regression.fit(&priors), &priors)
    });
    (without - with) / is_mistake.len() as f64
}
