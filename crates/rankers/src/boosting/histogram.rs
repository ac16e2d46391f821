//! Sums of derivatives by bin, for sixteen columns at a time.
//!
//! The columns of a block lie side by side in both the data and the histogram. So a row's bins are
//! one load, the histogram fits the first-level cache, and the split search has a column in each
//! SIMD lane.

use rayon::prelude::*;

use super::sums::Sums;
use crate::binning::BinnedColumn;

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
        for (own, &other) in
            self.0[..height].as_flattened_mut().iter_mut().zip(other.0.as_flattened())
        {
            *own = with(*own, other);
        }
    }
}

/// Some rows, and the derivatives of each.
#[derive(Clone, Copy)]
pub(super) struct Rows<'a> {
    pub(super) numbers: &'a [u32],
    pub(super) sums: &'a [Sums],
}

/// Up to [`LANES`] binned columns, row by row.
pub(super) struct Block<'a> {
    pub(super) columns: Vec<&'a BinnedColumn>,
    /// One more than the highest bin.
    pub(super) height: usize,
    rows: Vec<[u8; LANES]>,
}

/// Deals columns into blocks of nearly equal width, keeping those with few bins together.
pub(super) fn blocks(mut columns: Vec<&BinnedColumn>) -> Vec<Block<'_>> {
    columns.sort_by_key(|column| column.height().next_multiple_of(32));
    let count = columns.len().div_ceil(LANES);
    let edge = |block: usize| block * columns.len() / count;
    (0..count)
        .into_par_iter()
        .map(|block| Block::new(&columns[edge(block)..edge(block + 1)]))
        .collect()
}

impl<'a> Block<'a> {
    fn new(columns: &[&'a BinnedColumn]) -> Self {
        const TILE: usize = 1024;
        let mut rows = vec![[0; LANES]; columns[0].bins.len()];
        for (tile, rows) in rows.chunks_mut(TILE).enumerate() {
            for (lane, column) in (0..LANES).zip(columns) {
                for (row, &bin) in rows.iter_mut().zip(&column.bins[tile * TILE..]) {
                    row[lane] = bin;
                }
            }
        }
        let height = columns.iter().map(|column| column.height()).max().unwrap_or(0);
        Self { columns: columns.to_vec(), height, rows }
    }

    /// Adds the rows' derivatives to a histogram.
    pub(super) fn add(&self, rows: Rows<'_>, histogram: &mut Histogram) {
        const ROWS_FOR_ONE_THREAD: usize = 1 << 16;
        if rows.numbers.len() > ROWS_FOR_ONE_THREAD {
            return self.add_halves(rows, histogram);
        }
        macro_rules! for_width {
            ($($width:literal)+) => {
                match self.columns.len() {
                    $($width => self.add_lanes::<$width>(rows, histogram),)+
                    _ => self.add_lanes::<LANES>(rows, histogram),
                }
            };
        }
        for_width!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    }

    #[inline(never)]
    fn add_halves(&self, rows: Rows<'_>, histogram: &mut Histogram) {
        let middle = rows.numbers.len() / 2;
        let first = Rows { numbers: &rows.numbers[..middle], sums: &rows.sums[..middle] };
        let second = Rows { numbers: &rows.numbers[middle..], sums: &rows.sums[middle..] };
        let mut other = Box::new(Histogram::EMPTY);
        rayon::join(|| self.add(first, histogram), || self.add(second, &mut other));
        histogram.combine(&other, self.height, |own, other| own + other);
    }

    #[inline(never)]
    fn add_lanes<const WIDTH: usize>(&self, rows: Rows<'_>, histogram: &mut Histogram) {
        // Fetching a batch first lets its cache misses overlap.
        const BATCH: usize = 128;
        let mut batch = [[0; LANES]; BATCH];
        for (numbers, sums) in rows.numbers.chunks(BATCH).zip(rows.sums.chunks(BATCH)) {
            for (bins, &row) in batch.iter_mut().zip(numbers) {
                *bins = self.rows[row as usize];
            }
            for (bins, sums) in batch.iter().zip(sums) {
                for (lane, &bin) in bins[..WIDTH].iter().enumerate() {
                    histogram.0[usize::from(bin)][lane] += sums.0;
                }
            }
        }
    }
}
