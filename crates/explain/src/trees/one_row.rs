//! Path-dependent TreeSHAP of a single row, with the points of the integral side by side.
//!
//! It is the integral of [`path_dependent`](super::path_dependent), taken straight from the trees.
//! That module first works out factors for each edge, which only several rows repay.

use faultrank_rankers::{Model, Node, Split, Tree};
use fearless_simd::{Level, Simd, dispatch};

use super::by_column::{ByColumn, linear_part};
use super::quadrature::gauss_legendre;
use super::tour::{branch_shares, depths};
use super::vector::Vector;
use crate::attribution::Attribution;

/// The points of the integral that one walk over a tree covers. They suffice for 16 columns on a path.
const POINTS: usize = 8;

type AtPoints = Vector<POINTS>;

pub(crate) fn explain(model: &Model, rows: &ByColumn) -> Vec<Attribution> {
    let most_columns = model.trees().iter().map(most_columns_on_a_path).max().unwrap_or(0);
    let mut rule = gauss_legendre(most_columns.div_ceil(2));
    // Points without weight fill up the last vector.
    rule.resize(rule.len().next_multiple_of(POINTS), (0.5, 0.0));
    let mut attributions = linear_part(model, rows, None).into_attributions();
    for (row, attribution) in attributions.iter_mut().enumerate() {
        let row = rows.row(row);
        for points in rule.as_chunks().0 {
            let mut walk = Walk::new(points, &row, &mut attribution.amounts);
            for tree in model.trees() {
                dispatch!(Level::new(), simd => walk.sum_of_leaves(simd, tree, 0, Vector::ONE));
            }
        }
    }
    attributions
}

/// An upper bound, which spares a look at the columns themselves.
fn most_columns_on_a_path(tree: &Tree) -> usize {
    match tree.nodes().len() / 2 {
        splits if splits <= 2 * POINTS => splits,
        _ => depths(tree).into_iter().max().unwrap_or(0),
    }
}

/// What the path so far says of one column.
#[derive(Clone, Copy)]
enum Condition {
    /// No split has asked about it.
    None,
    /// The row meets the path's conditions on it, as this share of the training data does.
    Met(f64),
    Broken,
}

struct Walk<'a> {
    t: AtPoints,
    /// 1 − t.
    rest: AtPoints,
    weights: AtPoints,
    /// The weights times (oⱼ − zⱼ) / fⱼ(t) for a broken column, where zⱼ cancels.
    weights_if_broken: AtPoints,
    row: &'a [f64],
    conditions: Vec<Condition>,
    amounts: &'a mut [f64],
}

impl<'a> Walk<'a> {
    fn new(points: &[(f64, f64); POINTS], row: &'a [f64], amounts: &'a mut [f64]) -> Self {
        let t = Vector(points.map(|(t, _)| t));
        let weights = Vector(points.map(|(_, weight)| weight));
        let rest = t * -1.0 + 1.0;
        let weights_if_broken = weights / rest * -1.0;
        let conditions = vec![Condition::None; row.len()];
        Self { t, rest, weights, weights_if_broken, row, conditions, amounts }
    }

    /// Σ v ∏ fⱼ over the leaves below a node, given the `product` of the path to it. Each split on
    /// the way credits its column.
    #[inline(always)]
    fn sum_of_leaves<S: Simd>(
        &mut self,
        simd: S,
        tree: &Tree,
        node: usize,
        product: AtPoints,
    ) -> AtPoints {
        match &tree.nodes()[node] {
            Node::Leaf(value) => product * *value,
            Node::Split(split) => self.descend(simd, tree, split, product),
        }
    }

    /// A recursive call cannot be inlined, so it has to ask for the SIMD instructions anew.
    #[inline(never)]
    fn descend<S: Simd>(
        &mut self,
        simd: S,
        tree: &Tree,
        split: &Split,
        product: AtPoints,
    ) -> AtPoints {
        simd.vectorize(
            #[inline(always)]
            || self.sum_of_branches(simd, tree, split, product),
        )
    }

    #[inline(always)]
    fn sum_of_branches<S: Simd>(
        &mut self,
        simd: S,
        tree: &Tree,
        split: &Split,
        product: AtPoints,
    ) -> AtPoints {
        let column = split.column;
        let (children, shares) = ([split.left, split.right], branch_shares(tree, split));
        let taken = usize::from(!split.goes_left(self.row[column]));
        let other = 1 - taken;

        // This split's factor for the column takes the place of an earlier split's.
        let condition = self.conditions[column];
        let (share_before, product, weights_before) = match condition {
            Condition::None => (1.0, product, Vector::ZERO),
            Condition::Met(share) => {
                let factor = self.t + self.rest * share;
                (share, product / factor, self.weights / factor * (1.0 - share))
            }
            Condition::Broken => {
                let left = self.sum_of_leaves(simd, tree, children[0], product * shares[0]);
                return left + self.sum_of_leaves(simd, tree, children[1], product * shares[1]);
            }
        };

        let share = share_before * shares[taken];
        let factor = self.t + self.rest * share;
        self.conditions[column] = Condition::Met(share);
        let if_met = self.sum_of_leaves(simd, tree, children[taken], product * factor);

        let other_factor = self.rest * (share_before * shares[other]);
        self.conditions[column] = Condition::Broken;
        let if_broken = self.sum_of_leaves(simd, tree, children[other], product * other_factor);
        self.conditions[column] = condition;

        let both = if_met + if_broken;
        let weights_if_met = self.weights / factor * (1.0 - share);
        let credit = if_met * weights_if_met + if_broken * self.weights_if_broken;
        self.amounts[column] += (credit - both * weights_before).sum();
        both
    }
}
