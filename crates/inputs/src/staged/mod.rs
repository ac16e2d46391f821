//! The default method. Each stage starts from the one before, and is kept only as far as held-out
//! rows support it.
//!
//! 1. [`evidence`] learns from the *true classes*: a [`probe`] and nearest [`landmarks`] for each
//!    feature family, and their [`pooling`] with the classifier's own probabilities.
//! 2. [`blend`] is a logistic model of that evidence, shrunk towards its best single ranker, and
//!    then each predicted class's risk.
//! 3. Shallow [`trees`] are boosted from that score.

mod blend;
pub(crate) mod conditional_logit;
mod evidence;
pub(crate) mod folds;
pub(crate) mod kernel_ridge;
pub(crate) mod landmarks;
pub(crate) mod log_loss;
pub(crate) mod pooling;
pub(crate) mod probe;
pub(crate) mod scaling;
mod trees;

use std::time::{Duration, Instant};

use faultrank_rankers::{Link, Model, Term};

use self::blend::Blend;
pub(crate) use self::evidence::Evidence;
use self::folds::{Folds, pick};
use self::trees::Residuals;
use crate::labels::Known;
use crate::schema::Reader;
use crate::training::Training;
use crate::{Error, Family, Inputs, Note};

/// Learning needs this many mistakes, and this many correct inputs.
pub(crate) const FEWEST_OF_A_KIND: usize = 10;

/// Why these labels are not enough, if they are not.
pub(crate) fn obstacle(inputs: &Inputs<'_>, known: &Known) -> Option<Note> {
    let (labelled, mistakes) = (known.rows.len(), known.mistakes());
    if mistakes.min(labelled - mistakes) < FEWEST_OF_A_KIND {
        return Some(Note::TooFewLabels { labelled, mistakes });
    }
    (inputs.groups_of(&known.rows).count() < 2).then_some(Note::OneGroup)
}

pub(crate) struct Fit {
    /// The families whose columns the model sees directly.
    pub(crate) families: Vec<Family>,
    pub(crate) evidence: Evidence,
    pub(crate) model: Model,
    pub(crate) on_features: Duration,
}

pub(crate) fn fit(reader: &Reader<'_, '_>, training: Training<'_, '_>) -> Result<Fit, Error> {
    let Training { inputs, known, seed, progress, .. } = training;
    let start = Instant::now();
    let folds = Folds::new(&inputs.groups_of(&known.rows), seed);
    let (mut evidence, mut learned) = Evidence::fit(reader, training, &folds)?;
    let on_features = start.elapsed();

    progress.report("weighing the evidence", 0, 2)?;
    let mut blend = Blend::fit(learned.view(), &known.is_mistake, &folds)?;
    let predicted = reader.predicted(&known.rows);
    evidence.class_risks = blend::class_risks(
        &blend.scores(learned.view()),
        &predicted,
        &known.is_mistake,
        inputs.classes().len(),
    );
    let risk = learned.ncols() - 1;
    learned.column_mut(risk).assign(&ndarray::aview1(&pick(&evidence.class_risks, &predicted)));
    blend.terms.push(Term { column: risk, centre: 0.0, weight: 1.0, if_missing: 0.0 });

    progress.report("weighing the evidence", 1, 2)?;
    let families = trees::families(reader, training.families);
    let features = evidence.join(reader, &families, &known.rows, &learned)?;
    let trees = Residuals { features: &features, scores: &blend.scores(learned.view()), known }
        .trees(&folds)?;
    progress.report("weighing the evidence", 2, 2)?;

    let first_learned = features.columns().len() - learned.ncols();
    let terms = blend
        .terms
        .iter()
        .map(|&term| Term { column: first_learned + term.column, ..term })
        .collect();
    let model = Model::new(features.columns().clone(), Link::LOG_ODDS, blend.base, terms, trees)
        .map_err(faultrank_core::Error::from)?;
    Ok(Fit { families, evidence, model, on_features })
}
