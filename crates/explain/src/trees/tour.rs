//! A tree's edges in depth-first order.

use faultrank_rankers::{Node, Rule, Split, Tree};

/// A branch of a tree, from a split to one of its children.
#[derive(Clone, Copy)]
pub(super) struct Edge<'t> {
    pub(super) split: &'t Split,
    pub(super) is_left: bool,
    /// The child's depth: 1 below the root.
    pub(super) depth: usize,
    /// The depth of the nearest edge above that asks about the same column, or else 0.
    pub(super) earlier: usize,
    /// The number of distinct columns on the path to the child.
    pub(super) columns: usize,
    /// The child's share of the training data that reached the split.
    pub(super) share: f64,
    /// The child's value, if it is a leaf.
    pub(super) leaf: Option<f64>,
    /// The number of edges below this one. They follow it in the tour.
    pub(super) below: usize,
}

impl Edge<'_> {
    /// Whether each value takes this edge.
    #[inline(always)]
    pub(super) fn takes<const N: usize>(&self, values: &[f64; N]) -> [bool; N] {
        #[inline(always)]
        fn route<const N: usize>(split: &Split, is_left: bool, values: &[f64; N]) -> [bool; N] {
            let mut taken = [false; N];
            for (taken, &value) in taken.iter_mut().zip(values) {
                *taken = split.goes_left(value) == is_left;
            }
            taken
        }
        match self.split.rule {
            // A copy whose rule is known at compile time makes the usual case vectorise.
            Rule::AtMost(threshold) => {
                route(&Split { rule: Rule::AtMost(threshold), ..*self.split }, self.is_left, values)
            }
            _ => route(self.split, self.is_left, values),
        }
    }
}

/// A tree's edges in depth-first order.
pub(super) fn tour(tree: &Tree) -> Vec<Edge<'_>> {
    let mut edges = Vec::with_capacity(tree.nodes().len());
    visit(tree, 0, &mut Vec::new(), 0, &mut edges);
    edges
}

/// Lists the edges below a node. `path` has the column of each split above it, of which `distinct` differ.
fn visit<'t>(
    tree: &'t Tree,
    node: usize,
    path: &mut Vec<usize>,
    distinct: usize,
    edges: &mut Vec<Edge<'t>>,
) {
    let Node::Split(split) = &tree.nodes()[node] else { return };
    let earlier = path.iter().rposition(|&column| column == split.column).map_or(0, |at| at + 1);
    let columns = distinct + usize::from(earlier == 0);
    path.push(split.column);
    let depth = path.len();
    for (child, share) in [split.left, split.right].into_iter().zip(branch_shares(tree, split)) {
        let leaf = match tree.nodes()[child] {
            Node::Leaf(value) => Some(value),
            Node::Split(_) => None,
        };
        let is_left = child == split.left;
        let at = edges.len();
        edges.push(Edge { split, is_left, depth, earlier, columns, share, leaf, below: 0 });
        visit(tree, child, path, columns, edges);
        edges[at].below = edges.len() - at - 1;
    }
    path.pop();
}

/// The shares of a split's training data that went left and right.
#[inline(always)]
pub(super) fn branch_shares(tree: &Tree, split: &Split) -> [f64; 2] {
    let (left, right) = (tree.stats()[split.left].cover, tree.stats()[split.right].cover);
    // The children's own sum, since a stored total may be rounded.
    let total = left + right;
    if total > 0.0 && total.is_finite() { [left / total, right / total] } else { [0.5; 2] }
}

/// The number of splits above each node.
pub(super) fn depths(tree: &Tree) -> Vec<usize> {
    let mut depths = vec![0; tree.nodes().len()];
    for (index, node) in tree.nodes().iter().enumerate() {
        if let Node::Split(split) = node {
            depths[split.left] = depths[index] + 1;
            depths[split.right] = depths[index] + 1;
        }
    }
    depths
}

/// The depth of the deepest leaf.
pub(super) fn height(edges: &[Edge<'_>]) -> usize {
    edges.iter().map(|edge| edge.depth).max().unwrap_or(0)
}
