//! Cross-validation folds that keep groups whole.

use std::cmp::Reverse;

use faultrank_core::{Groups, seeded};
use rand::seq::SliceRandom;

/// A division of the labelled rows for cross-validation. No group is in two folds.
pub(crate) struct Folds(Vec<Fold>);

/// Positions among the labelled rows, ascending.
pub(crate) struct Fold {
    pub(crate) held_out: Vec<usize>,
    pub(crate) rest: Vec<usize>,
}

impl Folds {
    const MOST: usize = 5;

    /// Deals the groups, largest first, each to the fold that is then smallest.
    pub(crate) fn new(groups: &Groups, seed: u64) -> Self {
        let mut members = groups.members();
        members.shuffle(&mut seeded(seed, 1));
        members.sort_by_key(|rows| Reverse(rows.len()));
        let mut sizes = vec![0; Self::MOST.min(groups.count())];
        let mut fold_of = vec![0; groups.of_rows().len()];
        for rows in members {
            let smallest = (0..sizes.len()).min_by_key(|&fold| sizes[fold]).unwrap_or(0);
            sizes[smallest] += rows.len();
            for row in rows {
                fold_of[row] = smallest;
            }
        }
        let folds = (0..sizes.len()).map(|fold| {
            let (held_out, rest) = (0..fold_of.len()).partition(|&row| fold_of[row] == fold);
            Fold { held_out, rest }
        });
        Self(folds.collect())
    }

    pub(crate) fn all(&self) -> &[Fold] {
        &self.0
    }

    /// A value for each row, from one list for each fold's held-out rows.
    pub(crate) fn merge(&self, by_fold: Vec<Vec<f64>>) -> Vec<f64> {
        let mut merged = vec![0.0; by_fold.iter().map(Vec::len).sum()];
        for (fold, values) in self.0.iter().zip(by_fold) {
            for (&row, value) in fold.held_out.iter().zip(values) {
                merged[row] = value;
            }
        }
        merged
    }
}

/// The values at these positions.
pub(crate) fn pick<T: Copy>(values: &[T], positions: &[usize]) -> Vec<T> {
    positions.iter().map(|&position| values[position]).collect()
}
