//! Contrastive explanations: the fewest features that set a failing row apart from a passing one.

use faultrank_core::{Features, Ranker, Scale};
use serde::Serialize;

use super::change::Change;
use super::search::{Edit, Found, Goal, Search};
use crate::Error;
use crate::explained::{Explained, same};

/// The few features that make one row predicted to fail where another is predicted to pass.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Contrast {
    /// The features, each from the failing row's value to the passing row's.
    pub changes: Vec<Change>,
    /// The failing row's score.
    pub before: f64,
    /// Its score with the changes, which is below the threshold.
    pub after: f64,
    /// The least score that predicts a failure.
    pub threshold: f64,
    /// The unit of the scores.
    pub scale: Scale,
    /// Whether every smaller set of features was tried. If not, no one of these can be left out,
    /// but a smaller set may exist.
    pub is_fewest: bool,
}

/// The fewest features that row `failing` must take from row `passing` to be predicted to pass.
///
/// A score of at least `threshold` predicts a failure: use 0 for log-odds, 0.5 for probabilities,
/// or the score of the last row that fits a budget. Among equally few features, those that give the
/// lowest score win.
///
/// # Errors
/// If the threshold does not separate the two rows, there is no such row, a column is missing, or
/// the ranker fails.
pub fn contrast(
    ranker: &dyn Ranker,
    features: &Features<'_>,
    failing: usize,
    passing: usize,
    threshold: f64,
) -> Result<Contrast, Error> {
    let explained = Explained::new(ranker, features.columns())?;
    let (row, other) = (explained.row(features, failing)?, explained.row(features, passing)?);
    let used = explained.used();
    let differing = (0..row.len()).filter(|&at| used[at] && !same(row[at], other[at]));
    let all: Vec<Edit> =
        differing.map(|column| Edit { column, value: other[column], cost: 0.0 }).collect();
    let search = Search { explained: &explained, row: &row, goal: Goal::Below(threshold) };
    let (before, passing) = (search.score(&[])?, search.score(&all)?);
    if !(before >= threshold && passing < threshold) {
        return Err(Error::NotSeparated { failing: before, passing, threshold });
    }
    let Found { edits, is_fewest } = match search.run(&all)? {
        Some(found) => found,
        // All of the other row's values always do it.
        None => Found { edits: search.pruned(all)?, is_fewest: false },
    };
    let (changes, after) = (search.describe(&edits), search.score(&edits)?);
    Ok(Contrast { changes, before, after, threshold, scale: ranker.scale(), is_fewest })
}
