//! Binned columns laid out row by row, for building histograms.

use faultrank_core::pages;
use rayon::prelude::*;

use super::histogram::{Histogram, LANES};
use super::sums::Sums;
use crate::binning::BinnedColumn;

/// The blocks whose bins for one row fill a cache line.
const BLOCKS_PER_LINE: usize = 4;
/// From this many rows on, a block is too large for the second-level cache, so a row should cost
/// one cache miss for several blocks.
const ROWS_BEYOND_CACHE: usize = 1 << 16;
/// A sparse row's cells are copied this many at a time, wanted or not, which needs no loop for most.
const GROUP: usize = 16;

/// Some rows, and the derivatives of each.
#[derive(Clone, Copy)]
pub(super) struct Rows<'a> {
    pub(super) numbers: &'a [u32],
    pub(super) sums: &'a [Sums],
}

/// The columns of one [`Histogram`].
pub(super) struct Block<'a> {
    pub(super) columns: Vec<&'a BinnedColumn>,
    /// One more than the highest bin.
    pub(super) height: usize,
}

/// The blocks that are stored, and so built, together.
pub(super) struct Band<'a> {
    pub(super) blocks: Vec<Block<'a>>,
    storage: Storage,
}

enum Storage {
    /// Each row's bins for each block. The first `padding` elements align rows to cache lines.
    Dense { bins: Vec<[u8; LANES]>, padding: usize },
    /// Only the cells outside their column's usual bin. Row `r` has `starts[r]..starts[r + 1]`.
    Sparse { starts: Vec<u32>, cells: Vec<Cell> },
}

/// A position in a band's histograms, as if they were one array.
type Cell = u16;

const CELLS_PER_BLOCK: usize = 256 * LANES;

/// Deals columns into blocks of nearly equal width, keeping alike columns together.
pub(super) fn bands(columns: Vec<&BinnedColumn>) -> Vec<Band<'_>> {
    let rows = columns.first().map_or(0, |column| column.bins.len());
    let (mut sparse, mut dense): (Vec<_>, Vec<_>) =
        columns.into_iter().partition(|column| column.usual.is_some());
    if sparse.len() < LANES {
        dense.append(&mut sparse);
    }
    let (sparse, dense) = (blocks(sparse), blocks(dense));
    let per_band = if rows < ROWS_BEYOND_CACHE { 1 } else { BLOCKS_PER_LINE };
    let dense = dense
        .into_par_iter()
        .chunks(per_band)
        .map(|blocks| Band { storage: Storage::dense(&blocks, rows), blocks });
    let sparse = sparse
        .into_par_iter()
        .chunks(BLOCKS_PER_LINE)
        .map(|blocks| Band { storage: Storage::sparse(&blocks, rows), blocks });
    dense.chain(sparse).collect()
}

fn blocks(mut columns: Vec<&BinnedColumn>) -> Vec<Block<'_>> {
    columns.sort_by_key(|column| column.height().next_multiple_of(32));
    let count = columns.len().div_ceil(LANES);
    let edge = |block: usize| block * columns.len() / count;
    let block = |block| {
        let columns = columns[edge(block)..edge(block + 1)].to_vec();
        Block { height: columns.iter().map(|column| column.height()).max().unwrap_or(0), columns }
    };
    (0..count).map(block).collect()
}

impl Storage {
    fn dense(blocks: &[Block<'_>], rows: usize) -> Self {
        const TILE: usize = 512;
        let mut bins = pages::zeroed([0; LANES], rows * blocks.len() + BLOCKS_PER_LINE);
        let padding = bins.as_ptr().addr().wrapping_neg() / LANES % BLOCKS_PER_LINE;
        let tiles = bins[padding..].par_chunks_mut(TILE * blocks.len()).with_min_len(64);
        tiles.enumerate().for_each(|(tile, bins)| {
            for (index, block) in blocks.iter().enumerate() {
                for (lane, column) in (0..LANES).zip(&block.columns) {
                    for (row, &bin) in bins
                        .chunks_exact_mut(blocks.len())
                        .zip(column.bins.iter().skip(tile * TILE))
                    {
                        row[index][lane] = bin;
                    }
                }
            }
        });
        Self::Dense { bins, padding }
    }

    fn sparse(blocks: &[Block<'_>], rows: usize) -> Self {
        let firsts = (0..).step_by(CELLS_PER_BLOCK);
        let lanes =
            blocks.iter().zip(firsts).flat_map(|(block, first)| (first..).zip(&block.columns));
        let lanes: Vec<(Cell, _, _)> =
            lanes.map(|(first, column)| (first, column.usual, &column.bins[..])).collect();
        let (mut starts, mut cells) = (vec![0], Vec::new());
        let mut of_row = [0; BLOCKS_PER_LINE * LANES];
        for row in 0..rows {
            let mut count = 0;
            for &(first, usual, bins) in &lanes {
                of_row[count] = first + Cell::from(bins[row]) * LANES as Cell;
                count += usize::from(Some(bins[row]) != usual);
            }
            cells.extend_from_slice(&of_row[..count]);
            starts.push(cells.len() as u32);
        }
        cells.extend([0; GROUP]);
        Self::Sparse { starts, cells }
    }
}

impl Band<'_> {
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
        self.add(rows, histograms);
        if matches!(self.storage, Storage::Sparse { .. }) {
            for (histogram, block) in histograms.iter_mut().zip(&self.blocks) {
                histogram.fill_in(
                    block.columns.iter().filter_map(|column| column.usual),
                    block.height,
                    total,
                );
            }
        }
    }

    #[inline(never)]
    fn add(&self, rows: Rows<'_>, histograms: &mut [Histogram]) {
        let rows_for_one_thread = match self.storage {
            Storage::Dense { .. } => (1 << 13) / self.blocks.len(),
            Storage::Sparse { .. } => 1 << 14,
        };
        match &self.storage {
            _ if rows.numbers.len() > rows_for_one_thread => self.add_halves(rows, histograms),
            Storage::Sparse { starts, cells } => add_sparse(starts, cells, rows, histograms),
            Storage::Dense { bins, padding } => match self.blocks.len() {
                1 => self.add_dense::<1, 128>(&bins[*padding..], rows, histograms),
                2 => self.add_dense::<2, 1024>(&bins[*padding..], rows, histograms),
                3 => self.add_dense::<3, 1024>(&bins[*padding..], rows, histograms),
                _ => self.add_dense::<BLOCKS_PER_LINE, 1024>(&bins[*padding..], rows, histograms),
            },
        }
    }

    /// Offers the second half to another thread, which needs histograms of its own only if it takes it.
    fn add_halves(&self, rows: Rows<'_>, histograms: &mut [Histogram]) {
        let middle = rows.numbers.len() / 2;
        let first = Rows { numbers: &rows.numbers[..middle], sums: &rows.sums[..middle] };
        let second = Rows { numbers: &rows.numbers[middle..], sums: &rows.sums[middle..] };
        let if_taken = |context: rayon::FnContext| {
            context.migrated().then(|| {
                let mut others = vec![Histogram::EMPTY; self.blocks.len()];
                self.add(second, &mut others);
                others
            })
        };
        match rayon::join_context(|_| self.add(first, histograms), if_taken).1 {
            None => self.add(second, histograms),
            Some(others) => {
                for ((histogram, other), block) in
                    histograms.iter_mut().zip(&others).zip(&self.blocks)
                {
                    histogram.combine(other, block.height, |own, other| own + other);
                }
            }
        }
    }

    /// Fetches a batch of rows first, which lets their cache misses overlap.
    #[inline(never)]
    fn add_dense<const BLOCKS: usize, const BATCH: usize>(
        &self,
        bins: &[[u8; LANES]],
        rows: Rows<'_>,
        histograms: &mut [Histogram],
    ) {
        let bins = bins.as_chunks::<BLOCKS>().0;
        let mut batch = [[[0; LANES]; BATCH]; BLOCKS];
        for (numbers, sums) in rows.numbers.chunks(BATCH).zip(rows.sums.chunks(BATCH)) {
            for (at, &row) in (0..BATCH).zip(numbers) {
                for (batch, bins) in batch.iter_mut().zip(&bins[row as usize]) {
                    batch[at] = *bins;
                }
            }
            for ((histogram, block), batch) in histograms.iter_mut().zip(&self.blocks).zip(&batch) {
                histogram.add(block.columns.len(), batch.iter().zip(sums));
            }
        }
    }
}

/// Lines up a batch of rows' cells first, so that the additions are one loop without branches.
#[inline(never)]
fn add_sparse(starts: &[u32], cells: &[Cell], rows: Rows<'_>, histograms: &mut [Histogram]) {
    const BATCH: usize = 128;
    const ROOM: usize = BATCH * BLOCKS_PER_LINE * LANES + GROUP;
    let (mut lined_up, mut owners) = ([0; ROOM], [0_u8; ROOM]);
    for (numbers, sums) in rows.numbers.chunks(BATCH).zip(rows.sums.chunks(BATCH)) {
        let mut count = 0;
        for (owner, &row) in (0..).zip(numbers) {
            let [mut start, end] = [0, 1].map(|next| starts[row as usize + next] as usize);
            loop {
                lined_up[count..][..GROUP].copy_from_slice(&cells[start..][..GROUP]);
                owners[count..][..GROUP].fill(owner);
                count += GROUP.min(end - start);
                start += GROUP;
                if start >= end {
                    break;
                }
            }
        }
        for (&cell, &owner) in lined_up[..count].iter().zip(&owners) {
            let (block, cell) =
                (usize::from(cell) / CELLS_PER_BLOCK, usize::from(cell) % CELLS_PER_BLOCK);
            histograms[block].0.as_flattened_mut()[cell] += sums[usize::from(owner)].0;
        }
    }
}
