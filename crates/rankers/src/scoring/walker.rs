//! Scores one row by walking many trees at once, without branches, so that their loads overlap.

use crate::{Node, Rule, Tree};

/// Marks a place as that of a leaf.
const LEAF: u32 = 1 << 31;

#[derive(Clone, Debug)]
pub(crate) struct Walker {
    forks: Vec<Fork>,
    leaves: Vec<f64>,
    roots: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
struct Fork {
    threshold: f64,
    column: u32,
    /// Where a lower or equal, a higher and a missing value go.
    next: [u32; 3],
}

impl Walker {
    /// `None` if a split is not a plain threshold.
    pub(crate) fn new(trees: &[Tree]) -> Option<Self> {
        let mut walker = Self { forks: Vec::new(), leaves: Vec::new(), roots: Vec::new() };
        for tree in trees {
            let mut places = vec![0; tree.nodes().len()];
            for (index, node) in tree.nodes().iter().enumerate().rev() {
                places[index] = walker.place(node, &places)?;
            }
            walker.roots.push(places[0]);
        }
        Some(walker)
    }

    fn place(&mut self, node: &Node, places: &[u32]) -> Option<u32> {
        let place = |count: usize| u32::try_from(count - 1).ok().filter(|&place| place < LEAF);
        match node {
            Node::Leaf(value) => {
                self.leaves.push(*value);
                Some(place(self.leaves.len())? | LEAF)
            }
            Node::Split(split) => {
                let Rule::AtMost(threshold) = split.rule else { return None };
                let next =
                    [split.left, split.right, split.child(f64::NAN)].map(|child| places[child]);
                self.forks.push(Fork { threshold, column: split.column.try_into().ok()?, next });
                place(self.forks.len())
            }
        }
    }

    /// Adds each tree's value for the row to `score`, in order.
    pub(crate) fn add(&self, row: &[f64], mut score: f64) -> f64 {
        const TOGETHER: usize = 128;
        for roots in self.roots.chunks(TOGETHER) {
            let (mut at, mut walking, mut count) = ([0; TOGETHER], [0_u8; TOGETHER], 0);
            for (tree, &root) in roots.iter().enumerate() {
                (at[tree], walking[count]) = (root, tree as u8);
                count += usize::from(root < LEAF);
            }
            while count > 0 {
                for index in 0..std::mem::take(&mut count) {
                    let tree = walking[index % TOGETHER];
                    let at = &mut at[usize::from(tree) % TOGETHER];
                    let fork = &self.forks[*at as usize];
                    let value = row[fork.column as usize];
                    *at = fork.next
                        [usize::from(value > fork.threshold) + 2 * usize::from(value.is_nan())];
                    walking[count % TOGETHER] = tree;
                    count += usize::from(*at < LEAF);
                }
            }
            score = at[..roots.len()]
                .iter()
                .fold(score, |score, &leaf| score + self.leaves[(leaf & !LEAF) as usize]);
        }
        score
    }
}
