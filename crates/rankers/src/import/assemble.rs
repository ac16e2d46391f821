//! Builds a tree from another tool's arrays.

use super::error::ImportError;
use crate::{ModelError, Node, NodeStats, Tree};

/// Builds tree number `tree` from a tool's `count` nodes, of which node 0 is the root.
///
/// Tools leave pruned nodes in place and number the rest freely, so this keeps the nodes that the
/// root reaches, parents first.
pub(super) fn assemble(
    tree: usize,
    count: usize,
    mut read: impl FnMut(usize) -> Result<(Node, NodeStats), ImportError>,
) -> Result<Tree, ImportError> {
    let fault = |node, reason| ImportError::Tree { tree, node, reason };
    let mut reached = vec![false; count];
    *reached.first_mut().ok_or(fault(0, "is missing"))? = true;
    // The tool's number for each node that is kept. Those beyond `nodes` are still to be read.
    let mut originals = vec![0];
    let (mut nodes, mut stats) = (Vec::new(), Vec::new());
    while let Some(&original) = originals.get(nodes.len()) {
        let (mut node, node_stats) = read(original)?;
        if let Node::Split(split) = &mut node {
            for child in [&mut split.left, &mut split.right] {
                match reached.get_mut(*child) {
                    Some(seen @ false) => *seen = true,
                    Some(_) => return Err(fault(original, "leads back into the tree")),
                    None => return Err(fault(original, "points to a node that does not exist")),
                }
                originals.push(*child);
                *child = originals.len() - 1;
            }
        }
        nodes.push(node);
        stats.push(node_stats);
    }
    Tree::new(nodes, stats).map_err(|error| match error {
        ModelError::Tree { node, reason } => fault(originals[node], reason),
        other => other.into(),
    })
}
