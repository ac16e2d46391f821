//! Trees that take a tile of bytes.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, u8x64, u32x16};

use super::codes::Coder;
use super::tile::{Codes, TILE, Test};
use super::value::has_wide_lookups;
use crate::{Node, Tree};

#[derive(Clone, Debug)]
pub(super) enum CodedTree {
    Small(SmallTree),
    Large(LargeTree),
}

impl CodedTree {
    pub(super) fn new(tree: &Tree, coder: &Coder) -> Self {
        match tree.nodes().len().div_ceil(2) {
            ..=256 => Self::Small(SmallTree::new(tree, coder)),
            _ => Self::Large(LargeTree::new(tree, coder)),
        }
    }
}

/// Adds each tree's leaf values to the scores, in order.
#[inline(always)]
pub(super) fn add_all<S: Simd>(simd: S, trees: &[CodedTree], codes: &[Codes], scores: &mut [f64]) {
    let mut waiting = Waiting { trees: [&[0.0; 256]; _], leaves: [Codes::ZERO; _], count: 0 };
    for tree in trees {
        match tree {
            CodedTree::Small(tree) => {
                let leaves = &mut waiting.leaves[waiting.count];
                tree.find_leaves(simd, codes, leaves);
                if const { has_wide_lookups::<S>() }
                    && waiting.count == 0
                    && scores.len() == TILE
                    && let Some(halves) = &tree.halves
                {
                    halves.add(simd, leaves, scores);
                } else {
                    waiting.push(&tree.values, scores);
                }
            }
            CodedTree::Large(tree) => {
                waiting.flush(scores);
                tree.add(codes, scores);
            }
        }
    }
    waiting.flush(scores);
}

/// The trees whose values are added together, which spares loading and storing each score for each.
const TOGETHER: usize = 4;

/// Trees whose leaves have been found, and whose values are yet to be added.
struct Waiting<'a> {
    trees: [&'a [f64; 256]; TOGETHER],
    leaves: [Codes; TOGETHER],
    count: usize,
}

impl<'a> Waiting<'a> {
    fn push(&mut self, values: &'a [f64; 256], scores: &mut [f64]) {
        self.trees[self.count] = values;
        self.count += 1;
        if self.count == TOGETHER {
            self.flush(scores);
        }
    }

    /// It is kept out of the SIMD code, where it would become gather instructions, which are slower.
    #[inline(never)]
    fn flush(&mut self, scores: &mut [f64]) {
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
struct Halves([[u32; 32]; 2]);

impl Halves {
    fn new(values: &[f64; 256]) -> Self {
        let half_of = |leaf: usize, half: usize| {
            u32::from_ne_bytes(values[leaf].to_ne_bytes().as_chunks().0[half])
        };
        Self([0, 1].map(|half| std::array::from_fn(|leaf| half_of(leaf, half))))
    }

    #[inline(always)]
    fn add<S: Simd>(&self, simd: S, leaves: &Codes, scores: &mut [f64]) {
        let first = [&self.0[0][..16], &self.0[0][16..]];
        let second = [&self.0[1][..16], &self.0[1][16..]];
        let first = (u32x16::from_slice(simd, first[0]), u32x16::from_slice(simd, first[1]));
        let second = (u32x16::from_slice(simd, second[0]), u32x16::from_slice(simd, second[1]));
        let byte_in_lane = u8x64::from_fn(simd, |byte| byte as u8 % 4);
        let row_of_byte = u8x64::from_fn(simd, |byte| byte as u8 / 4);
        for (leaves, scores) in leaves.0.as_chunks().0.iter().zip(scores.as_chunks_mut::<64>().0) {
            let leaves = u8x64::load_array_ref(simd, leaves);
            let twice = leaves + leaves;
            let first_bytes = twice + twice;
            for (part, scores) in scores.as_chunks_mut::<16>().0.iter_mut().enumerate() {
                let positions = first_bytes.swizzle_dyn(row_of_byte + 16 * part as u8) | byte_in_lane;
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

/// A tree whose leaf numbers fit a byte. It is grown again for the whole tile: all rows start in
/// leaf 0, and each step moves some of one leaf's rows to a new leaf.
#[derive(Clone, Debug)]
pub(super) struct SmallTree {
    steps: Vec<Step>,
    /// Whether any step needs its mask.
    has_sets: bool,
    values: Box<[f64; 256]>,
    halves: Option<Box<Halves>>,
}

#[derive(Clone, Copy, Debug)]
struct Step {
    test: Test,
    from: u8,
    to: u8,
}

impl SmallTree {
    fn new(tree: &Tree, coder: &Coder) -> Self {
        let mut leaf_of_node = vec![0; tree.nodes().len()];
        let (mut steps, mut values) = (Vec::new(), Box::new([0.0; 256]));
        for (index, node) in tree.nodes().iter().enumerate() {
            let from = leaf_of_node[index];
            match node {
                Node::Leaf(value) => values[usize::from(from)] = *value,
                Node::Split(split) => {
                    let to = steps.len() as u8 + 1;
                    leaf_of_node[split.left] = from;
                    leaf_of_node[split.right] = to;
                    steps.push(Step { test: coder.test(split), from, to });
                }
            }
        }
        let has_sets = steps.iter().any(|step| step.test.mask != u8::MAX);
        let halves = (steps.len() < 32).then(|| Box::new(Halves::new(&values)));
        Self { steps, has_sets, values, halves }
    }

    #[inline(always)]
    fn find_leaves<S: Simd>(&self, simd: S, codes: &[Codes], leaves: &mut Codes) {
        match self.has_sets {
            true => self.replay::<S, true>(simd, codes, leaves),
            false => self.replay::<S, false>(simd, codes, leaves),
        }
    }

    #[inline(always)]
    fn replay<S: Simd, const MASKED: bool>(&self, simd: S, codes: &[Codes], to: &mut Codes) {
        let mut leaves = [u8x64::splat(simd, 0); TILE / 64];
        for step in &self.steps {
            let codes = codes[step.test.codes as usize].0.as_chunks().0;
            for (leaves, codes) in leaves.iter_mut().zip(codes) {
                let codes = u8x64::load_array_ref(simd, codes);
                let codes = if MASKED { codes & step.test.mask } else { codes };
                let moves = codes.simd_gt(step.test.limit) & leaves.simd_eq(step.from);
                *leaves = moves.select(u8x64::splat(simd, step.to), *leaves);
            }
        }
        for (to, leaves) in to.0.as_chunks_mut().0.iter_mut().zip(leaves) {
            leaves.store_array(to);
        }
    }
}

/// A tree with too many splits to try them all. Rows walk down it together, without branches.
#[derive(Clone, Debug)]
pub(super) struct LargeTree {
    /// Siblings are adjacent. A leaf leads to itself.
    forks: Vec<Fork>,
    values: Vec<f64>,
}

#[derive(Clone, Copy, Debug)]
struct Fork {
    test: Test,
    left: u32,
}

impl LargeTree {
    fn new(tree: &Tree, coder: &Coder) -> Self {
        let mut order = vec![0];
        let (mut forks, mut values) = (Vec::new(), Vec::new());
        while let Some(&node) = order.get(forks.len()) {
            let (test, left, value) = match &tree.nodes()[node] {
                Node::Leaf(value) => {
                    (Test { codes: 0, mask: 0, limit: u8::MAX }, forks.len(), *value)
                }
                Node::Split(split) => {
                    order.extend([split.left, split.right]);
                    (coder.test(split), order.len() - 2, 0.0)
                }
            };
            forks.push(Fork { test, left: left as u32 });
            values.push(value);
        }
        Self { forks, values }
    }

    #[inline(never)]
    fn add(&self, codes: &[Codes], scores: &mut [f64]) {
        let mut at = [0_u32; TILE];
        let mut walking: [u8; TILE] = std::array::from_fn(|row| row as u8);
        let mut count = scores.len();
        while count > 0 {
            let mut still = 0;
            for index in 0..count {
                let row = usize::from(walking[index % TILE]);
                let Fork { test, left } = self.forks[at[row] as usize];
                at[row] =
                    left + u32::from(codes[test.codes as usize].0[row] & test.mask > test.limit);
                walking[still % TILE] = row as u8;
                still += usize::from(test.limit != u8::MAX);
            }
            count = still;
        }
        for (score, &node) in scores.iter_mut().zip(&at) {
            *score += self.values[node as usize];
        }
    }
}
