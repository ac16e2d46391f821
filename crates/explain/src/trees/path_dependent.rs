//! Path-dependent TreeSHAP as an integral, with rows side by side in SIMD lanes.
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

use super::quadrature::gauss_legendre;
use super::{ByColumn, Edge, LANES, Lanes, height, linear_part, tour};
use crate::explainer::Shares;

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
        let prepare = |tree| {
            let edges = tour(tree);
            let points = most_columns_on_a_path(&edges).div_ceil(2);
            rules.resize(rules.len().max(points + 1), Vec::new());
            if rules[points].is_empty() {
                rules[points] = gauss_legendre(points);
            }
            (edges, points)
        };
        Self { model, tours: model.trees().iter().map(prepare).collect(), rules }
    }

    /// Enough rows to repay working out a tree's factors, in parts that share out evenly.
    pub(crate) fn part_size(rows: usize) -> usize {
        rows.div_ceil(rayon::current_num_threads()).next_multiple_of(LANES).min(256)
    }

    /// The model's mean score in training.
    pub(crate) fn baseline(&self) -> f64 {
        let trees = self.model.trees().iter().zip(&self.tours);
        self.model.base() + trees.map(|(tree, (edges, _))| mean_leaf(tree, edges)).sum::<f64>()
    }

    pub(crate) fn explain(&self, rows: &ByColumn) -> Vec<Shares> {
        let mut amounts = linear_part(self.model, rows, None);
        let (mut factors, mut stack) = (Vec::new(), Stack::default());
        let level = Level::new();
        for (edges, points) in self.tours.iter().filter(|(edges, _)| !edges.is_empty()) {
            fill_factors(edges, &self.rules[*points], &mut factors);
            stack.prepare(height(edges), *points);
            dispatch!(level, _ => stack.explain(edges, &factors, rows, &mut amounts));
        }
        amounts.into_shares()
    }
}

fn most_columns_on_a_path(edges: &[Edge<'_>]) -> usize {
    let mut counts = vec![0; height(edges) + 1];
    let count = |edge: &Edge<'_>| {
        counts[edge.depth] = counts[edge.depth - 1] + usize::from(edge.earlier == 0);
        counts[edge.depth]
    };
    edges.iter().map(count).max().unwrap_or(0)
}

fn mean_leaf(tree: &Tree, edges: &[Edge<'_>]) -> f64 {
    if let [Node::Leaf(value)] = tree.nodes() {
        return *value;
    }
    let mut reach = vec![1.0; height(edges) + 1];
    let weighted = |edge: &Edge<'_>| {
        reach[edge.depth] = reach[edge.depth - 1] * edge.share;
        reach[edge.depth] * edge.leaf.unwrap_or(0.0)
    };
    edges.iter().map(weighted).sum()
}

/// What an edge does at one point t. It replaces its column's fⱼ, which an earlier edge on that
/// column may have set, so both numbers are relative to that one.
///
/// A row *follows* the edge (oⱼ stays 1), *leaves* the path here (oⱼ turns 0), or had left already.
/// In the last case the ratio is the edge's share, and the weight is 0.
#[derive(Clone, Copy)]
struct Factor {
    /// The new fⱼ over the old, for a row that follows and for one that leaves.
    ratios: [f64; 2],
    /// The change in (oⱼ − zⱼ) / fⱼ times the quadrature weight, likewise.
    weights: [f64; 2],
}

fn fill_factors(edges: &[Edge<'_>], rule: &[(f64, f64)], factors: &mut Vec<Factor>) {
    let mut shares = vec![1.0; height(edges) + 1];
    factors.clear();
    for edge in edges {
        let (old, new) = (shares[edge.earlier], shares[edge.earlier] * edge.share);
        shares[edge.depth] = new;
        factors.extend(rule.iter().map(|&(t, weight)| {
            let (over_old, follows) = (1.0 / (t + old * (1.0 - t)), t + new * (1.0 - t));
            let slopes = [(1.0 - new) / follows, -1.0 / (1.0 - t)];
            Factor {
                ratios: [follows * over_old, new * (1.0 - t) * over_old],
                weights: slopes.map(|slope| weight * (slope - (1.0 - old) * over_old)),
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
    follows: Vec<Lanes>,
    /// ∏ fⱼ at each point.
    products: Vec<Lanes>,
    /// Σ v ∏ fⱼ over the leaves seen so far below, at each point.
    sums: Vec<Lanes>,
}

impl Stack {
    fn prepare(&mut self, height: usize, points: usize) {
        self.points = points;
        self.path.resize(height + 1, 0);
        self.follows.resize(height + 1, [1.0; LANES]);
        self.products.resize((height + 1) * points, [1.0; LANES]);
        self.products[..points].fill([1.0; LANES]);
        self.sums.resize((height + 1) * points, [0.0; LANES]);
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
                let Some(value) = edge.leaf else { continue };
                // Climb to where the tour goes on.
                for depth in (edges.get(at + 1).map_or(1, |next| next.depth)..=edge.depth).rev() {
                    let (at, edge) = (self.path[depth], &edges[self.path[depth]]);
                    let amounts = &mut amounts.blocks_mut(edge.split.column)[block];
                    self.climb(edge, &factors[at * points..][..points], value, amounts);
                }
            }
        }
    }

    #[inline(always)]
    fn descend(&mut self, edge: &Edge<'_>, factors: &[Factor], values: &Lanes) {
        let (before, taken) = (self.follows[edge.earlier], edge.takes(values));
        let follows = lanes(|lane| if taken[lane] { before[lane] } else { 0.0 });
        self.follows[edge.depth] = follows;
        let (above, own) =
            self.products[(edge.depth - 1) * self.points..].split_at_mut(self.points);
        for ((own, above), Factor { ratios, .. }) in own.iter_mut().zip(&*above).zip(factors) {
            let (follow, leave, left) = (ratios[0], ratios[1], edge.share);
            *own = lanes(|lane| {
                let strayed = if before[lane] != 0.0 { leave } else { left };
                above[lane] * if follows[lane] != 0.0 { follow } else { strayed }
            });
        }
    }

    /// Credits an edge's column with the leaves below it, and passes their sum up.
    #[inline(always)]
    fn climb(&mut self, edge: &Edge<'_>, factors: &[Factor], value: f64, amounts: &mut Lanes) {
        let (mut if_follows, mut if_leaves) = ([0.0; LANES], [0.0; LANES]);
        for (point, Factor { weights, .. }) in factors.iter().enumerate() {
            let own = edge.depth * self.points + point;
            let (source, scale) = if edge.leaf.is_some() {
                (&self.products[own], value)
            } else {
                (&self.sums[own], 1.0)
            };
            let sum = lanes(|lane| source[lane] * scale);
            if_follows = lanes(|lane| if_follows[lane] + weights[0] * sum[lane]);
            if_leaves = lanes(|lane| if_leaves[lane] + weights[1] * sum[lane]);
            let above = &mut self.sums[own - self.points];
            *above = if edge.is_left { sum } else { lanes(|lane| above[lane] + sum[lane]) };
        }
        let (before, follows) = (&self.follows[edge.earlier], &self.follows[edge.depth]);
        *amounts = lanes(|lane| {
            amounts[lane]
                + if follows[lane] != 0.0 {
                    if_follows[lane]
                } else {
                    before[lane] * if_leaves[lane]
                }
        });
    }
}

/// `array::from_fn`, but sure to be inlined into the code for the processor at hand.
#[inline(always)]
fn lanes(value: impl Fn(usize) -> f64) -> Lanes {
    let mut lanes = [0.0; LANES];
    for (lane, slot) in lanes.iter_mut().enumerate() {
        *slot = value(lane);
    }
    lanes
}
