//! Sums of derivatives by bin, for a block of sixteen columns.
//!
//! The columns lie side by side, so a histogram fits the first-level cache and the split search has
//! a column in each SIMD lane.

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

    /// Adds rows to the first `width` lanes.
    pub(super) fn add<'a>(
        &mut self,
        width: usize,
        rows: impl Iterator<Item = (&'a [u8; LANES], &'a Sums)>,
    ) {
        macro_rules! for_width {
            ($($width:literal)+) => {
                match width {
                    $($width => self.add_lanes::<$width>(rows),)+
                    _ => self.add_lanes::<LANES>(rows),
                }
            };
        }
        for_width!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    }

    #[inline(never)]
    fn add_lanes<'a, const WIDTH: usize>(
        &mut self,
        rows: impl Iterator<Item = (&'a [u8; LANES], &'a Sums)>,
    ) {
        for (bins, &Sums(sums)) in rows {
            for (lane, &bin) in bins[..WIDTH].iter().enumerate() {
                self.0[usize::from(bin)][lane] += sums;
            }
        }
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
