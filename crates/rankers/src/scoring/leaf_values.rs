//! Adds to each row's score the value of the leaf that it reached.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, u8x64, u32x16};

use super::tile::{Codes, TILE};

/// The trees whose values are added together, which spares loading and storing each score for each.
const TOGETHER: usize = 4;

/// Trees whose leaves have been found, and whose values are yet to be added.
pub(super) struct Waiting<'a> {
    trees: [&'a [f64; 256]; TOGETHER],
    leaves: [Codes; TOGETHER],
    count: usize,
}

impl<'a> Waiting<'a> {
    pub(super) const EMPTY: Self =
        Self { trees: [&[0.0; 256]; TOGETHER], leaves: [Codes::ZERO; TOGETHER], count: 0 };

    pub(super) fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Where to write the leaves of the tree that is pushed next.
    pub(super) fn next_leaves(&mut self) -> &mut Codes {
        &mut self.leaves[self.count]
    }

    pub(super) fn push(&mut self, values: &'a [f64; 256], scores: &mut [f64]) {
        self.trees[self.count] = values;
        self.count += 1;
        if self.count == TOGETHER {
            self.flush(scores);
        }
    }

    /// It is kept out of the SIMD code, where it would become gather instructions, which are slower.
    #[inline(never)]
    pub(super) fn flush(&mut self, scores: &mut [f64]) {
        let count = std::mem::take(&mut self.count);
        if count == TOGETHER {
            return add_values(&self.trees, &self.leaves, scores);
        }
        for (values, leaves) in self.trees.iter().zip(&self.leaves).take(count) {
            add_values(&[values], std::array::from_ref(leaves), scores);
        }
    }
}

fn add_values<const N: usize>(trees: &[&[f64; 256]; N], leaves: &[Codes; N], scores: &mut [f64]) {
    for (row, score) in (0..TILE).zip(scores) {
        for (values, leaves) in trees.iter().zip(leaves) {
            *score += values[usize::from(leaves.0[row])];
        }
    }
}

/// The values of at most 32 leaves, cut into their two 32-bit halves. Each table of halves fits
/// two vectors, so that one step looks up 16 rows.
#[derive(Clone, Debug)]
#[repr(align(64))]
pub(super) struct Halves([[u32; 32]; 2]);

impl Halves {
    pub(super) fn new(values: &[f64; 256]) -> Self {
        let half_of = |leaf: usize, half: usize| {
            u32::from_ne_bytes(values[leaf].to_ne_bytes().as_chunks().0[half])
        };
        Self([0, 1].map(|half| std::array::from_fn(|leaf| half_of(leaf, half))))
    }

    /// `values` are the same ones whole, for the last few rows.
    #[inline(always)]
    pub(super) fn add<S: Simd>(
        &self,
        simd: S,
        values: &[f64; 256],
        leaves: &Codes,
        scores: &mut [f64],
    ) {
        let (scores, last_scores) = scores.as_chunks_mut::<64>();
        for (score, &leaf) in last_scores.iter_mut().zip(&leaves.0[64 * scores.len()..]) {
            *score += values[usize::from(leaf)];
        }
        let (first, second) = (load(simd, &self.0[0]), load(simd, &self.0[1]));
        // Lookups go by bytes, so each lane needs the positions of its leaf's four bytes.
        let byte_in_lane = u8x64::from_fn(simd, |byte| byte as u8 % 4);
        let row_of_byte = u8x64::from_fn(simd, |byte| byte as u8 / 4);
        for (leaves, scores) in leaves.0.as_chunks().0.iter().zip(scores) {
            let leaves = u8x64::load_array_ref(simd, leaves);
            let twice = leaves + leaves;
            let first_bytes = twice + twice;
            for (part, scores) in scores.as_chunks_mut::<16>().0.iter_mut().enumerate() {
                let positions =
                    first_bytes.swizzle_dyn(row_of_byte + 16 * part as u8) | byte_in_lane;
                let first = first.0.concat_swizzle_dyn(first.1, positions);
                let second = second.0.concat_swizzle_dyn(second.1, positions);
                let values: [u32x16<S>; 2] = first.interleave(second).into();
                for (scores, values) in scores.as_chunks_mut().0.iter_mut().zip(values) {
                    let values: f64x8<S> = values.bitcast();
                    (f64x8::load_array_ref(simd, scores) + values).store_array(scores);
                }
            }
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, table: &[u32; 32]) -> (u32x16<S>, u32x16<S>) {
    (u32x16::from_slice(simd, &table[..16]), u32x16::from_slice(simd, &table[16..]))
}
