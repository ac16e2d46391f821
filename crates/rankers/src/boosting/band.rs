//! A band is a few blocks whose bins are stored together, and whose histograms are built together.

use std::ops::Range;

use rayon::prelude::*;

use super::block::{BLOCKS_PER_LINE, Block, Rows, blocks};
use super::dense::Dense;
use super::histogram::{Histogram, LANES};
use super::sparse::Sparse;
use super::sums::Sums;
use crate::binning::BinnedColumn;

/// From this many rows on, a block is too large for the second-level cache, so a row should cost
/// one cache miss for several blocks.
const ROWS_BEYOND_CACHE: usize = 1 << 16;

pub(super) struct Band<'a> {
    pub(super) blocks: Vec<Block<'a>>,
    storage: Storage,
}

enum Storage {
    Dense(Dense),
    Sparse(Sparse),
}

/// Lays out columns in bands. Those that mostly hold one value are stored sparsely.
pub(super) fn bands(columns: Vec<&BinnedColumn>) -> Vec<Band<'_>> {
    let rows = columns.first().map_or(0, |column| column.bins.len());
    let (mut sparse, mut dense): (Vec<_>, Vec<_>) =
        columns.into_iter().partition(|column| column.usual.is_some());
    if sparse.len() < LANES {
        dense.append(&mut sparse);
    }
    let per_band = if rows < ROWS_BEYOND_CACHE { 1 } else { BLOCKS_PER_LINE };
    let mut layouts = Vec::new();
    for (columns, per_band, is_sparse) in
        [(dense, per_band, false), (sparse, BLOCKS_PER_LINE, true)]
    {
        let mut blocks = blocks(columns).into_iter().peekable();
        while blocks.peek().is_some() {
            layouts.push((Vec::from_iter(blocks.by_ref().take(per_band)), is_sparse));
        }
    }
    layouts.into_par_iter().map(|(blocks, is_sparse)| Band::new(blocks, rows, is_sparse)).collect()
}

impl<'a> Band<'a> {
    fn new(blocks: Vec<Block<'a>>, rows: usize, is_sparse: bool) -> Self {
        let storage = match is_sparse {
            true => Storage::Sparse(Sparse::new(&blocks, rows)),
            false => Storage::Dense(Dense::new(&blocks, rows)),
        };
        Self { blocks, storage }
    }

    /// The number of blocks.
    pub(super) fn len(&self) -> usize {
        self.blocks.len()
    }

    /// Fills a histogram for each block with the rows' derivatives, which add up to `total`.
    #[inline(always)]
    pub(super) fn build(&self, rows: Rows<'_>, total: Sums, histograms: &mut [Histogram]) {
        for (histogram, block) in histograms.iter_mut().zip(&self.blocks) {
            histogram.0[..block.height].fill([0; LANES]);
        }
        self.add(rows, 0..rows.numbers.len(), histograms);
        if matches!(self.storage, Storage::Sparse(_)) {
            for (histogram, block) in histograms.iter_mut().zip(&self.blocks) {
                let usual_bins = block.columns.iter().filter_map(|column| column.usual);
                histogram.fill_in(usual_bins, block.height, total);
            }
        }
    }

    #[inline(never)]
    fn add(&self, rows: Rows<'_>, part: Range<usize>, histograms: &mut [Histogram]) {
        let rows_for_one_thread = match self.storage {
            Storage::Dense(_) => (1 << 14) / self.blocks.len(),
            Storage::Sparse(_) => 1 << 14,
        };
        match &self.storage {
            _ if part.len() > rows_for_one_thread => self.add_halves(rows, part, histograms),
            Storage::Dense(dense) => dense.add(&self.blocks, rows, part, histograms),
            Storage::Sparse(sparse) => {
                sparse.add(Rows { numbers: &rows.numbers[part], ..rows }, histograms);
            }
        }
    }

    /// Offers the second half to another thread, which needs histograms of its own only if it takes it.
    fn add_halves(&self, rows: Rows<'_>, part: Range<usize>, histograms: &mut [Histogram]) {
        let middle = part.start + part.len() / 2;
        let add_second_if_taken = |context: rayon::FnContext| {
            context.migrated().then(|| {
                let mut others = vec![Histogram::EMPTY; self.blocks.len()];
                self.add(rows, middle..part.end, &mut others);
                others
            })
        };
        let add_first = |_| self.add(rows, part.start..middle, histograms);
        let ((), others) = rayon::join_context(add_first, add_second_if_taken);
        let Some(others) = others else { return self.add(rows, middle..part.end, histograms) };
        for ((histogram, other), block) in histograms.iter_mut().zip(&others).zip(&self.blocks) {
            histogram.combine(other, block.height, |own, other| own + other);
        }
    }
}
