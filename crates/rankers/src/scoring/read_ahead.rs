//! Brings the next tile's values into the cache while the trees work on this one.

use faultrank_core::pages;

const CACHE_LINE: usize = 64;
/// A larger tile would push itself out of the second-level cache.
const MAX_BYTES: usize = 1 << 19;

pub(super) struct ReadAhead<'a, T> {
    remaining: &'a [T],
    per_step: usize,
}

impl<'a, T> ReadAhead<'a, T> {
    /// Plans to ask for `values` in so many equal `steps`.
    pub(super) fn new(values: &'a [T], steps: usize) -> Self {
        let remaining = if size_of_val(values) <= MAX_BYTES { values } else { &[] };
        Self { remaining, per_step: remaining.len().div_ceil(steps.max(1)) }
    }

    #[inline(always)]
    pub(super) fn step(&mut self) {
        let (now, later) = self.remaining.split_at(self.per_step.min(self.remaining.len()));
        for index in (0..now.len()).step_by(CACHE_LINE / size_of::<T>()) {
            pages::prefetch(now, index);
        }
        self.remaining = later;
    }
}
