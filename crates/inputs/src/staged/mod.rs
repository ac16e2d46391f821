//! The default method. Each stage starts from the one before, and is kept only as far as held-out
//! rows support it.
//!
//! 1. [`evidence`] learns from the *true classes*: a [`probe`] and nearest [`landmarks`] for each
//!    feature family, and their [`pooling`] with the classifier's own probabilities.
//! 2. [`blend`] is a logistic model of that evidence, shrunk towards its best single ranker, and
//!    then each predicted class's risk.
//! 3. Shallow [`trees`] are boosted from that score.

mod blend;
mod choice;
mod evidence;
mod folds;
mod landmarks;
mod pooling;
mod probe;
mod trees;

use std::time::{Duration, Instant};

use faultrank_rankers::{Link, Model, Term};

use self::blend::Blend;
pub(crate) use self::evidence::Evidence;
use self::folds::{Folds, pick};
use self::trees::Residuals;
use crate::labels::Known;
use crate::prioritiser::Fitting;
use crate::schema::Reader;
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

pub(crate) fn fit(reader: &Reader<'_, '_>, fitting: Fitting<'_, '_>) -> Result<Fit, Error> {
    let Fitting { inputs, known, seed, progress, .. } = fitting;
    let start = Instant::now();
    let folds = Folds::new(&inputs.groups_of(&known.rows), seed);
    let (mut evidence, mut learned) = Evidence::fit(reader, fitting, &folds)?;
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
    let families = trees::families(reader, fitting.families);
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

fn probability(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// Whether `new` log-odds beat `old` ones in log loss by more than one standard error.
fn is_improvement(old: &[f64], new: &[f64], is_mistake: &[bool]) -> bool {
    let losses = |scores: &[f64]| -> Vec<f64> {
        let loss = |(&score, &is_mistake): (&f64, &bool)| {
            -probability(if is_mistake { score } else { -score }).max(1e-15).ln()
        };
        scores.iter().zip(is_mistake).map(loss).collect()
    };
    faultrank_stats::paired_t_test(&losses(old), &losses(new)).is_ok_and(|test| test.t > 1.0)
}
