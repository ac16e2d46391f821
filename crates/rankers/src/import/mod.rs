//! Models trained by LightGBM and XGBoost.
//!
//! An imported [`Model`] gives its tool's *raw* score (`raw_score=True`, `output_margin=True`), and
//! its [`Link`](crate::Link) gives the tool's probability. A model that was trained without feature
//! names has unnamed columns, which go by position.
//!
//! A categorical column holds whole numbers. If it was trained as a pandas category of whole
//! numbers, give those numbers; if of text, give each text's position among the categories.
//! XGBoost before 3.1 does not save the categories, so its models always take positions.

mod categories;
mod lightgbm;
mod xgboost;

pub use lightgbm::lightgbm;
pub use xgboost::xgboost;

use crate::{LoadError, Model, ModelError, Node, NodeStats, Tree};

/// Why a model's text could not be read. Lines count from 1, and trees from 0.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its fields")]
pub enum ImportError {
    #[error("this is not {expected}")]
    Foreign { expected: &'static str },

    #[error("the model is cut off at line {line}; save or copy it again")]
    Truncated { line: usize },

    #[error("the model is damaged at line {line}: {reason}")]
    Line { line: usize, reason: String },

    #[error("the model is damaged: {reason}")]
    Damaged { reason: String },

    #[error("the model is damaged: node {node} of tree {tree} {reason}")]
    Tree { tree: usize, node: usize, reason: &'static str },

    #[error("the model is in {tool}'s format {found}, and only {known} can be read")]
    Version { tool: &'static str, found: String, known: &'static str },

    #[error("{tool} models with {what} are not supported")]
    Unsupported { tool: &'static str, what: String },

    #[error(transparent)]
    Model(#[from] ModelError),

    /// The text is one of faultrank's own files, and could not be loaded.
    #[error(transparent)]
    Own(#[from] LoadError),
}

impl ImportError {
    fn damaged(reason: impl ToString) -> Self {
        Self::Damaged { reason: reason.to_string() }
    }
}

/// Reads a model of LightGBM, XGBoost or faultrank, whichever the text is.
///
/// # Errors
/// If it is none of them, or as [`lightgbm()`], [`xgboost()`] and [`Model::from_json`].
pub fn any(text: &str) -> Result<Model, ImportError> {
    let text = without_bom(text);
    if lightgbm::is_model(text) {
        return lightgbm(text);
    }
    if xgboost::is_model(text) {
        return xgboost(text);
    }
    Model::from_json(text).map_err(|error| match error {
        LoadError::Foreign { found: None, .. } => ImportError::Foreign {
            expected: "a model saved by faultrank, by LightGBM as text or by XGBoost as JSON",
        },
        other => other.into(),
    })
}

fn without_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// Builds tree number `tree` from a tool's `count` nodes, of which node 0 is the root.
///
/// Tools leave pruned nodes in place and number the rest freely, so this keeps the nodes that the
/// root reaches, parents first.
fn assemble(
    tree: usize,
    count: usize,
    mut read: impl FnMut(usize) -> Result<(Node, NodeStats), ImportError>,
) -> Result<Tree, ImportError> {
    let fault = |node, reason| ImportError::Tree { tree, node, reason };
    let mut reached = vec![false; count];
    *reached.first_mut().ok_or(fault(0, "is missing"))? = true;
    let (mut originals, mut nodes, mut stats) = (vec![0], Vec::new(), Vec::new());
    while let Some(&original) = originals.get(nodes.len()) {
        let (mut node, node_stats) = read(original)?;
        if let Node::Split(split) = &mut node {
            for child in [&mut split.left, &mut split.right] {
                match reached.get_mut(*child) {
                    Some(seen @ false) => *seen = true,
                    Some(_) => return Err(fault(original, "leads back into the tree")),
                    None => return Err(fault(original, "points to a node that does not exist")),
                }
                originals.push(std::mem::replace(child, originals.len()));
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
