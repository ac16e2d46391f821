//! Rows sorted once by every column, and the trees that grow from them.

use std::cmp::Ordering;

use faultrank_core::{Cancelled, Progress};
use rayon::prelude::*;

use super::grower::{ClassWeights, Entry, Grower, MISSING, NodeRows, PARALLEL_FROM, SplitPoint};
use crate::MAX_DEPTH;

/// A type that a tree can split on. Its order must be total, except that a value which does not
/// equal itself, like NaN, is missing.
pub trait Ordered: Copy + PartialOrd + Send + Sync {
    /// A threshold t, near the middle, with `self` ≤ t < `above`. If `above` is missing, t should
    /// be at least every value.
    fn threshold(self, above: Self) -> Self;
}

impl Ordered for f64 {
    fn threshold(self, above: Self) -> Self {
        match self.midpoint(above) {
            middle if middle.is_nan() => Self::MAX,
            middle if middle < above => middle,
            _ => self,
        }
    }
}

fn is_missing<V: Ordered>(value: &V) -> bool {
    value.partial_cmp(value).is_none()
}

/// A question about one column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cut<V> {
    /// The column's position.
    pub column: usize,
    /// Values up to and including this go left.
    pub threshold: V,
    /// Whether a missing value goes left.
    pub missing_left: bool,
}

impl<V: Ordered> Cut<V> {
    /// The side that a row goes to: 0 for left and 1 for right.
    ///
    /// # Panics
    /// If the row lacks the column.
    pub fn side(&self, row: &[V]) -> usize {
        let order = row[self.column].partial_cmp(&self.threshold);
        usize::from(order.map_or(!self.missing_left, Ordering::is_gt))
    }
}

/// A node of a tree from [`Sample::grow`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grown<V> {
    /// The total weight of its rows.
    pub weight: f64,
    /// The positive class's share of that weight; a half if there are no rows.
    pub share: f64,
    /// Its question and the positions of its left and right children; `None` at a leaf.
    pub split: Option<(Cut<V>, [usize; 2])>,
}

impl<V> Grown<V> {
    fn leaf(part: &NodeRows) -> Self {
        Self { weight: part.weights.weight(), share: part.weights.share(), split: None }
    }
}

/// Rows of two classes, ready to grow the tree that [`ExactTree`](super::ExactTree) describes.
#[derive(Clone, Debug)]
pub struct Sample<V> {
    classes: Vec<ClassWeights>,
    columns: Vec<Column<V>>,
    grower: Grower,
}

#[derive(Clone, Debug)]
struct Column<V> {
    /// By row.
    values: Vec<V>,
    /// Ranks are odd, which leaves room for one more value anywhere.
    sorted: Vec<Entry>,
}

impl<V: Ordered> Column<V> {
    fn new(values: Vec<V>) -> Self {
        let rows = || values.iter().copied().zip(0..);
        let mut present: Vec<(V, u32)> = rows().filter(|(value, _)| !is_missing(value)).collect();
        present.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(Ordering::Equal));
        let mut sorted = Vec::with_capacity(values.len());
        for (equals, rank) in present.chunk_by(|a, b| a.0 == b.0).zip((1..).step_by(2)) {
            sorted.extend(equals.iter().map(|&(_, row)| Entry { rank, row }));
        }
        let missing = rows().filter(|(value, _)| is_missing(value));
        sorted.extend(missing.map(|(_, row)| Entry { rank: MISSING, row }));
        Self { values, sorted }
    }

    /// Appends the sorted entries to `entries`, with one for an extra row among them.
    fn write_with(&self, extra: V, entries: &mut Vec<Entry>) {
        let value = |entry: &Entry| self.values[entry.row as usize];
        let (at, rank) = if is_missing(&extra) {
            (self.sorted.len(), MISSING)
        } else {
            let at = self.sorted.partition_point(|entry| value(entry) <= extra);
            let before = self.sorted[..at].last();
            (at, before.map_or(0, |entry| entry.rank + u32::from(value(entry) != extra)))
        };
        entries.extend_from_slice(&self.sorted[..at]);
        entries.push(Entry { rank, row: self.values.len() as u32 });
        entries.extend_from_slice(&self.sorted[at..]);
    }
}

impl<V: Ordered> Sample<V> {
    /// `classes` says whether each row is positive, and gives its weight, which must be above 0.
    /// `value(row, column)` gives its values.
    pub fn new(
        classes: impl IntoIterator<Item = (bool, f64)>,
        columns: usize,
        value: impl Fn(usize, usize) -> V + Sync,
    ) -> Self {
        let classes: Vec<ClassWeights> = classes
            .into_iter()
            .map(|(positive, weight)| ClassWeights::of_row(positive, weight))
            .collect();
        let column = |at| Column::new((0..classes.len()).map(|row| value(row, at)).collect());
        let columns = if classes.len() * columns >= PARALLEL_FROM {
            (0..columns).into_par_iter().map(column).collect()
        } else {
            (0..columns).map(column).collect()
        };
        Self { classes, columns, grower: Grower::default() }
    }

    /// The whole tree, to at most `max_depth` or [`MAX_DEPTH`]. The root is first, and a parent
    /// comes before its children.
    ///
    /// # Errors
    /// If `progress` cancels.
    pub fn grow(
        mut self,
        max_depth: usize,
        progress: &dyn Progress,
    ) -> Result<Vec<Grown<V>>, Cancelled> {
        self.grower.rows.clone_from(&self.classes);
        self.grower.entries =
            self.columns.iter_mut().flat_map(|column| std::mem::take(&mut column.sorted)).collect();
        let root = self.grower.root();
        let mut nodes = vec![Grown::leaf(&root)];
        let mut open = vec![(0, root, 0)];
        while let Some((index, part, depth)) = open.pop() {
            let may_split = depth < max_depth.min(MAX_DEPTH);
            let best = if may_split { self.grower.best_split(&part) } else { None };
            let Some(split) = best else {
                // Leaves are reached from left to right.
                progress.report("growing the tree", part.span.end, self.classes.len())?;
                continue;
            };
            let (cut, sides) = self.cut(&part, &split, &[]);
            self.grower.partition(&part);
            let children = [nodes.len(), nodes.len() + 1];
            nodes[index].split = Some((cut, children));
            nodes.extend(sides.iter().map(Grown::leaf));
            let [left, right] = sides;
            open.push((children[1], right, depth + 1));
            open.push((children[0], left, depth + 1));
        }
        Ok(nodes)
    }

    /// The positive share of the leaf that `point` would reach, in the tree of these rows and one
    /// `extra` row of weight 1.
    ///
    /// It grows only that branch, and neither sorts nor allocates, so it suits methods that ask
    /// one question of each of many nearly equal trees.
    ///
    /// # Panics
    /// If `extra` or `point` lacks a column.
    pub fn share_with(&mut self, extra: &[V], is_positive: bool, point: &[V]) -> f64 {
        self.grower.rows.clone_from(&self.classes);
        self.grower.rows.push(ClassWeights::of_row(is_positive, 1.0));
        self.grower.entries.clear();
        for (at, column) in self.columns.iter().enumerate() {
            column.write_with(extra[at], &mut self.grower.entries);
        }
        let mut part = self.grower.root();
        for _ in 0..MAX_DEPTH {
            let Some(split) = self.grower.best_split(&part) else { break };
            let (cut, sides) = self.cut(&part, &split, extra);
            let side = sides[cut.side(point)].clone();
            if side.weights.is_mixed() {
                self.grower.partition(&part);
            }
            part = side;
        }
        part.weights.share()
    }

    fn cut(&mut self, part: &NodeRows, split: &SplitPoint, extra: &[V]) -> (Cut<V>, [NodeRows; 2]) {
        let values = &self.columns[split.column].values;
        let value = |e: Entry| *values.get(e.row as usize).unwrap_or_else(|| &extra[split.column]);
        let threshold = value(split.below).threshold(value(split.above));
        let sides = self.grower.sides(part, split);
        let left_is_heavier = sides[0].weights.weight() > sides[1].weights.weight();
        let missing_left = split.missing_left.unwrap_or(left_is_heavier);
        (Cut { column: split.column, threshold, missing_left }, sides)
    }
}
