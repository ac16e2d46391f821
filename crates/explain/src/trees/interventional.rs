//! Exact Shapley values of trees against background rows.
//!
//! Take a row, a background row and a leaf. If the background row breaks the path's conditions on
//! `a` columns and the row on `b` others, a mix of the two reaches the leaf just when it takes the
//! first from the row and the second from the background. Each of the `a` then earns
//! (a − 1)! b! / (a + b)! of the leaf's value, and each of the `b` loses a! (b − 1)! / (a + b)! of
//! it. If both break the conditions on one column, no mix gets there.
//!
//! Rows that break the same conditions are alike, so the walk carries pairs of *classes* of rows,
//! and the cost grows with rows + background rows and not with their product.

use std::ops::Range;

use faultrank_rankers::Model;
use ndarray::Array2;

use super::{ByColumn, Edge, LANES, height, linear_part, tour};
use crate::explainer::Shares;

/// The most pairs that go down an edge at once, which bounds the memory for deep trees.
const MAX_PAIRS: usize = 1 << 16;

/// Marks a class without rows.
const EMPTY: u32 = u32::MAX;

pub(crate) struct Interventional<'a> {
    model: &'a Model,
    background: &'a ByColumn,
    tours: Vec<Vec<Edge<'a>>>,
    /// What each of `a` columns earns against `b` others.
    weights: Array2<f64>,
}

impl<'a> Interventional<'a> {
    pub(crate) fn new(model: &'a Model, background: &'a ByColumn) -> Self {
        let tours: Vec<_> = model.trees().iter().map(tour).collect();
        let size = tours.iter().map(|edges| height(edges)).max().unwrap_or(0) + 1;
        let mut weights = Array2::zeros((size, size));
        for a in 1..size {
            weights[(a, 0)] = 1.0 / a as f64;
            for b in 1..size {
                weights[(a, b)] = weights[(a, b - 1)] * b as f64 / (a + b) as f64;
            }
        }
        Self { model, background, tours, weights }
    }

    /// Each part sorts the whole background into classes, so parts are large. Their size affects
    /// rounding, and so must not depend on the number of threads.
    pub(crate) fn part_size(&self, rows: usize) -> usize {
        rows.div_ceil(4).clamp(32, self.background.rows.max(2048))
    }

    pub(crate) fn explain(&self, rows: &ByColumn) -> Vec<Shares> {
        let levels = self.weights.nrows();
        let mut walk = Walk {
            weights: &self.weights,
            columns: Vec::new(),
            rows: Side::new(rows, levels),
            background: Side::new(self.background, levels),
            amounts: linear_part(self.model, rows, Some(self.background)),
        };
        for edges in &self.tours {
            walk.split(edges, &[(0, 0)]);
        }
        walk.amounts.into_shares()
    }
}

/// Rows that meet and break the same conditions of the current path.
#[derive(Clone)]
struct Class {
    size: u32,
    /// Its stretch of the level's `broken`.
    broken: Range<usize>,
}

/// The classes at one depth.
#[derive(Clone)]
struct Level {
    classes: Vec<Class>,
    class_of_row: Vec<u32>,
    /// For each class in turn, the columns whose conditions it breaks, as places in `Walk::columns`.
    broken: Vec<usize>,
    /// For each class one level up: its part that meets the conditions on the last edge's column,
    /// and its part that breaks them.
    parts: Vec<[u32; 2]>,
}

impl Level {
    fn broken(&self, class: u32) -> &[usize] {
        &self.broken[self.classes[class as usize].broken.clone()]
    }

    #[cold]
    fn add_class(&mut self, inherited: &[usize], new: Option<usize>) -> u32 {
        let start = self.broken.len();
        self.broken.extend(inherited.iter().copied().chain(new));
        self.classes.push(Class { size: 0, broken: start..self.broken.len() });
        self.classes.len() as u32 - 1
    }
}

/// The explained rows or the background, in classes at each depth of the current path.
struct Side<'a> {
    values: &'a ByColumn,
    levels: Vec<Level>,
}

impl<'a> Side<'a> {
    fn new(values: &'a ByColumn, levels: usize) -> Self {
        let classes = vec![Class { size: values.rows as u32, broken: 0..0 }];
        let root =
            Level { classes, class_of_row: vec![0; values.rows], broken: vec![], parts: vec![] };
        Self { values, levels: vec![root; levels] }
    }

    /// Divides the classes above an edge by whether their rows take it. Its column is at `place`.
    fn refine(&mut self, edge: &Edge<'_>, place: usize) {
        let (path, rest) = self.levels.split_at_mut(edge.depth);
        let (above, level) = (&path[edge.depth - 1], &mut rest[0]);
        let broke = |class| edge.earlier > 0 && above.broken(class).contains(&place);
        let broke: Vec<bool> = (0..above.classes.len() as u32).map(broke).collect();
        level.classes.clear();
        level.broken.clear();
        level.parts.clear();
        level.parts.resize(broke.len(), [EMPTY; 2]);
        let blocks =
            self.values.blocks(edge.split.column).iter().zip(above.class_of_row.chunks(LANES));
        for (first, (values, parents)) in (0..).step_by(LANES).zip(blocks) {
            for (row, (&parent, &taken)) in (first..).zip(parents.iter().zip(&edge.takes(values))) {
                let broke = broke[parent as usize];
                let side = usize::from(broke | !taken);
                let mut class = level.parts[parent as usize][side];
                if class == EMPTY {
                    class =
                        level.add_class(above.broken(parent), (!broke && !taken).then_some(place));
                    level.parts[parent as usize][side] = class;
                }
                level.classes[class as usize].size += 1;
                level.class_of_row[row] = class;
            }
        }
    }
}

/// A class of rows and a class of background rows, some mix of which reaches the current node.
type Pair = (u32, u32);

struct Walk<'a> {
    weights: &'a Array2<f64>,
    /// The distinct columns of the current path.
    columns: Vec<usize>,
    rows: Side<'a>,
    background: Side<'a>,
    amounts: ByColumn,
}

impl Walk<'_> {
    /// Sends pairs down both branches of the split whose edges these are.
    fn split(&mut self, edges: &[Edge<'_>], pairs: &[Pair]) {
        let Some(first) = edges.first() else { return };
        let (column, known) = (first.split.column, self.columns.len());
        let place = self.columns.iter().position(|&own| own == column).unwrap_or(known);
        self.columns.extend((place == known).then_some(column));
        let (left, right) = edges.split_at(1 + first.below);
        for (edge, below) in [left, right].into_iter().filter_map(<[_]>::split_first) {
            self.rows.refine(edge, place);
            self.background.refine(edge, place);
            for pairs in pairs.chunks(MAX_PAIRS) {
                let pairs = self.divide(edge.depth, pairs);
                match edge.leaf {
                    _ if pairs.is_empty() => {}
                    Some(value) => self.credit(edge.depth, value, &pairs),
                    None => self.split(below, &pairs),
                }
            }
        }
        self.columns.truncate(known);
    }

    /// The pairs of parts in which at least one side meets the conditions of the edge to `depth`.
    fn divide(&self, depth: usize, parents: &[Pair]) -> Vec<Pair> {
        let (rows, background) = (&self.rows.levels[depth], &self.background.levels[depth]);
        let mut pairs = vec![(0, 0); 3 * parents.len()];
        let mut count = 0;
        for &(own, other) in parents {
            let (own, other) = (rows.parts[own as usize], background.parts[other as usize]);
            // Without a branch, since which parts exist is hard to predict.
            for pair in [(own[0], other[0]), (own[0], other[1]), (own[1], other[0])] {
                pairs[count] = pair;
                count += usize::from((pair.0 != EMPTY) & (pair.1 != EMPTY));
            }
        }
        pairs.truncate(count);
        pairs
    }

    /// Shares out the value of a leaf that these pairs reach.
    fn credit(&mut self, depth: usize, leaf: f64, pairs: &[Pair]) {
        let (rows, background) = (&self.rows.levels[depth], &self.background.levels[depth]);
        let (width, value) = (self.columns.len(), leaf / self.background.values.rows as f64);
        let mut credits = vec![0.0; rows.classes.len() * width];
        let mut losses = vec![None; rows.classes.len()];
        for &(own, other) in pairs {
            let (from_row, b) = (background.broken(other), rows.classes[own as usize].broken.len());
            let value = value * f64::from(background.classes[other as usize].size);
            let earned = value * self.weights[(from_row.len(), b)];
            from_row.iter().for_each(|place| credits[own as usize * width + place] += earned);
            *losses[own as usize].get_or_insert(0.0) += value * self.weights[(b, from_row.len())];
        }
        for (own, loss) in (0..).zip(&losses).filter_map(|(own, loss)| Some((own, (*loss)?))) {
            rows.broken(own).iter().for_each(|place| credits[own as usize * width + place] = -loss);
        }
        let classes = rows.class_of_row.iter().map(|&class| class as usize).enumerate();
        let reaching: Vec<_> = classes.filter(|&(_, class)| losses[class].is_some()).collect();
        for (place, &column) in self.columns.iter().enumerate() {
            let amounts = self.amounts.column_mut(column);
            reaching
                .iter()
                .for_each(|&(row, class)| amounts[row] += credits[class * width + place]);
        }
    }
}
