//! Every bin of a band's columns, row by row, and the loop that adds them to histograms.

use std::ops::Range;

use faultrank_core::pages;
use rayon::prelude::*;

use super::block::{BLOCKS_PER_LINE, Block, Rows};
use super::histogram::{Histogram, LANES};
use super::sums::Sums;

/// The rows that are copied side by side, and then added to one histogram after another. Each
/// histogram nearly fills the first-level cache, so it should serve many rows before the next.
const BATCH: usize = 1024;
/// How many rows ahead a band of one block asks memory for a row.
const LOOK_AHEAD: usize = 24;

/// One row's bins for one block.
type Bins = [u8; LANES];

pub(super) struct Dense {
    /// Each row's bins for each block, after `padding` elements that align rows to cache lines.
    bins: Vec<Bins>,
    padding: usize,
}

impl Dense {
    pub(super) fn new(blocks: &[Block<'_>], rows: usize) -> Self {
        const TILE: usize = 512;
        let mut bins = pages::zeroed([0; LANES], rows * blocks.len() + BLOCKS_PER_LINE);
        let padding = bins.as_ptr().addr().wrapping_neg() / LANES % BLOCKS_PER_LINE;
        let tiles = bins[padding..].par_chunks_mut(TILE * blocks.len()).with_min_len(64);
        tiles.enumerate().for_each(|(tile, bins)| fill_tile(blocks, tile * TILE, bins));
        Self { bins, padding }
    }

    /// Adds the `part` of `rows` to each block's histogram.
    pub(super) fn add(
        &self,
        blocks: &[Block<'_>],
        rows: Rows<'_>,
        part: Range<usize>,
        histograms: &mut [Histogram],
    ) {
        let all =
            Source { bins: &self.bins[self.padding..], stride: blocks.len(), sums: rows.sums };
        let upcoming = |first: usize| rows.numbers.get(first..).unwrap_or_default();
        if let [block] = blocks {
            let ahead = Ahead { source: all, rows: upcoming(part.start + LOOK_AHEAD), slowness: 0 };
            return add_block(block, all, &rows.numbers[part], ahead, &mut histograms[0]);
        }
        let mut batch = Batch::EMPTY;
        for first in part.clone().step_by(BATCH) {
            let numbers = &rows.numbers[first..part.end.min(first + BATCH)];
            batch.copy(all, numbers);
            // The blocks take turns at asking for the next batch.
            let slowness = blocks.len().ilog2();
            for (index, (block, histogram)) in blocks.iter().zip(&mut *histograms).enumerate() {
                let next = first + numbers.len() + index * (BATCH >> slowness);
                let ahead = Ahead { source: all, rows: upcoming(next), slowness };
                let copy = Source { bins: &batch.bins[index], stride: 1, sums: &batch.sums };
                add_block(block, copy, &Batch::POSITIONS[..numbers.len()], ahead, histogram);
            }
        }
    }
}

fn fill_tile(blocks: &[Block<'_>], first_row: usize, tile: &mut [Bins]) {
    for (index, block) in blocks.iter().enumerate() {
        for (lane, column) in (0..LANES).zip(&block.columns) {
            let bins = column.bins.iter().skip(first_row);
            for (row, &bin) in tile.chunks_exact_mut(blocks.len()).zip(bins) {
                row[index][lane] = bin;
            }
        }
    }
}

/// Where to find rows by their numbers.
#[derive(Clone, Copy)]
struct Source<'a> {
    bins: &'a [Bins],
    /// The elements of `bins` for each row.
    stride: usize,
    sums: &'a [Sums],
}

/// Rows that will be needed soon. Memory delivers them while earlier rows are added.
#[derive(Clone, Copy)]
struct Ahead<'a> {
    source: Source<'a>,
    rows: &'a [u32],
    /// One row is asked for while 2 to this power are added.
    slowness: u32,
}

impl Ahead<'_> {
    #[inline(always)]
    fn prefetch(&self, added: usize) {
        if let Some(&row) = self.rows.get(added >> self.slowness) {
            pages::prefetch(self.source.bins, row as usize * self.source.stride);
            pages::prefetch(self.source.sums, row as usize);
        }
    }
}

struct Batch {
    bins: [[Bins; BATCH]; BLOCKS_PER_LINE],
    sums: [Sums; BATCH],
}

impl Batch {
    const EMPTY: Self = Self { bins: [[[0; LANES]; BATCH]; _], sums: [Sums(0); BATCH] };
    /// 0, 1, 2 and so on.
    const POSITIONS: &[u32; BATCH] = &{
        let mut positions = [0; BATCH];
        let mut at = 0;
        while at < BATCH {
            positions[at] = at as u32;
            at += 1;
        }
        positions
    };

    fn copy(&mut self, source: Source<'_>, rows: &[u32]) {
        match source.stride {
            2 => self.copy_blocks::<2>(source, rows),
            3 => self.copy_blocks::<3>(source, rows),
            _ => self.copy_blocks::<BLOCKS_PER_LINE>(source, rows),
        }
    }

    fn copy_blocks<const BLOCKS: usize>(&mut self, source: Source<'_>, rows: &[u32]) {
        let by_row = source.bins.as_chunks::<BLOCKS>().0;
        for (at, &row) in (0..BATCH).zip(rows) {
            for (batch, bins) in self.bins.iter_mut().zip(&by_row[row as usize]) {
                batch[at] = *bins;
            }
            self.sums[at] = source.sums[row as usize];
        }
    }
}

fn add_block(
    block: &Block<'_>,
    source: Source<'_>,
    rows: &[u32],
    ahead: Ahead<'_>,
    histogram: &mut Histogram,
) {
    macro_rules! for_width {
        ($($width:literal)+) => {
            match block.columns.len() {
                $($width => add_lanes::<$width>(source.bins, source.sums, rows, ahead, histogram),)+
                _ => add_lanes::<LANES>(source.bins, source.sums, rows, ahead, histogram),
            }
        };
    }
    for_width!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
}

/// Most of a fit's time is spent here. A constant width unrolls the inner loop.
#[inline(never)]
fn add_lanes<const WIDTH: usize>(
    bins: &[Bins],
    sums: &[Sums],
    rows: &[u32],
    ahead: Ahead<'_>,
    histogram: &mut Histogram,
) {
    for (added, &row) in rows.iter().enumerate() {
        ahead.prefetch(added);
        let Sums(sums) = sums[row as usize];
        for (lane, &bin) in bins[row as usize][..WIDTH].iter().enumerate() {
            histogram.0[usize::from(bin)][lane] += sums;
        }
    }
}
