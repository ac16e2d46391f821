//! The columns that share a histogram, and the rows that are added to one.

use super::histogram::LANES;
use super::sums::Sums;
use crate::binning::BinnedColumn;

/// The blocks whose bins for one row fill a cache line.
pub(super) const BLOCKS_PER_LINE: usize = 4;

/// The rows of a leaf.
#[derive(Clone, Copy)]
pub(super) struct Rows<'a> {
    /// Their numbers, ascending.
    pub(super) numbers: &'a [u32],
    /// The derivatives of all rows, by number.
    pub(super) sums: &'a [Sums],
}

/// The columns of one [`Histogram`](super::histogram::Histogram).
pub(super) struct Block<'a> {
    pub(super) columns: Vec<&'a BinnedColumn>,
    /// One more than the highest bin.
    pub(super) height: usize,
}

impl<'a> Block<'a> {
    fn new(columns: &[&'a BinnedColumn]) -> Self {
        let height = columns.iter().map(|column| column.height()).max().unwrap_or(0);
        Self { columns: columns.to_vec(), height }
    }
}

/// Deals columns into blocks of nearly equal width, keeping those of like height together.
pub(super) fn blocks(mut columns: Vec<&BinnedColumn>) -> Vec<Block<'_>> {
    columns.sort_by_key(|column| column.height().next_multiple_of(32));
    let count = match columns.len().div_ceil(LANES) {
        count @ ..=1 => count,
        // An even number shares out evenly between two threads.
        count => count.next_multiple_of(2),
    };
    let start = |block: usize| block * columns.len() / count;
    (0..count).map(|block| Block::new(&columns[start(block)..start(block + 1)])).collect()
}
