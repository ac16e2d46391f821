//! One tree of an XGBoost model.

use std::collections::HashMap;

use serde::Deserialize;

use crate::import::assemble::assemble;
use crate::import::error::ImportError;
use crate::{Node, NodeStats, Rule, Split, Tree};

/// A tree, as an array for each property of its nodes.
#[derive(Deserialize)]
pub(super) struct Arrays {
    #[serde(default)]
    tree_param: Shape,
    left_children: Vec<i32>,
    right_children: Vec<i32>,
    split_indices: Vec<usize>,
    /// A split's threshold, or a leaf's value.
    split_conditions: Vec<Option<f32>>,
    default_left: Vec<Flag>,
    /// Before release 3.2, a tree with vector leaves has neither of these.
    #[serde(default)]
    loss_changes: Vec<f32>,
    #[serde(default)]
    sum_hessian: Vec<f32>,
    /// The categorical splits, ascending.
    #[serde(default)]
    categories_nodes: Vec<usize>,
    /// How many of `categories` belong to each of them in turn.
    #[serde(default)]
    categories_sizes: Vec<usize>,
    #[serde(default)]
    categories: Vec<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Shape {
    size_leaf_vector: String,
}

/// Releases differ in how they write one.
#[derive(Clone, Copy, Deserialize)]
#[serde(untagged)]
enum Flag {
    Number(u8),
    Bool(bool),
}

impl Arrays {
    /// Whether each leaf holds a value for every class.
    pub(super) fn has_vector_leaves(&self) -> bool {
        self.tree_param.size_leaf_vector.parse().is_ok_and(|size: u64| size > 1)
    }

    pub(super) fn read(&self, tree: usize, weight: f32) -> Result<Tree, ImportError> {
        let fault = |node| ImportError::Tree { tree, node, reason: "lacks some of its values" };
        let sets = self.category_sets().ok_or_else(|| {
            ImportError::damaged(format!("tree {tree} lacks some of its categories"))
        })?;
        assemble(tree, self.left_children.len(), |node| {
            self.node(node, weight, sets.get(&node).copied()).ok_or_else(|| fault(node))
        })
    }

    fn category_sets(&self) -> Option<HashMap<usize, &[u32]>> {
        let mut rest = self.categories.as_slice();
        let mut sets = HashMap::new();
        for (at, &node) in self.categories_nodes.iter().enumerate() {
            sets.insert(node, rest.split_off(..*self.categories_sizes.get(at)?)?);
        }
        Some(sets)
    }

    fn node(&self, at: usize, weight: f32, set: Option<&[u32]>) -> Option<(Node, NodeStats)> {
        let (condition, cover) = (*self.split_conditions.get(at)?, *self.sum_hessian.get(at)?);
        let stats = |gain: f32| NodeStats { cover: cover.into(), gain: gain.into() };
        if self.left_children[at] == -1 {
            return Some((Node::Leaf(f64::from(condition?) * f64::from(weight)), stats(0.0)));
        }
        let child = |id: i32| usize::try_from(id).unwrap_or(usize::MAX);
        let (left, right) = (child(self.left_children[at]), child(*self.right_children.get(at)?));
        let column = *self.split_indices.get(at)?;
        let missing_left = match *self.default_left.get(at)? {
            Flag::Number(number) => number != 0,
            Flag::Bool(flag) => flag,
        };
        let split = match set {
            None => Split { column, rule: below(condition?), missing_left, left, right },
            // XGBoost sends the listed categories right, so the sides change places.
            Some(set) => {
                let mut codes = Box::<[u32]>::from(set);
                codes.sort_unstable();
                let rule = Rule::OneOf(codes);
                Split { column, rule, missing_left: !missing_left, left: right, right: left }
            }
        };
        Some((Node::Split(split), stats(*self.loss_changes.get(at)?)))
    }
}

/// The rule for XGBoost's `value as f32 < threshold`: up to the last `f64` that rounds below it.
fn below(threshold: f32) -> Rule {
    let halfway = f64::from(threshold.next_down()).midpoint(threshold.into());
    let last = if (halfway as f32) < threshold { halfway } else { halfway.next_down() };
    Rule::AtMost(last.max(f64::MIN))
}
