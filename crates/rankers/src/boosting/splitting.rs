//! Finds the best cut in a histogram (Chen and Guestrin, 2016).
//!
//! With G and H a side's sums of gradients and Hessians, its *merit* is G² / (H + l2), after the L1
//! penalty has shrunk G. A split gains the merits of its two sides less that of the whole leaf.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, i64x8};

use super::histogram::{Histogram, LANES};
use super::settings::Boosting;
use super::sums::{Sums, Units};
use crate::binning::{Cut, MISSING};

/// The regularised loss of one round, in that round's [`Units`].
#[derive(Clone, Copy)]
pub(super) struct Criterion {
    units: Units,
    l1: f64,
    l2: f64,
    min_gain: f64,
    min_hessian: f64,
    min_rows: usize,
}

/// What the search needs to know of one leaf.
#[derive(Clone, Copy)]
pub(super) struct Search {
    total: Sums,
    l1: f32,
    l2: f32,
    /// The least Hessian that each side needs.
    min_hessian: i32,
    /// The merit that the two sides must exceed together.
    to_beat: f32,
}

/// The best cut in a block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct BestCut {
    pub(super) lane: usize,
    pub(super) cut: Cut,
    /// The derivatives of the rows that go left.
    pub(super) left: Sums,
    /// The sum of both sides' gradient² / Hessian, regularised.
    pub(super) merit: f32,
}

impl BestCut {
    fn beats(&self, other: &Self) -> bool {
        self.merit > other.merit || (self.merit == other.merit && self.lane < other.lane)
    }
}

impl Criterion {
    pub(super) fn new(settings: &Boosting, min_rows: usize, units: Units) -> Self {
        Self {
            units,
            l1: settings.l1 / units.gradient,
            l2: settings.l2 / units.hessian,
            min_gain: settings.min_gain * units.hessian / units.gradient.powi(2),
            min_hessian: settings.min_hessian_in_leaf / units.hessian,
            min_rows,
        }
    }

    /// The gradient after L1 and the Hessian after L2.
    fn regularised(&self, sums: Sums) -> (f64, f64) {
        let gradient = f64::from(sums.gradient());
        let shrunk = (gradient.abs() - self.l1).max(0.0).copysign(gradient);
        (shrunk, (f64::from(sums.hessian()) + self.l2).max(1.0))
    }

    /// An amount of Hessian, such as a penalty, in this round's units.
    pub(super) fn in_hessian_units(&self, amount: f64) -> f64 {
        amount / self.units.hessian
    }

    /// The same loss with a further L2 penalty.
    pub(super) fn with_more_l2(self, l2: f64) -> Self {
        Self { l2: self.l2 + self.in_hessian_units(l2), ..self }
    }

    /// A leaf's gradient² / Hessian, regularised. A split gains as much as it raises their sum.
    pub(super) fn merit(&self, sums: Sums) -> f64 {
        let (gradient, hessian) = self.regularised(sums);
        gradient * gradient / hessian
    }

    /// The Newton step for a leaf.
    pub(super) fn step(&self, sums: Sums) -> f64 {
        let (gradient, hessian) = self.regularised(sums);
        -gradient * self.units.gradient / (hessian * self.units.hessian)
    }

    /// The gain, as LightGBM reports it, of a cut with this merit.
    pub(super) fn gain(&self, total: Sums, merit: f64) -> f64 {
        (merit - self.merit(total)) * self.units.gradient.powi(2) / self.units.hessian
    }

    /// The least Hessian that each side of a split needs.
    pub(super) fn min_side_hessian(&self, total: Sums, rows: usize) -> f64 {
        self.min_hessian.ceil().max(total.hessian_of(self.min_rows, rows))
    }

    /// The merit that the two sides of a split must exceed together.
    pub(super) fn merit_to_beat(&self, total: Sums) -> f64 {
        // The margin keeps single-precision noise from passing as gain.
        self.merit(total) * (1.0 + 1e-6) + self.min_gain
    }

    /// How to search a leaf, or `None` if it is too small to split.
    pub(super) fn search(&self, total: Sums, rows: usize) -> Option<Search> {
        let min_hessian = self.min_side_hessian(total, rows);
        let splittable =
            rows / 2 >= self.min_rows.max(1) && f64::from(total.hessian()) >= 2.0 * min_hessian;
        let to_beat = self.merit_to_beat(total) as f32;
        let (l1, l2) = (self.l1 as f32, self.l2 as f32);
        splittable.then_some(Search { total, l1, l2, min_hessian: min_hessian as i32, to_beat })
    }
}

impl Search {
    /// The best cut. Ties go to the first lane, missing values on the left, and the highest bin.
    #[inline(always)]
    pub(super) fn best<S: Simd>(
        &self,
        simd: S,
        histogram: &Histogram,
        height: usize,
    ) -> Option<BestCut> {
        let missing = &histogram.0[usize::from(MISSING)];
        let mut best: Option<BestCut> = None;
        for missing_left in [true, false] {
            let start = if missing_left { missing } else { &[0; LANES] };
            let values = &histogram.0[1..height];
            let (merits, last_bins) = match self.l1 > 0.0 {
                true => self.sweep::<S, true>(simd, values, start),
                false => self.sweep::<S, false>(simd, values, start),
            };
            let found = self.best_lane(histogram, &merits, &last_bins, missing_left);
            if found.is_some_and(|found| best.is_none_or(|best| found.beats(&best))) {
                best = found;
            }
            if *missing == [0; LANES] {
                break;
            }
        }
        best
    }

    fn best_lane(
        &self,
        histogram: &Histogram,
        merits: &[f32; LANES],
        last_bins: &[i32; LANES],
        missing_left: bool,
    ) -> Option<BestCut> {
        let merit = merits.iter().copied().fold(0.0, f32::max);
        let lane = merits.iter().position(|&own| own == merit).filter(|_| merit > self.to_beat)?;
        let bin = last_bins[lane] as u8;
        let first_bin = if missing_left { MISSING } else { MISSING + 1 };
        let left = histogram.sum(lane, first_bin..=bin);
        Some(BestCut { lane, cut: Cut { bin, missing_left }, left, merit })
    }

    /// Each lane's best merit and its bin, moving one bin after another to the left side.
    #[inline(always)]
    fn sweep<S: Simd, const L1: bool>(
        &self,
        simd: S,
        bins: &[[i64; LANES]],
        start: &[i64; LANES],
    ) -> (f32x16<S>, i32x16<S>) {
        let (mut gradient, mut hessian) = unpack(simd, start);
        let total_gradient = i32x16::splat(simd, self.total.gradient());
        let total_hessian = i32x16::splat(simd, self.total.hessian());
        let mut best = f32x16::splat(simd, 0.0);
        let (mut bin, mut best_bin) = (i32x16::splat(simd, 0), i32x16::splat(simd, 0));
        for sums in bins {
            let (more_gradient, more_hessian) = unpack(simd, sums);
            gradient += more_gradient;
            hessian += more_hessian;
            bin += 1;
            let right_hessian = total_hessian - hessian;
            let (left_squared, left) = self.side::<S, L1>(gradient, hessian);
            let (right_squared, right) =
                self.side::<S, L1>(total_gradient - gradient, right_hessian);
            let allowed = hessian.min(right_hessian).simd_ge(self.min_hessian);
            let merit = (left_squared * right + right_squared * left) / (left * right);
            let merit = allowed.select(merit, f32x16::splat(simd, 0.0));
            best_bin = merit.simd_ge(best).select(bin, best_bin);
            best = best.max(merit);
        }
        (best, best_bin)
    }

    /// One side's squared gradient and its Hessian, both regularised.
    #[inline(always)]
    fn side<S: Simd, const L1: bool>(
        &self,
        gradient: i32x16<S>,
        hessian: i32x16<S>,
    ) -> (f32x16<S>, f32x16<S>) {
        let gradient: f32x16<S> = gradient.to_float();
        let gradient = if L1 { (gradient.abs() - self.l1).max(0.0) } else { gradient };
        (gradient * gradient, hessian.to_float::<f32x16<S>>() + self.l2)
    }
}

/// The gradients and Hessians of one bin.
#[inline(always)]
fn unpack<S: Simd>(simd: S, sums: &[i64; LANES]) -> (i32x16<S>, i32x16<S>) {
    let first: i32x16<S> = i64x8::from_slice(simd, &sums[..8]).bitcast();
    let (even, odd) =
        first.deinterleave(i64x8::from_slice(simd, &sums[8..]).bitcast::<i32x16<S>>());
    if cfg!(target_endian = "little") { (odd, even) } else { (even, odd) }
}
