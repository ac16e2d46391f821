//! Sums of derivatives by bin, for a block of sixteen columns.
//!
//! The columns lie side by side, so a histogram fits the first-level cache and the split search has
//! a column in each SIMD lane.

use std::ops::RangeInclusive;

use super::sums::Sums;

/// The columns in a block.
pub(super) const LANES: usize = 16;

/// Packed [`Sums`], by bin and then by lane.
#[derive(Clone, Debug, PartialEq)]
#[repr(align(64))]
pub(super) struct Histogram(pub(super) [[i64; LANES]; 256]);

impl Histogram {
    pub(super) const EMPTY: Self = Self([[0; LANES]; 256]);

    /// Combines each of the first `height` bins with its counterpart in `other`.
    #[inline(always)]
    pub(super) fn combine(&mut self, other: &Self, height: usize, with: impl Fn(i64, i64) -> i64) {
        let own = self.0[..height].as_flattened_mut();
        for (own, &other) in own.iter_mut().zip(other.0.as_flattened()) {
            *own = with(*own, other);
        }
    }

    /// The sum of one lane over some bins.
    pub(super) fn sum(&self, lane: usize, bins: RangeInclusive<u8>) -> Sums {
        bins.map(|bin| Sums(self.0[usize::from(bin)][lane])).sum()
    }

    /// Gives each lane's empty `usual` bin whatever its other bins leave of the total.
    #[inline(always)]
    pub(super) fn fill_in(&mut self, usual: impl Iterator<Item = u8>, height: usize, total: Sums) {
        let mut left_over = [total.0; LANES];
        for bin in &self.0[..height] {
            for (left_over, sums) in left_over.iter_mut().zip(bin) {
                *left_over -= sums;
            }
        }
        for (lane, usual) in (0..LANES).zip(usual) {
            self.0[usize::from(usual)][lane] = left_over[lane];
        }
    }
}
