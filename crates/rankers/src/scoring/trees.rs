//! Trees that take a tile of bytes.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::codes::Coder;
use super::leaf_values::{Halves, Waiting};
use super::tile::{Codes, TILE, Test};
use crate::value::has_wide_lookups;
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

/// Adds each tree's leaf values to a tile's scores, in order, and calls `between` before each tree.
pub(super) fn add_all(
    trees: &[CodedTree],
    codes: &[Codes],
    scores: &mut [f64],
    between: &mut dyn FnMut(),
) {
    let mut waiting = Waiting::EMPTY;
    dispatch!(Level::new(), simd => {
        for tree in trees {
            between();
            match tree {
                CodedTree::Small(tree) => tree.add(simd, codes, &mut waiting, scores),
                CodedTree::Large(tree) => {
                    waiting.flush(scores);
                    tree.add(codes, scores);
                }
            }
        }
    });
    waiting.flush(scores);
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

    /// Adds the tree's values now if vectors can look them up, and otherwise leaves them `waiting`.
    #[inline(always)]
    fn add<'a, S: Simd>(
        &'a self,
        simd: S,
        codes: &[Codes],
        waiting: &mut Waiting<'a>,
        scores: &mut [f64],
    ) {
        let is_next = waiting.is_empty();
        let leaves = waiting.next_leaves();
        match self.has_sets {
            true => self.replay::<S, true>(simd, codes, scores.len(), leaves),
            false => self.replay::<S, false>(simd, codes, scores.len(), leaves),
        }
        if const { has_wide_lookups::<S>() }
            && let Some(halves) = &self.halves
            && is_next
        {
            return halves.add(simd, &self.values, leaves, scores);
        }
        waiting.push(&self.values, scores);
    }

    #[inline(always)]
    fn replay<S: Simd, const MASKED: bool>(
        &self,
        simd: S,
        codes: &[Codes],
        rows: usize,
        to: &mut Codes,
    ) {
        // Each step waits for the one before, so it takes as many vectors as fit in registers.
        const VECTORS: usize = 8;
        let lanes = S::u8s::LEN;
        for (part, to) in to.0.chunks_exact_mut(VECTORS * lanes).enumerate() {
            let first = part * VECTORS * lanes;
            if first >= rows {
                break;
            }
            let mut leaves = [S::u8s::splat(simd, 0); VECTORS];
            for step in &self.steps {
                let codes = &codes[step.test.codes as usize].0[first..][..VECTORS * lanes];
                for (leaves, codes) in leaves.iter_mut().zip(codes.chunks_exact(lanes)) {
                    let codes = S::u8s::from_slice(simd, codes);
                    let codes = if MASKED { codes & step.test.mask } else { codes };
                    let moves = codes.simd_gt(step.test.limit) & leaves.simd_eq(step.from);
                    *leaves = moves.select(S::u8s::splat(simd, step.to), *leaves);
                }
            }
            for (to, leaves) in to.chunks_exact_mut(lanes).zip(leaves) {
                leaves.store_slice(to);
            }
        }
    }
}

/// A tree with too many splits to try them all. Rows walk down it together, without branches.
#[derive(Clone, Debug)]
pub(super) struct LargeTree {
    /// Siblings are adjacent. A leaf leads to itself.
    nodes: Vec<FlatNode>,
    values: Vec<f64>,
}

#[derive(Clone, Copy, Debug)]
struct FlatNode {
    test: Test,
    left: u32,
}

impl LargeTree {
    fn new(tree: &Tree, coder: &Coder) -> Self {
        let mut order = vec![0];
        let (mut nodes, mut values) = (Vec::new(), Vec::new());
        while let Some(&node) = order.get(nodes.len()) {
            let (test, left, value) = match &tree.nodes()[node] {
                Node::Leaf(value) => {
                    (Test { codes: 0, mask: 0, limit: u8::MAX }, nodes.len(), *value)
                }
                Node::Split(split) => {
                    order.extend([split.left, split.right]);
                    (coder.test(split), order.len() - 2, 0.0)
                }
            };
            nodes.push(FlatNode { test, left: left as u32 });
            values.push(value);
        }
        Self { nodes, values }
    }

    #[inline(never)]
    fn add(&self, codes: &[Codes], scores: &mut [f64]) {
        let mut at = [0_u32; TILE];
        let mut walking: [u16; TILE] = std::array::from_fn(|row| row as u16);
        let mut count = scores.len();
        while count > 0 {
            let mut still = 0;
            for index in 0..count {
                let row = usize::from(walking[index % TILE]) % TILE;
                let FlatNode { test, left } = self.nodes[at[row] as usize];
                at[row] =
                    left + u32::from(codes[test.codes as usize].0[row] & test.mask > test.limit);
                walking[still % TILE] = row as u16;
                still += usize::from(test.limit != u8::MAX);
            }
            count = still;
        }
        for (score, &node) in scores.iter_mut().zip(&at) {
            *score += self.values[node as usize];
        }
    }
}
