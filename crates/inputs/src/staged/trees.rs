//! The last stage: trees, boosted from the blend's score.

use faultrank_core::{Error, Examples, Features, Ranker, Silent};
use faultrank_rankers::{Boosting, Model, Tree};
use rayon::prelude::*;

use super::folds::{Fold, Folds, pick};
use super::log_loss::is_improvement;
use crate::family::Family;
use crate::labels::Known;
use crate::schema::Reader;

/// The rounds and leaves to try. The next are tried only if held-out rows gain from all of the last.
const SIZES: [(usize, usize); 2] = [(50, 6), (100, 16)];
const RATE: f64 = 0.1;

/// The families whose columns the trees see. One column of a wide embedding, or of hundreds of
/// classes, tells a shallow tree next to nothing.
pub(super) fn families(reader: &Reader<'_, '_>, available: &[Family]) -> Vec<Family> {
    const WIDE: usize = 128;
    let is_wide = |family| {
        matches!(family, Family::Embedding | Family::Prediction)
            && reader.schema.width(family) > WIDE
    };
    available.iter().copied().filter(|&family| !is_wide(family)).collect()
}

/// What the earlier stages left for trees to explain.
pub(super) struct Residuals<'a> {
    pub(super) features: &'a Features<'static>,
    pub(super) scores: &'a [f64],
    pub(super) known: &'a Known,
}

impl Residuals<'_> {
    /// Trees of the size and strength that suit held-out rows best, or none.
    pub(super) fn trees(&self, folds: &Folds) -> Result<Vec<Tree>, Error> {
        let (mut best, mut best_scores) = (None, self.scores.to_vec());
        for (rounds, max_leaves) in SIZES {
            let settings = Boosting {
                rounds,
                max_leaves,
                learning_rate: RATE,
                l2: 10.0,
                ..Boosting::lightgbm()
            };
            let by_fold = folds.all().par_iter().map(|fold| self.held_out_steps(&settings, fold));
            let steps = folds.merge(by_fold.collect::<Result<_, _>>()?);
            for strength in [0.25, 0.5, 0.75, 1.0] {
                let scores: Vec<f64> = self
                    .scores
                    .iter()
                    .zip(&steps)
                    .map(|(score, step)| score + strength * step)
                    .collect();
                if is_improvement(&best_scores, &scores, &self.known.is_mistake) {
                    best = Some((settings.clone(), strength));
                    best_scores = scores;
                }
            }
            if best.as_ref().is_none_or(|best| best.1 < 0.75) {
                break;
            }
        }
        let Some((settings, strength)) = best else { return Ok(Vec::new()) };
        let all: Vec<usize> = (0..self.scores.len()).collect();
        Ok(self
            .boost(&Boosting { learning_rate: RATE * strength, ..settings }, &all)?
            .trees()
            .to_vec())
    }

    fn held_out_steps(&self, settings: &Boosting, fold: &Fold) -> Result<Vec<f64>, Error> {
        match self.boost(settings, &fold.rest) {
            Ok(model) => model.score(&self.features.select_rows(&fold.held_out)),
            // One fold can hold all the mistakes, when they come from one group.
            Err(Error::OneClass { .. }) => Ok(vec![0.0; fold.held_out.len()]),
            Err(error) => Err(error),
        }
    }

    fn boost(&self, settings: &Boosting, rows: &[usize]) -> Result<Model, Error> {
        let (targets, scores) = (pick(&self.known.targets(), rows), pick(self.scores, rows));
        let features = self.features.select_rows(rows);
        settings.train(&Examples::new(&features, &targets)?.with_initial_scores(&scores)?, &Silent)
    }
}
