//! Grows one tree of a forest, depth first.

use faultrank_core::{Error, SeededRng};
use rand::Rng;

use super::sample::{DrawnRow, Totals};
use super::search::Search;
use crate::Tree;
use crate::binning::BinnedColumn;
use crate::category_bins::CategoryColumn;
use crate::tree_builder::{Division, TreeBuilder};

#[derive(Clone, Copy)]
pub(super) enum Column<'a> {
    Numeric(&'a BinnedColumn),
    Categorical(&'a CategoryColumn),
}

pub(super) struct Grower<'a> {
    /// The number of trees in the forest, whose leaves are averaged.
    pub(super) trees: usize,
    pub(super) max_depth: usize,
    /// The columns to try at each split.
    pub(super) tries: usize,
    /// Shuffled a little more at every split.
    pub(super) columns: Vec<Column<'a>>,
    pub(super) rng: SeededRng,
    pub(super) search: Search,
    pub(super) spare: Vec<DrawnRow>,
}

/// A leaf that may yet be split.
struct OpenLeaf<'s> {
    node: usize,
    depth: usize,
    total: Totals,
    rows: &'s mut [DrawnRow],
}

impl<'a> Grower<'a> {
    pub(super) fn grow(mut self, sample: &mut [DrawnRow]) -> Result<Tree, Error> {
        self.spare = sample.to_vec();
        let mut tree = TreeBuilder::default();
        let mut open = Vec::new();
        self.add_leaf(&mut tree, &mut open, sample, 0);
        while let Some(OpenLeaf { node, depth, total, rows }) = open.pop() {
            let Some((division, merit)) = self.best_split(rows, total) else { continue };
            let middle = self.divide(rows, &division);
            let (left, right) = rows.split_at_mut(middle);
            let children =
                [left, right].map(|rows| self.add_leaf(&mut tree, &mut open, rows, depth + 1));
            let gain = f64::from(2.0 * (merit - total.merit())).max(0.0);
            tree.split(node, &division, gain, children);
        }
        tree.finish()
    }

    fn add_leaf<'s>(
        &self,
        tree: &mut TreeBuilder,
        open: &mut Vec<OpenLeaf<'s>>,
        rows: &'s mut [DrawnRow],
        depth: usize,
    ) -> usize {
        let (mut weight, mut ones, mut draws) = (0.0, 0.0, 0);
        for row in rows.iter() {
            weight += f64::from(row.totals.weight());
            ones += f64::from(row.totals.ones());
            draws += row.draws as usize;
        }
        let node = tree.leaf(ones / weight / self.trees as f64, draws);
        if 0.0 < ones && ones < weight && depth < self.max_depth {
            let total = Totals::new(weight as f32, ones as f32, rows.len());
            open.push(OpenLeaf { node, depth, total, rows });
        }
        node
    }

    /// Tries random columns, going past the usual number only until one can be split.
    fn best_split(&mut self, rows: &[DrawnRow], total: Totals) -> Option<(Division<'a>, f32)> {
        let mut best: Option<(Division<'a>, f32)> = None;
        for tried in 0..self.columns.len() {
            if tried >= self.tries && best.is_some() {
                break;
            }
            let pick = self.rng.random_range(tried..self.columns.len());
            self.columns.swap(tried, pick);
            let to_beat = best.as_ref().map_or(-1.0, |&(_, merit)| merit);
            let found = match self.columns[tried] {
                Column::Numeric(column) => self
                    .search
                    .best_cut(column, rows, total, to_beat)
                    .map(|(cut, merit)| (Division::Cut(column, cut), merit)),
                Column::Categorical(column) => self
                    .search
                    .best_set(column, rows, total, to_beat)
                    .map(|(bins, merit)| (Division::Set(column, bins), merit)),
            };
            best = found.or(best);
        }
        best
    }

    /// Moves the rows that go left to the front, in order, and counts them.
    fn divide(&mut self, rows: &mut [DrawnRow], division: &Division<'_>) -> usize {
        match division {
            Division::Cut(column, cut) => {
                self.divide_where(rows, |row| cut.goes_left(column.bins[row]))
            }
            Division::Set(column, bins) => {
                self.divide_where(rows, |row| bins.contains(&column.bins[row]))
            }
        }
    }

    fn divide_where(&mut self, rows: &mut [DrawnRow], goes_left: impl Fn(usize) -> bool) -> usize {
        let mut on_left = 0;
        for seen in 0..rows.len() {
            let row = rows[seen];
            rows[on_left] = row;
            self.spare[seen - on_left] = row;
            on_left += usize::from(goes_left(row.row as usize));
        }
        let right = &mut rows[on_left..];
        right.copy_from_slice(&self.spare[..right.len()]);
        on_left
    }
}
