//! Cross-validation folds that keep groups whole.

use faultrank_core::{Groups, seeded};
use rand::seq::SliceRandom;

use crate::{parallel, sorting};

const MOST_FOLDS: usize = 5;

/// A division of some rows for cross-validation. No group is in two folds.
pub(crate) struct Folds(Vec<Fold>);

/// Positions among the rows that were divided, ascending.
pub(crate) struct Fold {
    pub(crate) held_out: Vec<usize>,
    pub(crate) rest: Vec<usize>,
}

impl Folds {
    /// Deals the groups, largest first, each to the fold that is then smallest.
    pub(crate) fn new(groups: &Groups, seed: u64) -> Self {
        let mut members = groups.members();
        members.shuffle(&mut seeded(seed, 1));
        let group_sizes: Vec<f64> = members.iter().map(|rows| rows.len() as f64).collect();

        let mut fold_sizes = vec![0; MOST_FOLDS.min(groups.count())];
        let mut fold_of_row = vec![0; groups.of_rows().len()];
        for group in sorting::descending(&group_sizes) {
            let smallest = (0..fold_sizes.len()).min_by_key(|&fold| fold_sizes[fold]).unwrap_or(0);
            fold_sizes[smallest] += members[group].len();
            for &row in &members[group] {
                fold_of_row[row] = smallest;
            }
        }
        let mut folds = Vec::new();
        for fold in 0..fold_sizes.len() {
            let (held_out, rest) =
                (0..fold_of_row.len()).partition(|&row| fold_of_row[row] == fold);
            folds.push(Fold { held_out, rest });
        }
        Self(folds)
    }

    pub(crate) fn all(&self) -> &[Fold] {
        &self.0
    }

    /// A value for each row, from a function that gives one for each of a fold's held-out rows.
    pub(crate) fn out_of_fold(&self, predict: &(dyn Fn(&Fold) -> Vec<f64> + Sync)) -> Vec<f64> {
        self.merge(&parallel::map(self.0.len(), &|fold| predict(&self.0[fold])))
    }

    /// A value for each row, from a list for each fold's held-out rows.
    pub(crate) fn merge(&self, by_fold: &[Vec<f64>]) -> Vec<f64> {
        let mut merged = vec![0.0; by_fold.iter().map(Vec::len).sum()];
        for (fold, values) in self.0.iter().zip(by_fold) {
            for (&row, &value) in fold.held_out.iter().zip(values) {
                merged[row] = value;
            }
        }
        merged
    }
}
