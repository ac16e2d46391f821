//! Finds the split of one column that leaves the least Gini impurity.

use super::sample::{DrawnRow, Totals};
use crate::CategorySplits;
use crate::binning::{BinnedColumn, Cut, MISSING};
use crate::category_bins::{CategoryColumn, OTHER, RankedBin, both_ends};

pub(super) struct Search {
    min_rows_in_leaf: f32,
    categories: CategorySplits,
    min_rows_in_category: f32,
    /// Both are all zero between searches.
    bins: [Totals; 256],
    category_bins: Vec<Totals>,
}

impl Search {
    pub(super) fn new(
        min_rows_in_leaf: usize,
        categories: CategorySplits,
        all_rows: usize,
    ) -> Self {
        Self {
            min_rows_in_leaf: min_rows_in_leaf as f32,
            categories,
            min_rows_in_category: categories.rows_for_category(all_rows) as f32,
            bins: [Totals::default(); 256],
            category_bins: Vec::new(),
        }
    }

    /// The best cut, if its merit exceeds `to_beat`.
    ///
    /// It visits only the bins that hold rows, since most nodes of a deep tree are tiny.
    pub(super) fn best_cut(
        &mut self,
        column: &BinnedColumn,
        rows: &[DrawnRow],
        total: Totals,
        mut to_beat: f32,
    ) -> Option<(Cut, f32)> {
        let mut occupied = [0_u64; 4];
        for row in rows {
            let bin = usize::from(column.bins[row.row as usize]);
            self.bins[bin] = self.bins[bin].plus(row.totals);
            occupied[bin / 64] |= 1 << (bin % 64);
        }
        let missing = std::mem::take(&mut self.bins[usize::from(MISSING)]);
        occupied[0] &= !(1 << MISSING);

        let mut best = None;
        let min_rows = self.min_rows_in_leaf;
        let mut consider = |left: Totals, bin: u8, missing_left: bool| {
            let right = total.minus(left);
            let merit = left.merit() + right.merit();
            if merit > to_beat && left.rows().min(right.rows()) >= min_rows {
                to_beat = merit;
                best = Some((Cut { bin, missing_left }, merit));
            }
        };
        let (mut left, mut previous) = (Totals::default(), None);
        for bin in set_bits(occupied) {
            if let Some(previous) = previous {
                // Cutting midway across empty bins is what an exact tree would do.
                let middle = u8::midpoint(previous, bin);
                if missing.rows() > 0.0 {
                    consider(left.plus(missing), middle, true);
                }
                consider(left, middle, missing.rows() == 0.0 && 2.0 * left.rows() > total.rows());
            }
            left = left.plus(std::mem::take(&mut self.bins[usize::from(bin)]));
            previous = Some(bin);
        }
        if missing.rows() > 0.0 {
            consider(left, u8::MAX, false);
        }
        best
    }

    /// The bins to send left, if their merit exceeds `to_beat`.
    pub(super) fn best_set(
        &mut self,
        column: &CategoryColumn,
        rows: &[DrawnRow],
        total: Totals,
        mut to_beat: f32,
    ) -> Option<(Vec<u16>, f32)> {
        let occupied = self.add_to_categories(column, rows);
        let mut best = None;
        for run in self.runs(column, &occupied, total) {
            let mut left = Totals::default();
            for (length, &bin) in (1..).zip(&run) {
                left = left.plus(self.category_bins[usize::from(bin)]);
                let right = total.minus(left);
                let merit = left.merit() + right.merit();
                if merit > to_beat && left.rows().min(right.rows()) >= self.min_rows_in_leaf {
                    to_beat = merit;
                    best = Some((run[..length].to_vec(), merit));
                }
            }
        }
        for bin in occupied {
            self.category_bins[usize::from(bin)] = Totals::default();
        }
        best
    }

    /// Adds the rows to their bins, and returns the bins that got any.
    fn add_to_categories(&mut self, column: &CategoryColumn, rows: &[DrawnRow]) -> Vec<u16> {
        self.category_bins.resize(self.category_bins.len().max(column.height()), Totals::default());
        let mut occupied = Vec::new();
        for row in rows {
            let bin = column.bins[row.row as usize];
            let totals = &mut self.category_bins[usize::from(bin)];
            if totals.rows() == 0.0 {
                occupied.push(bin);
            }
            *totals = totals.plus(row.totals);
        }
        occupied
    }

    /// Lists of bins. The sets worth trying are those that a list starts with.
    fn runs(&self, column: &CategoryColumn, occupied: &[u16], total: Totals) -> Vec<Vec<u16>> {
        let named = occupied.iter().copied().filter(|&bin| bin != OTHER);
        if column.height() - 1 <= self.categories.max_for_one_hot {
            return named.map(|bin| vec![bin]).collect();
        }
        let node_mean = total.ones() / total.weight();
        // The smoothing counts in rows, whatever the scale of the weights.
        let smoothing = self.categories.smoothing as f32 * (total.weight() / total.rows());
        let mut ranked = Vec::new();
        for bin in named {
            let totals = self.category_bins[usize::from(bin)];
            if totals.rows() >= self.min_rows_in_category {
                let excess = totals.ones() - node_mean * totals.weight();
                ranked.push(RankedBin::new(excess / (totals.weight() + smoothing), bin));
            }
        }
        both_ends(&mut ranked, self.categories.max_in_set).into()
    }
}

fn set_bits(mut words: [u64; 4]) -> impl Iterator<Item = u8> {
    let mut word = 0;
    std::iter::from_fn(move || {
        while *words.get(word)? == 0 {
            word += 1;
        }
        let bit = words[word].trailing_zeros();
        words[word] &= words[word] - 1;
        Some(word as u8 * 64 + bit as u8)
    })
}
