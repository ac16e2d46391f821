//! Finds few edits that take a row's score past a goal, by exhaustive and then beam search.
//!
//! It tries every single edit, then every two, and so on while that is affordable. From there it
//! extends only the most promising sets, and finally drops the edits that turn out to be spare.

use std::collections::HashSet;

use ndarray::Array2;
use rayon::prelude::*;

use super::change::Change;
use crate::Error;
use crate::explained::Explained;

/// The most sets of one size that are all tried, and the most values in their rows.
const MAX_SETS: usize = 100_000;
const MAX_VALUES: usize = 30_000_000;
/// The sets that are extended once there are too many.
const BEAM: usize = 8;
/// How many further edits may bring no progress before the search gives up.
const PATIENCE: usize = 3;

/// A value to put in a column.
#[derive(Clone, Copy)]
pub(super) struct Edit {
    pub(super) column: usize,
    pub(super) value: f64,
    /// Decides between sets of equally many edits.
    pub(super) cost: f64,
}

#[derive(Clone, Copy)]
pub(super) enum Goal {
    Above(f64),
    Below(f64),
}

impl Goal {
    /// How far a score is past the goal; it is reached when this is positive.
    fn margin(self, score: f64) -> f64 {
        match self {
            Self::Above(bar) => score - bar,
            Self::Below(bar) => bar - score,
        }
    }
}

pub(super) struct Search<'a> {
    pub(super) explained: &'a Explained<'a>,
    pub(super) row: &'a [f64],
    pub(super) goal: Goal,
}

pub(super) struct Found {
    pub(super) edits: Vec<Edit>,
    /// Whether every smaller set was tried.
    pub(super) is_fewest: bool,
}

/// Positions in the list of edits, ascending and in distinct columns.
type Set = Vec<usize>;

impl Search<'_> {
    /// The best set among `edits`, which are in order of column.
    pub(super) fn run(&self, edits: &[Edit]) -> Result<Option<Found>, Error> {
        let pick = |set: &Set| set.iter().map(|&at| edits[at]).collect::<Vec<_>>();
        let cost = |set: &Set| set.iter().map(|&at| edits[at].cost).sum::<f64>();
        let budget = MAX_SETS.min(MAX_VALUES / self.row.len().max(1));
        let mut sets: Vec<Set> = (0..edits.len()).map(|at| vec![at]).collect();
        // Whether `sets` has every set of its size, and whether that held for each smaller size.
        let mut tried_all = true;
        let mut tried_all_smaller = true;
        let mut best = f64::NEG_INFINITY;
        let mut stalls = 0;
        while !sets.is_empty() && stalls < PATIENCE {
            let margins = self.margins(sets.len(), |at| pick(&sets[at]))?;
            let mut ranked: Vec<(f64, Set)> = margins.into_iter().zip(sets).collect();
            ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
            let reached = ranked.iter().take_while(|(margin, _)| *margin > 0.0).map(|(_, set)| set);
            if let Some(set) = reached.min_by(|a, b| cost(a).total_cmp(&cost(b))) {
                let edits = self.pruned(pick(set))?;
                return Ok(Some(Found { edits, is_fewest: tried_all_smaller }));
            }
            stalls = if tried_all || ranked[0].0 > best { 0 } else { stalls + 1 };
            best = best.max(ranked[0].0);
            tried_all_smaller = tried_all;
            let every = if tried_all { every_extension(&ranked, edits, budget) } else { None };
            tried_all = every.is_some();
            sets = every.unwrap_or_else(|| promising_extensions(&ranked, edits));
        }
        Ok(None)
    }

    /// Drops edits for as long as the rest reach the goal.
    pub(super) fn pruned(&self, mut edits: Vec<Edit>) -> Result<Vec<Edit>, Error> {
        loop {
            let margins =
                self.margins(edits.len(), |at| [&edits[..at], &edits[at + 1..]].concat())?;
            match (0..edits.len()).max_by(|&a, &b| margins[a].total_cmp(&margins[b])) {
                Some(spare) if margins[spare] > 0.0 => edits.remove(spare),
                _ => return Ok(edits),
            };
        }
    }

    /// The first of `values` that can stand in for that of edit `at`, with the goal still reached.
    pub(super) fn first_that_works(
        &self,
        edits: &[Edit],
        at: usize,
        values: &[f64],
    ) -> Result<Option<usize>, Error> {
        let with = |value: usize| [edits, &[Edit { value: values[value], ..edits[at] }]].concat();
        Ok(self.margins(values.len(), with)?.iter().position(|&margin| margin > 0.0))
    }

    /// The score of the row with these edits.
    pub(super) fn score(&self, edits: &[Edit]) -> Result<f64, Error> {
        Ok(self.scores(1, |_| edits.to_vec())?[0])
    }

    pub(super) fn describe(&self, edits: &[Edit]) -> Vec<Change> {
        edits.iter().map(|edit| self.change(edit)).collect()
    }

    fn change(&self, edit: &Edit) -> Change {
        let (columns, from, to) = (&self.explained.columns, self.row[edit.column], edit.value);
        let category = |value| Some(columns.categories(edit.column)?.name(value)?.to_owned());
        Change {
            name: columns.name(edit.column).into(),
            from,
            to,
            categories: [from, to].map(category),
        }
    }

    fn margins(
        &self,
        count: usize,
        edits: impl Fn(usize) -> Vec<Edit> + Sync,
    ) -> Result<Vec<f64>, Error> {
        Ok(self.scores(count, edits)?.into_iter().map(|score| self.goal.margin(score)).collect())
    }

    /// The scores of `count` variants of the row.
    fn scores(
        &self,
        count: usize,
        edits: impl Fn(usize) -> Vec<Edit> + Sync,
    ) -> Result<Vec<f64>, Error> {
        let size = self.explained.batch_rows();
        let batch = |first: usize| {
            let mut rows = Array2::zeros((size.min(count - first), self.row.len()));
            for (variant, mut row) in (first..).zip(rows.rows_mut()) {
                row.assign(&ndarray::aview1(self.row));
                for edit in edits(variant) {
                    row[edit.column] = edit.value;
                }
            }
            self.explained.score(rows.view())
        };
        let batches = (0..count).into_par_iter().step_by(size).map(batch);
        Ok(batches.collect::<Result<Vec<_>, _>>()?.concat())
    }
}

/// Every set with one more edit, unless there are over `budget`.
fn every_extension(sets: &[(f64, Set)], edits: &[Edit], budget: usize) -> Option<Vec<Set>> {
    let later = |set: &Set| {
        let last = edits[set[set.len() - 1]].column;
        edits.partition_point(|edit| edit.column <= last)..edits.len()
    };
    let count: usize = sets.iter().map(|(_, set)| later(set).len()).sum();
    let all = sets.iter().flat_map(|(_, set)| later(set).map(move |at| [set, &[at][..]].concat()));
    (count <= budget).then(|| all.collect())
}

/// The best sets, each with every further edit. Only the best set on the same columns counts, or
/// near copies of one would crowd out the rest.
fn promising_extensions(ranked: &[(f64, Set)], edits: &[Edit]) -> Vec<Set> {
    let columns = |set: &Set| set.iter().map(|&at| edits[at].column).collect::<Vec<_>>();
    let mut seen = HashSet::new();
    let mut extended = Vec::new();
    for (_, set) in ranked.iter().filter(|(_, set)| seen.insert(columns(set))).take(BEAM) {
        let taken = columns(set);
        for (at, edit) in edits.iter().enumerate() {
            if let Err(place) = taken.binary_search(&edit.column) {
                extended.push([&set[..place], &[at], &set[place..]].concat());
            }
        }
    }
    extended.sort_unstable();
    extended.dedup();
    extended
}
