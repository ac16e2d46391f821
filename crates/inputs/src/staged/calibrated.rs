//! The default for a random sample of labels: all five [stages](super). The score is the log-odds
//! of a mistake.
//!
//! The families' probes and their pooling are always fitted. Held-out rows decide whether the outputs
//! get a probe too, how far the blend strays from its lead, and whether there are trees.

use std::time::Instant;

use faultrank_rankers::{Link, Model, Term};

use super::blend::{Blend, class_risks};
use super::fit::StagedFit;
use super::folds::Folds;
use super::label_free::LabelFree;
use super::learned_features::LearnedFeatures;
use super::probe::probed_families;
use super::trees::{self, TreeStage};
use crate::aligned::AlignedInputs;
use crate::error::Error;
use crate::labels::KnownLabels;
use crate::training::Training;

pub(crate) fn fit(
    aligned: &AlignedInputs<'_, '_>,
    training: Training<'_, '_>,
) -> Result<StagedFit, Error> {
    let Training { inputs, known, seed, progress, .. } = training;
    let start = Instant::now();
    let folds = Folds::new(&inputs.groups_of(&known.rows), seed);

    // Stage 1 gets no labels, because the later stages judge it by them.
    let label_free = LabelFree::fit(aligned, &KnownLabels::default());
    let mut learned = LearnedFeatures::without_probes(aligned.schema, label_free);

    // Stages 2 and 3.
    let families = probed_families(aligned.schema);
    let mut out_of_fold = learned.add_probes(aligned, &families, training, &folds)?;
    learned.try_probe_of_outputs(aligned, training, &folds, &mut out_of_fold);
    let (mut columns, _) = learned.columns(aligned, &known.rows, &out_of_fold.outputs);
    let feature_time = start.elapsed();

    // Stage 4. The classes' risks fill the last column, which has been 0 so far.
    progress.report("weighing the evidence", 0, 2)?;
    let mut blend = Blend::fit(&columns, learned.lead_candidates(), &known.is_mistake, &folds)?;
    let predicted = aligned.predicted(&known.rows);
    let class_count = aligned.schema.class_count();
    learned.class_risks =
        class_risks(&blend.scores(&columns), &predicted, &known.is_mistake, class_count);
    let risk_column = columns.ncols() - 1;
    for (position, &class) in predicted.iter().enumerate() {
        columns[(position, risk_column)] = learned.class_risks[class];
    }
    blend.terms.push(Term { column: risk_column, centre: 0.0, weight: 1.0, if_missing: 0.0 });

    // Stage 5.
    progress.report("weighing the evidence", 1, 2)?;
    let families = trees::families(aligned.schema, training.families, known.rows.len());
    let features = learned.after_families(aligned, &families, &known.rows, &columns)?;
    let blend_scores = blend.scores(&columns);
    let trees =
        TreeStage { features: &features, blend_scores: &blend_scores, known }.fit(&folds)?;
    progress.report("weighing the evidence", 2, 2)?;

    // The model counts its columns from the families', which come before the learned ones.
    let first_learned = features.columns().len() - columns.ncols();
    for term in &mut blend.terms {
        term.column += first_learned;
    }
    let all_columns = features.columns().clone();
    let model = Model::new(all_columns, Link::LOG_ODDS, blend.intercept, blend.terms, trees)
        .map_err(faultrank_core::Error::from)?;
    Ok(StagedFit { families, learned_features: learned, model, feature_time })
}
