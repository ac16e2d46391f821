//! Keeps each leaf's rows together, as a range of one array.

use std::ops::Range;

use rayon::prelude::*;

use super::sums::CHUNK;
use crate::sapling::Division;

/// Row numbers, leaf by leaf, and ascending within a leaf.
#[derive(Default)]
pub(super) struct Partition {
    rows: Vec<u32>,
    left: Vec<u32>,
    right: Vec<u32>,
}

impl Partition {
    /// Starts a tree with these ascending rows in its root.
    pub(super) fn reset(&mut self, rows: &[u32]) {
        rows.clone_into(&mut self.rows);
        self.left.resize(rows.len(), 0);
        self.right.resize(rows.len(), 0);
    }

    pub(super) fn rows(&self, leaf: &Range<usize>) -> &[u32] {
        &self.rows[leaf.clone()]
    }

    /// Divides a leaf, and returns its children's ranges.
    pub(super) fn split(&mut self, leaf: Range<usize>, by: &Division<'_>) -> [Range<usize>; 2] {
        match by {
            Division::Cut(column, cut) => {
                let (bins, cut) = (&column.bins[..], *cut);
                self.split_where(leaf, move |row| cut.goes_left(bins[row]))
            }
            Division::Set(column, left_bins) => {
                let (bins, is_left) = (&column.bins[..], &column.membership(left_bins)[..]);
                self.split_where(leaf, move |row| is_left[usize::from(bins[row])])
            }
        }
    }

    fn split_where(
        &mut self,
        leaf: Range<usize>,
        goes_left: impl Fn(usize) -> bool + Copy + Sync,
    ) -> [Range<usize>; 2] {
        let rows = &mut self.rows[leaf.clone()];
        let (left, right) = (&mut self.left[..rows.len()], &mut self.right[..rows.len()]);
        let counts: Vec<[usize; 2]> =
            (rows.par_chunks(CHUNK), left.par_chunks_mut(CHUNK), right.par_chunks_mut(CHUNK))
                .into_par_iter()
                .map(|(rows, left, right)| deal(rows, goes_left, left, right))
                .collect();
        let middle = counts.iter().map(|count| count[0]).sum();
        let (to_left, to_right) = rows.split_at_mut(middle);
        let collect = |from: &[u32], side: usize, mut to: &mut [u32]| {
            for (chunk, count) in from.chunks(CHUNK).zip(&counts) {
                let (head, tail) = to.split_at_mut(count[side]);
                head.copy_from_slice(&chunk[..head.len()]);
                to = tail;
            }
        };
        if counts.len() > 2 {
            rayon::join(|| collect(left, 0, to_left), || collect(right, 1, to_right));
        } else {
            collect(left, 0, to_left);
            collect(right, 1, to_right);
        }
        [leaf.start..leaf.start + middle, leaf.start + middle..leaf.end]
    }

    /// Adds each leaf's value to its rows' scores.
    pub(super) fn add_to_scores(&self, leaves: &[(Range<usize>, f64)], scores: &mut [f64]) {
        scores.par_chunks_mut(CHUNK).enumerate().for_each(|(chunk, scores)| {
            let first = chunk * CHUNK;
            for (leaf, value) in leaves {
                let rows = self.rows(leaf);
                let from = |start: usize| rows.partition_point(|&row| (row as usize) < start);
                for &row in &rows[from(first)..from(first + scores.len())] {
                    scores[row as usize - first] += value;
                }
            }
        });
    }
}

/// Writes each row to both sides and advances only one, which needs no branch.
fn deal(
    rows: &[u32],
    goes_left: impl Fn(usize) -> bool,
    left: &mut [u32],
    right: &mut [u32],
) -> [usize; 2] {
    let mut on_left = 0;
    for (seen, &row) in rows.iter().enumerate() {
        left[on_left] = row;
        right[seen - on_left] = row;
        on_left += usize::from(goes_left(row as usize));
    }
    [on_left, rows.len() - on_left]
}
