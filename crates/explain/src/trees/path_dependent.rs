//! Path-dependent TreeSHAP (Lundberg and others, 2020) as an integral, with rows side by side in
//! SIMD lanes.
//!
//! For each column j on the path to a leaf of value v, let oⱼ be 1 if the row meets the path's
//! conditions on j and else 0, and let zⱼ be the share of training data that does. With
//! fⱼ(t) = oⱼ t + zⱼ (1 − t), the leaf adds to the Shapley value of column i
//!
//! ```text
//! ∫₀¹ v ∏ⱼ fⱼ(t) × (oᵢ − zᵢ) / fᵢ(t) dt.
//! ```
//!
//! That is a polynomial of degree below the path's number of columns, so Gauss–Legendre quadrature
//! with half as many points is exact, and stable at any depth. Products are built on the way down a
//! tree and summed on the way up, so a row costs nodes × points.

use faultrank_rankers::{Model, Node, Tree};
use fearless_simd::{Level, dispatch};

use super::by_column::{ByColumn, LANES, Lanes, linear_part};
use super::quadrature::gauss_legendre;
use super::tour::{Edge, branch_shares, height, tour};
use super::vector::Vector;
use crate::attribution::Attribution;

pub(crate) struct PathDependent<'m> {
    model: &'m Model,
    /// Each tree's edges, and the number of points that it needs.
    tours: Vec<(Vec<Edge<'m>>, usize)>,
    /// The quadrature rules, by their number of points.
    rules: Vec<Vec<(f64, f64)>>,
}

impl<'m> PathDependent<'m> {
    pub(crate) fn new(model: &'m Model) -> Self {
        let mut rules = Vec::new();
        let mut tours = Vec::new();
        for edges in model.trees().iter().map(tour) {
            let most_columns = edges.iter().map(|edge| edge.columns).max().unwrap_or(0);
            let points = most_columns.div_ceil(2);
            rules.resize(rules.len().max(points + 1), Vec::new());
            if rules[points].is_empty() {
                rules[points] = gauss_legendre(points);
            }
            tours.push((edges, points));
        }
        Self { model, tours, rules }
    }

    /// Enough rows to repay working out a tree's factors, in parts that share out evenly.
    pub(crate) fn part_size(rows: usize) -> usize {
        rows.div_ceil(rayon::current_num_threads()).next_multiple_of(LANES).min(256)
    }

    pub(crate) fn explain(&self, rows: &ByColumn) -> Vec<Attribution> {
        let mut amounts = linear_part(self.model, rows, None);
        let (mut factors, mut stack) = (Vec::new(), Stack::default());
        let level = Level::new();
        for (edges, points) in self.tours.iter().filter(|(edges, _)| !edges.is_empty()) {
            fill_factors(edges, &self.rules[*points], &mut factors);
            stack.prepare(height(edges), *points);
            dispatch!(level, _ => stack.explain(edges, &factors, rows, &mut amounts));
        }
        amounts.into_attributions()
    }
}

/// The model's mean score in training, which is the baseline of its TreeSHAP values.
pub(crate) fn mean_score(model: &Model) -> f64 {
    let mut means = Vec::new();
    model.base() + model.trees().iter().map(|tree| mean_leaf(tree, &mut means)).sum::<f64>()
}

/// Leaves in `means` the mean leaf below each node, and returns the root's.
fn mean_leaf(tree: &Tree, means: &mut Vec<f64>) -> f64 {
    means.resize(tree.nodes().len(), 0.0);
    for (index, node) in tree.nodes().iter().enumerate().rev() {
        means[index] = match node {
            Node::Leaf(value) => *value,
            Node::Split(split) => {
                let [left, right] = branch_shares(tree, split);
                left * means[split.left] + right * means[split.right]
            }
        };
    }
    means[0]
}

/// What an edge does at one point t, as it takes its column's oⱼ from o to o′.
///
/// An earlier edge may have asked about the column too, so both effects are relative to that one.
/// They are linear in o and o′, which spares branches:
///
/// ```text
/// new fⱼ / old fⱼ                                   = share + ratio × (o′ − share × o)
/// quadrature weight × change in (oⱼ − zⱼ) / fⱼ(t)   = before × o + after × o′
/// ```
#[derive(Clone, Copy)]
struct Factor {
    ratio: f64,
    before: f64,
    after: f64,
}

fn fill_factors(edges: &[Edge<'_>], rule: &[(f64, f64)], factors: &mut Vec<Factor>) {
    let mut shares = vec![1.0; height(edges) + 1];
    factors.clear();
    for edge in edges {
        let (old, new) = (shares[edge.earlier], shares[edge.earlier] * edge.share);
        shares[edge.depth] = new;
        factors.extend(rule.iter().map(|&(t, weight)| {
            let (f_old, f_new, rest) = (t + old * (1.0 - t), t + new * (1.0 - t), 1.0 - t);
            // One division serves all three.
            let over_all = 1.0 / (f_old * f_new * rest);
            Factor {
                ratio: t * over_all * f_new * rest,
                before: -weight * over_all * f_new,
                after: weight * over_all * f_old,
            }
        }));
    }
}

/// The state at each depth of the current path, for one block of rows.
#[derive(Default)]
struct Stack {
    points: usize,
    /// The edge that leads to each depth.
    path: Vec<usize>,
    /// oⱼ for that edge's column.
    meets: Vec<Vector<LANES>>,
    /// ∏ fⱼ at each point.
    products: Vec<Vector<LANES>>,
    /// Σ v ∏ fⱼ over the leaves seen so far below, at each point.
    sums: Vec<Vector<LANES>>,
}

impl Stack {
    fn prepare(&mut self, height: usize, points: usize) {
        self.points = points;
        self.path.resize(height + 1, 0);
        self.meets.resize(height + 1, Vector::ONE);
        self.products.resize((height + 1) * points, Vector::ONE);
        self.products[..points].fill(Vector::ONE);
        self.sums.resize((height + 1) * points, Vector::ZERO);
    }

    #[inline(always)]
    fn explain(
        &mut self,
        edges: &[Edge<'_>],
        factors: &[Factor],
        rows: &ByColumn,
        amounts: &mut ByColumn,
    ) {
        let points = self.points;
        for block in 0..rows.block_count() {
            for (at, edge) in edges.iter().enumerate() {
                self.path[edge.depth] = at;
                let values = &rows.blocks(edge.split.column)[block];
                self.descend(edge, &factors[at * points..][..points], values);
                if edge.leaf.is_none() {
                    continue;
                }
                // Climb to where the tour goes on.
                let next_depth = edges.get(at + 1).map_or(1, |next| next.depth);
                for depth in (next_depth..=edge.depth).rev() {
                    let (at, edge) = (self.path[depth], &edges[self.path[depth]]);
                    let credit = self.climb(edge, &factors[at * points..][..points]);
                    let amounts = &mut amounts.blocks_mut(edge.split.column)[block];
                    *amounts = (Vector(*amounts) + credit).0;
                }
            }
        }
    }

    #[inline(always)]
    fn descend(&mut self, edge: &Edge<'_>, factors: &[Factor], values: &Lanes) {
        let (before, taken) = (self.meets[edge.earlier], edge.takes(values));
        let after = Vector::new(|lane| if taken[lane] { before.0[lane] } else { 0.0 });
        self.meets[edge.depth] = after;
        let change = after + before * -edge.share;
        let (above, own) =
            self.products[(edge.depth - 1) * self.points..].split_at_mut(self.points);
        let (own, scale) = match edge.leaf {
            Some(value) => (&mut self.sums[edge.depth * self.points..], value),
            None => (own, 1.0),
        };
        for ((own, above), factor) in own.iter_mut().zip(&*above).zip(factors) {
            *own = *above * (change * (factor.ratio * scale) + edge.share * scale);
        }
    }

    /// Passes the sum of the leaves below an edge up, and returns its column's credit for them.
    #[inline(always)]
    fn climb(&mut self, edge: &Edge<'_>, factors: &[Factor]) -> Vector<LANES> {
        let (mut if_before, mut if_after) = (Vector::ZERO, Vector::ZERO);
        let (above, own) = self.sums[(edge.depth - 1) * self.points..].split_at_mut(self.points);
        for ((above, &sum), factor) in above.iter_mut().zip(&*own).zip(factors) {
            if_before = if_before + sum * factor.before;
            if_after = if_after + sum * factor.after;
            *above = if edge.is_left { sum } else { *above + sum };
        }
        self.meets[edge.earlier] * if_before + self.meets[edge.depth] * if_after
    }
}
