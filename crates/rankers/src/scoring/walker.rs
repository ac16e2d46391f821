//! Scores one row by walking many trees at once, without branches, so that their loads overlap.

use crate::{Node, Rule, Tree};

/// The trees that walk together.
const TOGETHER: usize = 128;
/// The steps between two checks of which trees have reached a leaf.
const STRIDE: usize = 3;

#[derive(Clone, Debug)]
pub(crate) struct Walker {
    /// Every split, and then every leaf.
    nodes: Vec<FlatNode>,
    first_leaf: u32,
    roots: Vec<u32>,
}

#[derive(Clone, Copy, Debug, Default)]
struct FlatNode {
    /// A split's threshold, or a leaf's value.
    number: f64,
    column: u32,
    /// Where a lower or equal, a higher and a missing value go. A leaf leads to itself.
    next: [u32; 3],
}

impl Walker {
    /// `None` if a split is not a plain threshold.
    pub(crate) fn new(trees: &[Tree]) -> Option<Self> {
        let count =
            u32::try_from(trees.iter().map(|tree| tree.nodes().len()).sum::<usize>()).ok()?;
        let first_leaf = trees.iter().flat_map(Tree::splits).count() as u32;
        let (mut for_splits, mut for_leaves) = (0..first_leaf, first_leaf..count);
        let (mut nodes, mut roots) = (vec![FlatNode::default(); count as usize], Vec::new());
        for tree in trees {
            let place = |node: &Node| match node {
                Node::Split(_) => for_splits.next(),
                Node::Leaf(_) => for_leaves.next(),
            };
            let places: Vec<u32> = tree.nodes().iter().map(place).collect::<Option<_>>()?;
            for (node, &place) in tree.nodes().iter().zip(&places) {
                nodes[place as usize] = FlatNode::new(node, place, &places)?;
            }
            roots.push(places[0]);
        }
        Some(Self { nodes, first_leaf, roots })
    }

    /// Adds each tree's value for the row to `score`, in order.
    pub(crate) fn add(&self, row: &[f64], mut score: f64) -> f64 {
        fetch_if_wide(row);
        for roots in self.roots.chunks(TOGETHER) {
            let leaves = &self.walk(roots, row)[..roots.len()];
            score = leaves.iter().fold(score, |sum, &leaf| sum + self.nodes[leaf as usize].number);
        }
        score
    }

    /// The leaf that the row reaches from each root.
    fn walk(&self, roots: &[u32], row: &[f64]) -> [u32; TOGETHER] {
        // Each tree's current node, and the first `count` trees that have not reached a leaf.
        let mut at = [0; TOGETHER];
        let mut walking = [0_u8; TOGETHER];
        let mut count = 0;
        for (tree, &root) in roots.iter().enumerate() {
            at[tree] = root;
            walking[count] = tree as u8;
            count += usize::from(root < self.first_leaf);
        }
        let mut step = |tree: u8| {
            let at = &mut at[usize::from(tree) % TOGETHER];
            *at = self.nodes[*at as usize].next(row);
            *at
        };
        while count > 0 {
            for _ in 1..STRIDE {
                for &tree in &walking[..count] {
                    step(tree);
                }
            }
            for index in 0..std::mem::take(&mut count) {
                let tree = walking[index % TOGETHER];
                walking[count % TOGETHER] = tree;
                count += usize::from(step(tree) < self.first_leaf);
            }
        }
        at
    }
}

impl FlatNode {
    fn new(node: &Node, place: u32, places: &[u32]) -> Option<Self> {
        match node {
            Node::Leaf(value) => Some(Self { number: *value, column: 0, next: [place; 3] }),
            Node::Split(split) => {
                let Rule::AtMost(number) = split.rule else { return None };
                let next =
                    [split.left, split.right, split.child(f64::NAN)].map(|node| places[node]);
                Some(Self { number, column: split.column.try_into().ok()?, next })
            }
        }
    }

    #[inline(always)]
    fn next(&self, row: &[f64]) -> u32 {
        let value = row[self.column as usize];
        self.next[usize::from(value > self.number) + 2 * usize::from(value.is_nan())]
    }
}

/// Reads a value from each cache line. In order, the lines arrive far sooner than one split at a time.
fn fetch_if_wide(row: &[f64]) {
    if (256..=8192).contains(&row.len()) {
        std::hint::black_box(row.iter().step_by(8).fold(0, |bits, value| bits | value.to_bits()));
    }
}
