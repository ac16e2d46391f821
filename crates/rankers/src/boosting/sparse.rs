//! Only the bins that differ from their column's usual one, and the loop that adds them to histograms.

use super::block::{BLOCKS_PER_LINE, Block, Rows};
use super::histogram::{Histogram, LANES};
use super::sums::Sums;

/// A position in a band's histograms, as if they were one array.
type Cell = u16;

const CELLS_PER_BLOCK: usize = 256 * LANES;
/// A row's cells are copied this many at a time, wanted or not, so that most rows need no loop.
const GROUP: usize = 16;

/// Row `r` has `cells[starts[r]..starts[r + 1]]`.
pub(super) struct Sparse {
    starts: Vec<u32>,
    cells: Vec<Cell>,
}

impl Sparse {
    pub(super) fn new(blocks: &[Block<'_>], rows: usize) -> Self {
        let mut lanes = Vec::new();
        for (index, block) in blocks.iter().enumerate() {
            for (lane, column) in block.columns.iter().enumerate() {
                let first_cell = (index * CELLS_PER_BLOCK + lane) as Cell;
                lanes.push((first_cell, column.usual, &column.bins[..]));
            }
        }
        let (mut starts, mut cells) = (vec![0], Vec::new());
        let mut of_row = [0; BLOCKS_PER_LINE * LANES];
        for row in 0..rows {
            let mut count = 0;
            for &(first_cell, usual, bins) in &lanes {
                of_row[count] = first_cell + Cell::from(bins[row]) * LANES as Cell;
                count += usize::from(Some(bins[row]) != usual);
            }
            cells.extend_from_slice(&of_row[..count]);
            starts.push(cells.len() as u32);
        }
        cells.extend([0; GROUP]);
        Self { starts, cells }
    }

    /// Lines up a batch of rows' cells first, so that the additions are one loop without branches.
    #[inline(never)]
    pub(super) fn add(&self, rows: Rows<'_>, histograms: &mut [Histogram]) {
        const BATCH: usize = 128;
        const ROOM: usize = BATCH * BLOCKS_PER_LINE * LANES + GROUP;
        let mut cells = [0; ROOM];
        // For each cell, the position of its row in the batch.
        let mut owners = [0_u8; ROOM];
        let mut sums = [Sums(0); 256];
        for numbers in rows.numbers.chunks(BATCH) {
            let mut count = 0;
            for (owner, &row) in (0..).zip(numbers) {
                sums[usize::from(owner)] = rows.sums[row as usize];
                let mut start = self.starts[row as usize] as usize;
                let end = self.starts[row as usize + 1] as usize;
                loop {
                    cells[count..][..GROUP].copy_from_slice(&self.cells[start..][..GROUP]);
                    owners[count..][..GROUP].fill(owner);
                    count += GROUP.min(end - start);
                    start += GROUP;
                    if start >= end {
                        break;
                    }
                }
            }
            for (&cell, &owner) in cells[..count].iter().zip(&owners) {
                let histogram =
                    histograms[usize::from(cell) / CELLS_PER_BLOCK].0.as_flattened_mut();
                histogram[usize::from(cell) % CELLS_PER_BLOCK] += sums[usize::from(owner)].0;
            }
        }
    }
}
