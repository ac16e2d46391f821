//! The one tree format, which every learner and importer produces.

use serde::{Deserialize, Serialize};

use crate::ModelError;

/// The most splits between a tree's root and a leaf. It makes recursion over a tree safe.
pub const MAX_DEPTH: usize = 512;

/// LightGBM takes a value of at most this size for zero. Its constant is in single precision.
pub(crate) const LARGEST_ZERO: f64 = 1e-35_f32 as f64;

/// Which values go left at a split.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    /// Those up to and including the threshold.
    AtMost(f64),
    /// The same, except that zero counts as missing.
    NonZeroAtMost(f64),
    /// Those whose whole part is one of these category codes, which ascend.
    OneOf(Box<[u32]>),
}

impl Rule {
    #[inline(always)]
    pub(crate) fn is_zero_or_nan(value: f64) -> bool {
        value.is_nan() | (value.abs() <= LARGEST_ZERO)
    }
}

/// A question about one column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Split {
    /// The column's position among the model's columns.
    pub column: usize,
    /// Which values go left.
    pub rule: Rule,
    /// Whether a missing value goes left.
    pub missing_left: bool,
    /// The left child's position among the tree's nodes.
    pub left: usize,
    /// The right child's position among the tree's nodes.
    pub right: usize,
}

impl Split {
    /// Whether a value goes left. This defines routing for scores and explanations alike.
    #[inline]
    pub fn goes_left(&self, value: f64) -> bool {
        if value.is_nan() {
            return self.missing_left;
        }
        match &self.rule {
            Rule::NonZeroAtMost(_) if Rule::is_zero_or_nan(value) => self.missing_left,
            Rule::AtMost(threshold) | Rule::NonZeroAtMost(threshold) => value <= *threshold,
            Rule::OneOf(codes) => {
                u32::try_from(value as i64).is_ok_and(|code| codes.binary_search(&code).is_ok())
            }
        }
    }

    /// The child that a value goes to.
    #[inline]
    pub fn child(&self, value: f64) -> usize {
        if self.goes_left(value) { self.left } else { self.right }
    }
}

/// A place in a tree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Node {
    /// A question.
    Split(Split),
    /// What the tree adds to the score of a row that ends here.
    Leaf(f64),
}

/// What training saw at a node. Importances and SHAP values need it; scoring does not.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct NodeStats {
    /// How much of the training data reached the node: a count of rows, or in XGBoost's models a
    /// sum of Hessians.
    pub cover: f64,
    /// How much the split reduced the loss; 0 at a leaf.
    pub gain: f64,
}

/// A binary tree whose root is node 0. It is checked when made, so a walk always ends at a leaf.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Tree {
    nodes: Vec<Node>,
    stats: Vec<NodeStats>,
}

#[derive(Deserialize)]
struct Unchecked {
    nodes: Vec<Node>,
    stats: Vec<NodeStats>,
}

impl TryFrom<Unchecked> for Tree {
    type Error = ModelError;

    fn try_from(tree: Unchecked) -> Result<Self, ModelError> {
        Self::new(tree.nodes, tree.stats)
    }
}

impl Tree {
    /// A tree from its nodes and their statistics.
    ///
    /// # Errors
    /// Unless every node but the root is the child of exactly one earlier node, the depth is at
    /// most [`MAX_DEPTH`], and every number is finite.
    pub fn new(nodes: Vec<Node>, stats: Vec<NodeStats>) -> Result<Self, ModelError> {
        let fault = |node, reason| Err(ModelError::Tree { node, reason });
        if nodes.is_empty() || nodes.len() != stats.len() {
            return fault(nodes.len().min(stats.len()), "is missing, or lacks statistics");
        }
        let mut depths = vec![None; nodes.len()];
        depths[0] = Some(0);
        for (index, node) in nodes.iter().enumerate() {
            let Some(depth) = depths[index] else { return fault(index, "has no parent") };
            if !is_sound(node, stats[index]) {
                return fault(index, "holds an impossible number");
            }
            let Node::Split(split) = node else { continue };
            if depth == MAX_DEPTH {
                return fault(index, "is deeper than the limit of 512 levels");
            }
            for child in [split.left, split.right] {
                match depths.get_mut(child) {
                    Some(slot @ None) => *slot = Some(depth + 1),
                    Some(_) => return fault(index, "points to a node that is already in the tree"),
                    None => return fault(index, "points to a node that does not exist"),
                }
            }
        }
        Ok(Self { nodes, stats })
    }

    /// The nodes. A parent comes before its children.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// Each node's statistics.
    pub fn stats(&self) -> &[NodeStats] {
        &self.stats
    }

    /// Each split with its statistics.
    pub fn splits(&self) -> impl Iterator<Item = (&Split, NodeStats)> {
        self.nodes.iter().zip(&self.stats).filter_map(|(node, &stats)| match node {
            Node::Split(split) => Some((split, stats)),
            Node::Leaf(_) => None,
        })
    }

    /// The position and value of the leaf that a row reaches. `value_of` gives its value in a column.
    #[inline]
    pub fn leaf(&self, value_of: impl Fn(usize) -> f64) -> (usize, f64) {
        let mut index = 0;
        loop {
            match &self.nodes[index] {
                Node::Split(split) => index = split.child(value_of(split.column)),
                Node::Leaf(value) => return (index, *value),
            }
        }
    }
}

fn is_sound(node: &Node, stats: NodeStats) -> bool {
    let node_is_sound = match node {
        Node::Leaf(value) => value.is_finite(),
        Node::Split(split) => match &split.rule {
            Rule::AtMost(threshold) | Rule::NonZeroAtMost(threshold) => threshold.is_finite(),
            Rule::OneOf(codes) => codes.is_sorted(),
        },
    };
    node_is_sound && stats.cover.is_finite() && stats.cover >= 0.0 && stats.gain.is_finite()
}
