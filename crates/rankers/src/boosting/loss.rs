//! What boosting needs of an objective.

use faultrank_core::{Error, Examples};

use super::sums::Derivatives;

/// An objective bound to some examples.
pub(super) trait Loss {
    /// The score to start every row from.
    fn best_constant(&self) -> f64;
    fn differentiate(&mut self, scores: &[f64], derivatives: &mut [Derivatives]);
    /// What early stopping minimises.
    fn value(&self, scores: &[f64]) -> Result<f64, Error>;
}

/// Each row's score before the first tree.
pub(super) fn starting_scores(examples: &Examples<'_>, base: f64) -> Vec<f64> {
    examples.initial_scores().map_or_else(|| vec![base; examples.targets().len()], <[f64]>::to_vec)
}
