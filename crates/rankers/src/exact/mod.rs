//! A small decision tree that tries every threshold.
//!
//! [`ExactTree`] is the learner. [`Sample`] is the same growing code for values of any ordered
//! type, such as integers too large for `f64`.

mod grower;
mod sample;

use faultrank_core::{Error, Examples, Learner, Progress, Ranker};

pub use sample::{Cut, Grown, Ordered, Sample};

use crate::{Link, MAX_DEPTH, Model, Node, NodeStats, Rule, Split, Tree};

/// An unpruned classification tree (CART; Breiman and others, 1984), for targets of 0 and 1.
///
/// Each node takes the split with the least weighted Gini impurity, Σ w·2p(1 − p) over its two
/// sides, among the midpoints of all neighbouring distinct values. Ties go to the first column and
/// then the lowest threshold, so row order does not matter. Growth ends where a node is pure or
/// its rows are identical. A row's score is the share of 1s in its leaf.
///
/// Missing values go to whichever side fits better, or to the heavier side of a node that saw none.
///
/// ```
/// use faultrank_core::{Error, Examples, Features, Silent};
/// use faultrank_rankers::exact::ExactTree;
///
/// let features = Features::unnamed(ndarray::array![[1.0], [2.0], [2.0], [f64::NAN]])?;
/// let examples = Examples::new(&features, &[0.0, 0.0, 1.0, 1.0])?;
/// let model = ExactTree::default().train(&examples, &Silent)?;
/// assert_eq!(model.score_row(&[2.0])?, 0.5);
/// assert_eq!(model.score_row(&[f64::NAN])?, 1.0);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ExactTree {
    /// The most splits between the root and a leaf. [`MAX_DEPTH`] always applies.
    pub max_depth: Option<usize>,
}

impl ExactTree {
    /// Grows the tree. A node's cover is its rows' weight, and a split's gain is the weighted
    /// impurity that it removes.
    ///
    /// # Errors
    /// If the targets are not 0 and 1 with some of each, the examples have initial scores or
    /// categories, `max_depth` is 0, or `progress` cancels.
    pub fn train(&self, examples: &Examples<'_>, progress: &dyn Progress) -> Result<Model, Error> {
        examples.check_binary()?;
        examples.features().columns().check_numeric("the exact tree")?;
        if examples.initial_scores().is_some() {
            let reason = "cannot start from initial scores; use boosting";
            return Err(Error::Unsupported { learner: "the exact tree", reason });
        }
        let max_depth = self.max_depth.unwrap_or(MAX_DEPTH);
        Error::check_setting("max_depth", max_depth as f64, "at least 1", max_depth > 0)?;

        let (features, targets) = (examples.features(), examples.targets());
        let values = features.values();
        let rows: Vec<usize> = (0..targets.len()).filter(|&r| examples.weight(r) > 0.0).collect();
        let classes = rows.iter().map(|&row| (targets[row] == 1.0, examples.weight(row)));
        let value = |row: usize, column| values.get(rows[row], column);
        let grown =
            Sample::new(classes, features.columns().len(), value).grow(max_depth, progress)?;

        let stats = grown.iter().map(|node| stats(node, &grown)).collect();
        let tree = Tree::new(grown.iter().map(node).collect(), stats).map_err(Error::custom)?;
        Model::new(features.columns().clone(), Link::Identity, 0.0, Vec::new(), vec![tree])
            .map_err(Error::custom)
    }
}

impl Learner for ExactTree {
    fn fit(
        &self,
        examples: &Examples<'_>,
        progress: &dyn Progress,
    ) -> Result<Box<dyn Ranker>, Error> {
        Ok(Box::new(self.train(examples, progress)?))
    }
}

fn node(grown: &Grown<f64>) -> Node {
    match grown.split {
        None => Node::Leaf(grown.share),
        Some((Cut { column, threshold, missing_left }, [left, right])) => {
            Node::Split(Split { column, rule: Rule::AtMost(threshold), missing_left, left, right })
        }
    }
}

fn stats(node: &Grown<f64>, tree: &[Grown<f64>]) -> NodeStats {
    let impurity = |node: &Grown<f64>| 2.0 * node.weight * node.share * (1.0 - node.share);
    let gain = node.split.map_or(0.0, |(_, [left, right])| {
        (impurity(node) - impurity(&tree[left]) - impurity(&tree[right])).max(0.0)
    });
    NodeStats { cover: node.weight, gain }
}
