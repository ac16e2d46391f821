//! Exact Shapley values of trees against background rows (Lundberg and others, 2020).
//!
//! Take a row, a background row and a leaf. If the background row breaks the path's conditions on
//! `a` columns and the row on `b` others, a mix of the two reaches the leaf just when it takes the
//! first from the row and the second from the background. Then, as shares of the leaf's value,
//!
//! ```text
//! each of the a columns earns   w(a, b) = (a − 1)! b! / (a + b)!
//! each of the b columns loses   w(b, a)
//! ```
//!
//! If both rows break the conditions on one column, no mix gets there.
//!
//! Rows that break the same conditions are alike, so neither method here visits each pair of rows.
//! [`patterns`] tabulates every set of conditions, which suits short paths and many rows.
//! [`classes`] follows only the sets that occur, which suits any tree.

mod classes;
mod patterns;

use faultrank_rankers::Model;
use ndarray::Array2;

use self::classes::ClassWalk;
use self::patterns::PatternWalk;
use super::by_column::{ByColumn, LANES, linear_part};
use super::tour::{Edge, height, tour};
use crate::attribution::Attribution;

/// The most rows that the pattern method takes at once, so that their values stay in cache.
const MAX_PATTERN_ROWS: usize = 1 << 13;

pub(crate) struct Interventional<'a> {
    model: &'a Model,
    background: &'a ByColumn,
    /// How many rows will be explained in all.
    rows: usize,
    /// The edges of the trees that each method takes.
    by_patterns: Vec<Vec<Edge<'a>>>,
    by_classes: Vec<Vec<Edge<'a>>>,
    /// w(a, b), which is 0 where `a` is.
    weights: Array2<f64>,
}

impl<'a> Interventional<'a> {
    pub(crate) fn new(model: &'a Model, background: &'a ByColumn, rows: usize) -> Self {
        let tours: Vec<_> = model.trees().iter().map(tour).collect();
        let tallest = tours.iter().map(|edges| height(edges)).max().unwrap_or(0);
        let (by_patterns, by_classes) =
            tours.into_iter().partition(|edges| patterns::is_quicker(edges, rows, background.rows));
        let weights = shapley_weights(tallest + 1);
        Self { model, background, rows, by_patterns, by_classes, weights }
    }

    /// The rows to explain at once. Each part goes through the whole background, so parts are large.
    pub(crate) fn part_size(&self) -> usize {
        if self.by_classes.is_empty() {
            let per_thread = self.rows.div_ceil(rayon::current_num_threads());
            return per_thread.clamp(LANES, MAX_PATTERN_ROWS);
        }
        // A part's classes affect rounding, so its size must not depend on the number of threads.
        self.rows.div_ceil(4).clamp(LANES, self.background.rows.max(2048))
    }

    pub(crate) fn explain(&self, rows: &ByColumn) -> Vec<Attribution> {
        let mut amounts = linear_part(self.model, rows, Some(self.background));
        let mut patterns = PatternWalk::new(&self.weights, rows, self.background);
        for edges in &self.by_patterns {
            patterns.add_tree(edges, &mut amounts);
        }
        if !self.by_classes.is_empty() {
            let mut classes = ClassWalk::new(&self.weights, rows, self.background, &mut amounts);
            for edges in &self.by_classes {
                classes.add_tree(edges);
            }
        }
        amounts.into_attributions()
    }
}

/// w(a, b) for `a` and `b` below `size`, by a recurrence that cannot overflow.
fn shapley_weights(size: usize) -> Array2<f64> {
    let mut weights = Array2::zeros((size, size));
    for a in 1..size {
        weights[(a, 0)] = 1.0 / a as f64;
        for b in 1..size {
            weights[(a, b)] = weights[(a, b - 1)] * b as f64 / (a + b) as f64;
        }
    }
    weights
}
