//! The default method. Each stage starts from the one before, and is kept only as far as held-out
//! rows support it.
//!
//! 1. [`evidence`] learns from the *true classes*: a [`probe`] and nearest [`landmarks`] for each
//!    feature family, and their [`pooling`] with the classifier's own probabilities.
//! 2. [`blend`] is a logistic model of that evidence, shrunk towards its best single ranker, and
//!    then each predicted class's risk.
//! 3. Shallow trees are boosted from that score.

mod algebra;
mod blend;
mod choice;
mod evidence;
mod folds;
mod landmarks;
mod pooling;
mod probe;

use std::time::{Duration, Instant};

use faultrank_core::{Examples, Features, Ranker, Silent};
use faultrank_rankers::{Boosting, Link, Model, Term, Tree};
use rayon::prelude::*;

use self::blend::Blend;
pub(crate) use self::evidence::Evidence;
use self::folds::{Fold, Folds, pick};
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
    let families = families_for_trees(reader, fitting.families);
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

/// One column of a wide embedding, or of hundreds of classes, tells a shallow tree next to nothing.
fn families_for_trees(reader: &Reader<'_, '_>, families: &[Family]) -> Vec<Family> {
    const WIDE: usize = 128;
    let is_wide = |family| {
        matches!(family, Family::Embedding | Family::Prediction)
            && reader.schema.width(family) > WIDE
    };
    families.iter().copied().filter(|&family| !is_wide(family)).collect()
}

/// What the earlier stages left for trees to explain.
struct Residuals<'a> {
    features: &'a Features<'static>,
    scores: &'a [f64],
    known: &'a Known,
}

impl Residuals<'_> {
    const RATE: f64 = 0.1;

    /// Trees at the strength that suits held-out rows best, or none.
    fn trees(&self, folds: &Folds) -> Result<Vec<Tree>, Error> {
        let by_fold = folds.all().par_iter().map(|fold| self.held_out_steps(fold));
        let steps = folds.merge(by_fold.collect::<Result<_, _>>()?);
        let mut best = (0.0, self.scores.to_vec());
        for strength in [0.25, 0.5, 1.0, 1.5] {
            let scores: Vec<f64> = self
                .scores
                .iter()
                .zip(&steps)
                .map(|(score, step)| score + strength * step)
                .collect();
            if is_improvement(&best.1, &scores, &self.known.is_mistake) {
                best = (strength, scores);
            }
        }
        if best.0 == 0.0 {
            return Ok(Vec::new());
        }
        let all: Vec<usize> = (0..self.scores.len()).collect();
        Ok(self.boost(&all, Self::RATE * best.0 * best.0.max(1.0))?.trees().to_vec())
    }

    fn held_out_steps(&self, fold: &Fold) -> Result<Vec<f64>, faultrank_core::Error> {
        match self.boost(&fold.rest, Self::RATE) {
            Ok(model) => model.score(&self.features.select_rows(&fold.held_out)),
            // One fold can hold all the mistakes, when they come from one group.
            Err(faultrank_core::Error::OneClass { .. }) => Ok(vec![0.0; fold.held_out.len()]),
            Err(error) => Err(error),
        }
    }

    fn boost(&self, rows: &[usize], learning_rate: f64) -> Result<Model, faultrank_core::Error> {
        let (features, targets, scores) = (
            self.features.select_rows(rows),
            pick(&self.known.targets(), rows),
            pick(self.scores, rows),
        );
        let settings =
            Boosting { rounds: 50, learning_rate, max_leaves: 6, l2: 10.0, ..Boosting::lightgbm() };
        settings.train(&Examples::new(&features, &targets)?.with_initial_scores(&scores)?, &Silent)
    }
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
