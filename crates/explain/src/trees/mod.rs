//! The exact methods for a [`Model`](faultrank_rankers::Model), and what they share: values laid out
//! by column, and a depth-first tour of a tree.

mod break_down;
mod interventional;
mod path_dependent;
mod quadrature;
mod vector;

use std::ops::Range;

use faultrank_core::MatrixView;
use faultrank_rankers::{Model, Node, Rule, Split, Tree};
use ndarray::ArrayView2;

pub(crate) use break_down::break_down;
pub(crate) use interventional::Interventional;
pub(crate) use path_dependent::PathDependent;

use crate::explainer::Shares;
use crate::subject::mean;

/// The rows that are processed side by side.
const LANES: usize = 32;

/// A number for each of [`LANES`] rows.
type Lanes = [f64; LANES];

/// A matrix stored column by column, each padded with zeros to whole [`Lanes`].
pub(crate) struct ByColumn {
    lanes: Vec<Lanes>,
    rows: usize,
    columns: usize,
}

impl ByColumn {
    fn zeros(rows: usize, columns: usize) -> Self {
        Self { lanes: vec![[0.0; LANES]; rows.div_ceil(LANES) * columns], rows, columns }
    }

    pub(crate) fn of(values: ArrayView2<'_, f64>) -> Self {
        Self::of_rows(MatrixView::F64(values), 0..values.nrows())
    }

    pub(crate) fn of_rows(values: MatrixView<'_>, rows: Range<usize>) -> Self {
        let mut copy = Self::zeros(rows.len(), values.dim().1);
        for (block, first) in rows.clone().step_by(LANES).enumerate() {
            for column in 0..copy.columns {
                for (value, row) in copy.blocks_mut(column)[block].iter_mut().zip(first..rows.end) {
                    *value = values.get(row, column);
                }
            }
        }
        copy
    }

    #[inline(always)]
    fn block_count(&self) -> usize {
        self.rows.div_ceil(LANES)
    }

    #[inline(always)]
    fn blocks(&self, column: usize) -> &[Lanes] {
        &self.lanes[column * self.block_count()..][..self.block_count()]
    }

    #[inline(always)]
    fn blocks_mut(&mut self, column: usize) -> &mut [Lanes] {
        let count = self.block_count();
        &mut self.lanes[column * count..][..count]
    }

    #[inline(always)]
    fn column(&self, column: usize) -> &[f64] {
        &self.blocks(column).as_flattened()[..self.rows]
    }

    #[inline(always)]
    fn column_mut(&mut self, column: usize) -> &mut [f64] {
        let rows = self.rows;
        &mut self.blocks_mut(column).as_flattened_mut()[..rows]
    }

    pub(crate) fn row(&self, row: usize) -> Vec<f64> {
        (0..self.columns).map(|column| self.column(column)[row]).collect()
    }

    fn into_shares(self) -> Vec<Shares> {
        (0..self.rows).map(|row| Shares { amounts: self.row(row), ..Shares::default() }).collect()
    }
}

/// The contributions of a model's linear terms. They interact with nothing, so every method gives
/// the same: what the term adds to the row, less what it adds to the background on average.
fn linear_part(model: &Model, rows: &ByColumn, background: Option<&ByColumn>) -> ByColumn {
    let mut amounts = ByColumn::zeros(rows.rows, rows.columns);
    for term in model.terms() {
        let usual = background.map_or(0.0, |background| {
            // Measured from one of the values, so that a constant column gives exactly that.
            let values = background.column(term.column);
            let first = term.contribution(values[0]);
            first + mean(values.iter().map(|&value| term.contribution(value) - first))
        });
        for (amount, &value) in
            amounts.column_mut(term.column).iter_mut().zip(rows.column(term.column))
        {
            *amount += term.contribution(value) - usual;
        }
    }
    amounts
}

/// A branch of a tree, from a split to one of its children.
#[derive(Clone, Copy)]
struct Edge<'t> {
    split: &'t Split,
    is_left: bool,
    /// The child's depth: 1 below the root.
    depth: usize,
    /// The depth of the nearest edge above that asks about the same column, or else 0.
    earlier: usize,
    /// The child's share of the training data that reached the split.
    share: f64,
    /// The child's value, if it is a leaf.
    leaf: Option<f64>,
    /// The number of edges below this one. They follow it in the tour.
    below: usize,
}

impl Edge<'_> {
    /// Whether each value takes this edge.
    #[inline(always)]
    fn takes<const N: usize>(&self, values: &[f64; N]) -> [bool; N] {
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
fn tour(tree: &Tree) -> Vec<Edge<'_>> {
    fn visit<'t>(tree: &'t Tree, node: usize, path: &mut Vec<usize>, edges: &mut Vec<Edge<'t>>) {
        let Node::Split(split) = &tree.nodes()[node] else { return };
        let earlier =
            path.iter().rposition(|&column| column == split.column).map_or(0, |at| at + 1);
        let cover = |child: usize| tree.stats()[child].cover;
        // The children's own sum, since a stored total may be rounded.
        let total = cover(split.left) + cover(split.right);
        path.push(split.column);
        for (child, is_left) in [(split.left, true), (split.right, false)] {
            let share = if total > 0.0 && total.is_finite() { cover(child) / total } else { 0.5 };
            let leaf = if let Node::Leaf(value) = tree.nodes()[child] { Some(value) } else { None };
            let at = edges.len();
            edges.push(Edge { split, is_left, depth: path.len(), earlier, share, leaf, below: 0 });
            visit(tree, child, path, edges);
            edges[at].below = edges.len() - at - 1;
        }
        path.pop();
    }
    let mut edges = Vec::with_capacity(tree.nodes().len());
    visit(tree, 0, &mut Vec::new(), &mut edges);
    edges
}

/// The depth of the deepest leaf.
fn height(edges: &[Edge<'_>]) -> usize {
    edges.iter().map(|edge| edge.depth).max().unwrap_or(0)
}
