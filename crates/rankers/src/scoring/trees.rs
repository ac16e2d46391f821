//! Trees that take a tile of bytes.

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

use super::codes::Coder;
use super::tile::{Codes, TILE, Test};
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
    let mut rest = trees;
    loop {
        rest = match rest {
            [CodedTree::Small(a), CodedTree::Small(b), CodedTree::Small(c), rest @ ..] => {
                add_values(
                    [a, b, c],
                    &[a.leaves(simd, codes), b.leaves(simd, codes), c.leaves(simd, codes)],
                    scores,
                );
                rest
            }
            [CodedTree::Small(tree), rest @ ..] => {
                add_values([tree], &[tree.leaves(simd, codes)], scores);
                rest
            }
            [CodedTree::Large(tree), rest @ ..] => {
                tree.add(codes, scores);
                rest
            }
            [] => return,
        };
    }
}

/// Several trees at once spare loading and storing each score for each. It is kept out of the SIMD
/// code, where it would become gather instructions, which are slower.
#[inline(never)]
fn add_values<const N: usize>(trees: [&SmallTree; N], leaves: &[Codes; N], scores: &mut [f64]) {
    let values = trees.map(|tree| &*tree.values);
    for (row, score) in (0..TILE).zip(scores) {
        *score = (0..N)
            .fold(*score, |score, tree| score + values[tree][usize::from(leaves[tree].0[row])]);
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
                    (leaf_of_node[split.left], leaf_of_node[split.right]) = (from, to);
                    steps.push(Step { test: coder.test(split), from, to });
                }
            }
        }
        let has_sets = steps.iter().any(|step| step.test.mask != u8::MAX);
        Self { steps, has_sets, values }
    }

    #[inline(always)]
    fn leaves<S: Simd>(&self, simd: S, codes: &[Codes]) -> Codes {
        match self.has_sets {
            true => self.replay::<S, true>(simd, codes),
            false => self.replay::<S, false>(simd, codes),
        }
    }

    #[inline(always)]
    fn replay<S: Simd, const MASKED: bool>(&self, simd: S, codes: &[Codes]) -> Codes {
        let mut leaves = [u8x64::splat(simd, 0); TILE / 64];
        for step in &self.steps {
            let codes = codes[step.test.codes as usize].0.as_chunks().0;
            for (leaves, codes) in leaves.iter_mut().zip(codes) {
                let codes = u8x64::load_array_ref(simd, codes);
                let codes = if MASKED { codes & step.test.mask } else { codes };
                let goes_right = codes.simd_gt(step.test.limit);
                *leaves = (goes_right & leaves.simd_eq(step.from))
                    .select(u8x64::splat(simd, step.to), *leaves);
            }
        }
        let mut bytes = Codes::ZERO;
        for (bytes, leaves) in bytes.0.as_chunks_mut().0.iter_mut().zip(leaves) {
            leaves.store_array(bytes);
        }
        bytes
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
