//! The default for a random sample of labels. Each stage starts from the one before, and is kept
//! only as far as held-out rows support it. The score is the log-odds of a mistake.

use std::time::Instant;

use faultrank_rankers::{Link, Model, Term};
use ndarray::aview1;

use super::blend::{Blend, class_risks};
use super::evidence::Evidence;
use super::fit::{Fit, probed_families};
use super::folds::{Folds, pick};
use super::label_free::LabelFree;
use super::trees::{self, Residuals};
use crate::error::Error;
use crate::labels::Known;
use crate::schema::Reader;
use crate::training::Training;

pub(crate) fn fit(reader: &Reader<'_, '_>, training: Training<'_, '_>) -> Result<Fit, Error> {
    let Training { inputs, known, seed, progress, .. } = training;
    let start = Instant::now();
    let folds = Folds::new(&inputs.groups_of(&known.rows), seed);
    // It gets no labels here, since the later stages judge it by them.
    let label_free = LabelFree::fit(reader, &Known::default());
    let mut evidence = Evidence::without_probes(reader, label_free);
    let outputs = evidence.add_probes(reader, &probed_families(reader), training, &folds)?;
    let (mut learned, _) = evidence.columns(reader, &known.rows, &outputs);
    let on_features = start.elapsed();

    progress.report("weighing the evidence", 0, 2)?;
    let mut blend = Blend::fit(learned.view(), evidence.anchors(), &known.is_mistake, &folds)?;
    let predicted = reader.predicted(&known.rows);
    let scores = blend.scores(learned.view());
    evidence.class_risks =
        class_risks(&scores, &predicted, &known.is_mistake, inputs.classes().len());
    let risk = learned.ncols() - 1;
    learned.column_mut(risk).assign(&aview1(&pick(&evidence.class_risks, &predicted)));
    blend.terms.push(Term { column: risk, centre: 0.0, weight: 1.0, if_missing: 0.0 });

    progress.report("weighing the evidence", 1, 2)?;
    let families = trees::families(reader, training.families);
    let features = evidence.join(reader, &families, &known.rows, &learned)?;
    let scores = blend.scores(learned.view());
    let trees = Residuals { features: &features, scores: &scores, known }.trees(&folds)?;
    progress.report("weighing the evidence", 2, 2)?;

    let first_learned = features.columns().len() - learned.ncols();
    for term in &mut blend.terms {
        term.column += first_learned;
    }
    let model =
        Model::new(features.columns().clone(), Link::LOG_ODDS, blend.base, blend.terms, trees)
            .map_err(faultrank_core::Error::from)?;
    Ok(Fit { families, evidence, model, on_features })
}
