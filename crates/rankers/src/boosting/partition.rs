//! Keeps each leaf's rows together, as a range of one array.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::sums::CHUNK;
use crate::tree_builder::Division;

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
        let router = Router::new(by);
        let rows = &mut self.rows[leaf.clone()];
        let (left, right) = (&mut self.left[..rows.len()], &mut self.right[..rows.len()]);
        let counts: Vec<[usize; 2]> =
            (rows.par_chunks(CHUNK), left.par_chunks_mut(CHUNK), right.par_chunks_mut(CHUNK))
                .into_par_iter()
                .map(|(rows, left, right)| router.deal(rows, left, right))
                .collect();
        let middle = counts.iter().map(|count| count[0]).sum();
        let (to_left, to_right) = rows.split_at_mut(middle);
        let mut join_left = || concatenate(left, counts.iter().map(|count| count[0]), to_left);
        let mut join_right = || concatenate(right, counts.iter().map(|count| count[1]), to_right);
        if counts.len() > 2 {
            rayon::join(join_left, join_right);
        } else {
            join_left();
            join_right();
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

/// Copies the first `lengths` rows of each chunk of `from`, one after another.
fn concatenate(from: &[u32], lengths: impl Iterator<Item = usize>, to: &mut [u32]) {
    let mut filled = 0;
    for (chunk, length) in from.chunks(CHUNK).zip(lengths) {
        to[filled..][..length].copy_from_slice(&chunk[..length]);
        filled += length;
    }
}

/// Each row's bin, and whether each bin goes left.
enum Router<'a> {
    Cut(&'a [u8], Box<[bool; 256]>),
    Set(&'a [u16], Vec<bool>),
}

impl<'a> Router<'a> {
    fn new(division: &Division<'a>) -> Self {
        match division {
            Division::Cut(column, cut) => {
                let goes_left = std::array::from_fn(|bin| cut.goes_left(bin as u8));
                Self::Cut(&column.bins, Box::new(goes_left))
            }
            Division::Set(column, left) => Self::Set(&column.bins, column.membership(left)),
        }
    }

    /// Writes each row to its side, in order, and returns how many went to each.
    fn deal(&self, rows: &[u32], left: &mut [u32], right: &mut [u32]) -> [usize; 2] {
        let on_left = dispatch!(Level::new(), simd => match self {
            Self::Cut(bins, goes_left) => {
                deal(simd, rows, |row| goes_left[usize::from(bins[row])], left, right)
            }
            Self::Set(bins, goes_left) => {
                deal(simd, rows, |row| goes_left[usize::from(bins[row])], left, right)
            }
        });
        [on_left, rows.len() - on_left]
    }
}

/// Returns how many rows went left. A row's way is hard to predict, so nothing branches on it.
#[inline(always)]
fn deal<S: Simd>(
    simd: S,
    rows: &[u32],
    goes_left: impl Fn(usize) -> bool,
    left: &mut [u32],
    right: &mut [u32],
) -> usize {
    let lanes = S::u32s::LEN;
    let (mut seen, mut on_left) = (0, 0);
    for rows in rows.chunks_exact(lanes) {
        let mut ways = 0;
        for (lane, &row) in rows.iter().enumerate() {
            ways |= u64::from(goes_left(row as usize)) << lane;
        }
        let (rows, is_left) =
            (S::u32s::from_slice(simd, rows), S::mask32s::from_bitmask(simd, ways));
        rows.compress(is_left).store_slice(&mut left[on_left..][..lanes]);
        rows.compress(!is_left).store_slice(&mut right[seen - on_left..][..lanes]);
        on_left += ways.count_ones() as usize;
        seen += lanes;
    }
    for (seen, &row) in rows.iter().enumerate().skip(seen) {
        left[on_left] = row;
        right[seen - on_left] = row;
        on_left += usize::from(goes_left(row as usize));
    }
    on_left
}
