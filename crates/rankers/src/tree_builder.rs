//! A tree while it grows.

use faultrank_core::Error;

use crate::binning::{BinnedColumn, Cut};
use crate::category_bins::CategoryColumn;
use crate::{Node, NodeStats, Tree};

/// How a node's rows are divided, in terms of their bins.
pub(crate) enum Division<'a> {
    Cut(&'a BinnedColumn, Cut),
    /// The bins that go left.
    Set(&'a CategoryColumn, Vec<u16>),
}

/// Nodes in the order they were made. Each starts as a leaf.
#[derive(Default)]
pub(crate) struct TreeBuilder {
    nodes: Vec<Node>,
    stats: Vec<NodeStats>,
}

impl TreeBuilder {
    /// Adds a leaf, and returns its position.
    pub(crate) fn leaf(&mut self, value: f64, rows: usize) -> usize {
        self.nodes.push(Node::Leaf(value));
        self.stats.push(NodeStats { cover: rows as f64, gain: 0.0 });
        self.nodes.len() - 1
    }

    /// Makes a leaf the parent of two others.
    pub(crate) fn split(
        &mut self,
        node: usize,
        division: &Division<'_>,
        gain: f64,
        [left, right]: [usize; 2],
    ) {
        self.nodes[node] = Node::Split(match division {
            Division::Cut(column, cut) => column.split(*cut, left, right),
            Division::Set(column, bins) => column.split(bins, left, right),
        });
        self.stats[node].gain = gain;
    }

    pub(crate) fn finish(self) -> Result<Tree, Error> {
        Ok(Tree::new(self.nodes, self.stats)?)
    }
}
