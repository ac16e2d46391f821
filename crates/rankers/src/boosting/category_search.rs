//! Finds the best set of categories in a histogram, as LightGBM does.
//!
//! With G and H a category's sums of gradients and Hessians, the categories are sorted by
//! G / (H + smoothing). Without the smoothing, the best set is a run from one end of that order
//! (Fisher, *On Grouping for Maximum Homogeneity*, 1958).

use super::splitting::Criterion;
use super::sums::Sums;
use crate::CategorySplits;
use crate::category_bins::{CategoryColumn, RankedBin, both_ends};

/// What the search needs to know of one leaf. Like LightGBM, it judges a number of rows by their
/// share of the Hessian, so each least number of rows is held as a least Hessian.
#[derive(Clone, Copy)]
pub(super) struct CategorySearch {
    settings: CategorySplits,
    criterion: Criterion,
    total: Sums,
    min_for_side: i32,
    min_for_category: i32,
    min_for_group: i32,
    /// The merit that the two sides must exceed together.
    to_beat: f64,
}

/// The best set in some columns.
#[derive(Clone)]
pub(super) struct BestSet<'a> {
    pub(super) column: &'a CategoryColumn,
    /// The bins that go left.
    pub(super) bins: Vec<u16>,
    /// The derivatives of their rows.
    pub(super) left: Sums,
    pub(super) merit: f64,
    /// What gives the two new leaves their values.
    pub(super) criterion: Criterion,
}

impl BestSet<'_> {
    /// The one with more merit; the first on a tie.
    pub(super) fn better(first: Option<Self>, second: Option<Self>) -> Option<Self> {
        match (first, second) {
            (Some(first), Some(second)) if second.merit > first.merit => Some(second),
            (first, second) => first.or(second),
        }
    }
}

impl CategorySearch {
    /// The search for a leaf with this `total` over `rows` of `all_rows` rows.
    pub(super) fn new(
        settings: CategorySplits,
        criterion: Criterion,
        total: Sums,
        rows: usize,
        all_rows: usize,
    ) -> Self {
        let hessian_of = |count: usize| total.hessian_of(count, rows) as i32;
        Self {
            settings,
            criterion,
            total,
            min_for_side: criterion.min_side_hessian(total, rows) as i32,
            min_for_category: hessian_of(settings.rows_for_category(all_rows)),
            min_for_group: hessian_of(settings.rows_for_group(all_rows)),
            to_beat: criterion.merit_to_beat(total),
        }
    }

    /// The best set in a column with this histogram. `ranked` is scratch space.
    pub(super) fn best<'a>(
        &self,
        column: &'a CategoryColumn,
        histogram: &[Sums],
        ranked: &mut Vec<RankedBin>,
    ) -> Option<BestSet<'a>> {
        if histogram.len() - 1 <= self.settings.max_for_one_hot {
            return self.best_single(column, histogram);
        }
        let ends = both_ends(self.rank(histogram, ranked), self.settings.max_in_set);
        let [low, high] = ends.map(|bins| self.best_run(column, histogram, bins));
        BestSet::better(low, high)
    }

    /// The best split of one category from all the others.
    fn best_single<'a>(
        &self,
        column: &'a CategoryColumn,
        histogram: &[Sums],
    ) -> Option<BestSet<'a>> {
        let (mut best, mut merit) = (None, self.to_beat);
        for (bin, &left) in (0..).zip(histogram).skip(1) {
            let right = self.total - left;
            let own = self.criterion.merit(left) + self.criterion.merit(right);
            if left.hessian().min(right.hessian()) >= self.min_for_side && own > merit {
                best = Some(bin);
                merit = own;
            }
        }
        let bin = best?;
        let left = histogram[usize::from(bin)];
        Some(BestSet { column, bins: vec![bin], left, merit, criterion: self.criterion })
    }

    /// The bins that have enough rows, each with the value to sort it by.
    fn rank<'r>(&self, histogram: &[Sums], ranked: &'r mut Vec<RankedBin>) -> &'r mut [RankedBin] {
        // Two loops, so that the long one has no branch and the division is only done where needed.
        ranked.resize(ranked.len().max(histogram.len()), RankedBin::default());
        let mut count = 0;
        for (bin, sums) in (1..).zip(&histogram[1..]) {
            ranked[count] = RankedBin::new(0.0, bin);
            count += usize::from(sums.hessian() >= self.min_for_category);
        }
        let smoothing = self.criterion.in_hessian_units(self.settings.smoothing) as f32;
        for entry in &mut ranked[..count] {
            let sums = histogram[usize::from(entry.bin())];
            let mean = sums.gradient() as f32 / (sums.hessian() as f32 + smoothing);
            *entry = RankedBin::new(mean, entry.bin());
        }
        &mut ranked[..count]
    }

    /// The best set among those that `bins` starts with.
    fn best_run<'a>(
        &self,
        column: &'a CategoryColumn,
        histogram: &[Sums],
        mut bins: Vec<u16>,
    ) -> Option<BestSet<'a>> {
        let criterion = self.criterion.with_more_l2(self.settings.l2);
        let (mut best_length, mut merit) = (None, self.to_beat);
        let (mut left, mut last_tried) = (Sums::default(), 0);
        for (length, &bin) in (1..).zip(&bins) {
            left += histogram[usize::from(bin)];
            let right = self.total - left;
            if right.hessian() < self.min_for_side.max(self.min_for_group) {
                break;
            }
            if left.hessian() < self.min_for_side
                || left.hessian() - last_tried < self.min_for_group
            {
                continue;
            }
            last_tried = left.hessian();
            let own = criterion.merit(left) + criterion.merit(right);
            if own > merit {
                best_length = Some(length);
                merit = own;
            }
        }
        bins.truncate(best_length?);
        let left = bins.iter().map(|&bin| histogram[usize::from(bin)]).sum();
        Some(BestSet { column, bins, left, merit, criterion })
    }
}
