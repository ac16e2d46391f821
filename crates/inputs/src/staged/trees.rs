//! Stage 5: gradient-boosted trees that start from the blend's log-odds (Friedman, 2001).
//!
//! They can find what the blend cannot, such as a threshold in one of the user's columns. Their size
//! and *strength* are chosen by cross-validation, which often finds that no trees do best. A strength is
//! tried by scaling the held-out rows' corrections, and the final fit scales its learning rate by it.

use faultrank_core::{Error, Examples, Features, Ranker, Silent};
use faultrank_rankers::{Boosting, Model, Tree};

use super::folds::{Fold, Folds};
use super::log_loss::is_improvement;
use crate::family::Family;
use crate::labels::KnownLabels;
use crate::matrices::{add_scaled, pick};
use crate::parallel;
use crate::schema::Schema;

/// The rounds and the leaves to try, smallest first.
const SIZES: [(usize, usize); 2] = [(50, 6), (100, 16)];
/// The shares of the trees' output to try.
const STRENGTHS: [f64; 4] = [0.25, 0.5, 0.75, 1.0];
/// Larger trees are tried only if at least this share of the smaller ones' output was kept.
const STRENGTH_TO_GROW: f64 = 0.75;
const LEARNING_RATE: f64 = 0.1;
const L2_PENALTY: f64 = 10.0;

/// The families whose columns the trees see. One column of an embedding, or of the outputs, tells a
/// shallow tree little, so those are left out if they are many, or many for so few `labels`.
pub(super) fn families(schema: &Schema, available: &[Family], labels: usize) -> Vec<Family> {
    const MOST_COLUMNS: usize = 128;
    const LABELS_PER_COLUMN: usize = 10;
    let most_columns = MOST_COLUMNS.min(labels / LABELS_PER_COLUMN);
    let mut families = available.to_vec();
    families.retain(|&family| {
        !matches!(family, Family::Embedding | Family::Prediction)
            || schema.width(family) <= most_columns
    });
    families
}

/// What the trees learn from, with an entry for each labelled row.
pub(super) struct TreeStage<'a> {
    pub(super) features: &'a Features<'static>,
    pub(super) blend_scores: &'a [f64],
    pub(super) known: &'a KnownLabels,
}

impl TreeStage<'_> {
    /// Trees of the size and strength that suit held-out rows best, or none.
    pub(super) fn fit(&self, folds: &Folds) -> Result<Vec<Tree>, Error> {
        let Some(settings) = self.best_settings(folds)? else { return Ok(Vec::new()) };
        let all_rows = Vec::from_iter(0..self.blend_scores.len());
        Ok(self.boost(&settings, &all_rows)?.trees().to_vec())
    }

    fn best_settings(&self, folds: &Folds) -> Result<Option<Boosting>, Error> {
        let mut best_settings = None;
        let mut best_strength = 0.0;
        let mut best_scores = self.blend_scores.to_vec();
        for (rounds, max_leaves) in SIZES {
            let settings = Boosting {
                rounds,
                max_leaves,
                learning_rate: LEARNING_RATE,
                l2: L2_PENALTY,
                ..Boosting::lightgbm()
            };
            let corrections = self.out_of_fold_corrections(&settings, folds)?;
            for strength in STRENGTHS {
                let mut scores = self.blend_scores.to_vec();
                add_scaled(&mut scores, strength, &corrections);
                if is_improvement(&best_scores, &scores, &self.known.is_mistake) {
                    let learning_rate = LEARNING_RATE * strength;
                    best_settings = Some(Boosting { learning_rate, ..settings.clone() });
                    best_strength = strength;
                    best_scores = scores;
                }
            }
            if best_strength < STRENGTH_TO_GROW {
                break;
            }
        }
        Ok(best_settings)
    }

    /// What trees that had not seen each row add to its log-odds.
    fn out_of_fold_corrections(
        &self,
        settings: &Boosting,
        folds: &Folds,
    ) -> Result<Vec<f64>, Error> {
        let all = folds.all();
        let by_fold = parallel::map(all.len(), &|fold| self.corrections(settings, &all[fold]));
        let by_fold: Vec<Vec<f64>> = by_fold.into_iter().collect::<Result<_, _>>()?;
        Ok(folds.merge(&by_fold))
    }

    fn corrections(&self, settings: &Boosting, fold: &Fold) -> Result<Vec<f64>, Error> {
        match self.boost(settings, &fold.rest) {
            Ok(model) => model.score(&self.features.select_rows(&fold.held_out)),
            // One fold can hold all the mistakes, when they come from one group.
            Err(Error::OneClass { .. }) => Ok(vec![0.0; fold.held_out.len()]),
            Err(error) => Err(error),
        }
    }

    fn boost(&self, settings: &Boosting, rows: &[usize]) -> Result<Model, Error> {
        let features = self.features.select_rows(rows);
        let targets = pick(&self.known.targets(), rows);
        let initial_scores = pick(self.blend_scores, rows);
        let examples = Examples::new(&features, &targets)?.with_initial_scores(&initial_scores)?;
        settings.train(&examples, &Silent)
    }
}
