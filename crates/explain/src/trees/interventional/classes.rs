//! Shapley values from the sets of broken conditions that occur.
//!
//! Rows that break the same conditions of a path form a *class*. The walk down a tree carries the
//! pairs of a class of rows and a class of background rows that some mix of the two can follow.

use std::ops::Range;

use ndarray::Array2;

use crate::trees::by_column::ByColumn;
use crate::trees::tour::Edge;

/// The most pairs that go down an edge at once, which bounds the memory for deep trees.
const MAX_PAIRS: usize = 1 << 16;

/// Marks a class without rows.
const EMPTY: u32 = u32::MAX;

/// Rows that meet and break the same conditions of the current path.
#[derive(Clone)]
struct Class {
    /// Its stretches of the level's `members` and `broken`.
    members: Range<usize>,
    broken: Range<usize>,
}

/// The classes at one depth.
#[derive(Clone, Default)]
struct Level {
    classes: Vec<Class>,
    /// Each class's rows.
    members: Vec<u32>,
    /// The columns whose conditions each class breaks, as places in `ClassWalk::columns`.
    broken: Vec<usize>,
    /// How the split above divides the classes one level up.
    divisions: Vec<Division>,
    /// For each class one level up: its part that meets the conditions on the split's column, and
    /// its part that breaks them.
    parts: Vec<[u32; 2]>,
}

#[derive(Clone)]
enum Division {
    /// It is in no pair, so it reaches no leaf from here.
    Dropped,
    /// It broke a condition on the column already, so its way makes no difference.
    Whole,
    /// Its members before this position go left.
    At(usize),
}

impl Level {
    fn members(&self, class: usize) -> &[u32] {
        &self.members[self.classes[class].members.clone()]
    }

    fn broken(&self, class: usize) -> &[usize] {
        &self.broken[self.classes[class].broken.clone()]
    }

    fn add_class(&mut self, members: Range<usize>, inherited: &[usize], new: Option<usize>) -> u32 {
        if members.is_empty() {
            return EMPTY;
        }
        let start = self.broken.len();
        self.broken.extend_from_slice(inherited);
        self.broken.extend(new);
        self.classes.push(Class { members, broken: start..self.broken.len() });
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
        let classes = vec![Class { members: 0..values.rows, broken: 0..0 }];
        let root =
            Level { classes, members: (0..values.rows as u32).collect(), ..Level::default() };
        Self { values, levels: vec![root; levels] }
    }

    /// Sorts the rows of the `paired` classes above an edge by their way at its split, whose column
    /// is at `place`. A class's parts stay within its stretch of the members.
    fn divide(&mut self, edge: &Edge<'_>, place: usize, paired: impl Iterator<Item = u32>) {
        let (path, rest) = self.levels.split_at_mut(edge.depth);
        let (above, level) = (&path[edge.depth - 1], &mut rest[0]);
        let values = self.values.column(edge.split.column);
        level.divisions.clear();
        level.divisions.resize(above.classes.len(), Division::Dropped);
        for class in paired {
            level.divisions[class as usize] = Division::Whole;
        }
        for (class, division) in level.divisions.iter_mut().enumerate() {
            if matches!(division, Division::Dropped) {
                continue;
            }
            let stretch = above.classes[class].members.clone();
            if edge.earlier > 0 && above.broken(class).contains(&place) {
                level.members[stretch].copy_from_slice(above.members(class));
                continue;
            }
            // Each row is written to both ends and kept at one, since its way is hard to predict.
            let (mut left, mut right) = (stretch.start, stretch.end);
            for &row in above.members(class) {
                let goes_left = edge.split.goes_left(values[row as usize]);
                level.members[left] = row;
                level.members[right - 1] = row;
                left += usize::from(goes_left);
                right -= usize::from(!goes_left);
            }
            *division = Division::At(left);
        }
    }

    /// Makes the classes below one edge of the split that was just divided.
    fn follow(&mut self, edge: &Edge<'_>, place: usize) {
        let (path, rest) = self.levels.split_at_mut(edge.depth);
        let (above, level) = (&path[edge.depth - 1], &mut rest[0]);
        level.classes.clear();
        level.broken.clear();
        level.parts.clear();
        for (class, Class { members, .. }) in above.classes.iter().enumerate() {
            let (meets, breaks, new) = match level.divisions[class] {
                Division::Dropped => (0..0, 0..0, None),
                Division::Whole => (0..0, members.clone(), None),
                Division::At(at) if edge.is_left => {
                    (members.start..at, at..members.end, Some(place))
                }
                Division::At(at) => (at..members.end, members.start..at, Some(place)),
            };
            let broken = above.broken(class);
            let parts =
                [level.add_class(meets, broken, None), level.add_class(breaks, broken, new)];
            level.parts.push(parts);
        }
    }
}

/// A class of rows and a class of background rows, some mix of which reaches the current node.
type Pair = (u32, u32);

pub(super) struct ClassWalk<'a> {
    weights: &'a Array2<f64>,
    /// The distinct columns of the current path.
    columns: Vec<usize>,
    rows: Side<'a>,
    background: Side<'a>,
    amounts: &'a mut ByColumn,
}

impl<'a> ClassWalk<'a> {
    pub(super) fn new(
        weights: &'a Array2<f64>,
        rows: &'a ByColumn,
        background: &'a ByColumn,
        amounts: &'a mut ByColumn,
    ) -> Self {
        let levels = weights.nrows();
        let (rows, background) = (Side::new(rows, levels), Side::new(background, levels));
        Self { weights, columns: Vec::new(), rows, background, amounts }
    }

    /// Adds the Shapley values of the tree with these edges.
    pub(super) fn add_tree(&mut self, edges: &[Edge<'_>]) {
        // At the root, each side is a single class.
        self.split(edges, &[(0, 0)]);
    }

    /// Sends pairs down both branches of the split whose edges these are.
    fn split(&mut self, edges: &[Edge<'_>], pairs: &[Pair]) {
        let Some(first) = edges.first() else { return };
        let (column, known) = (first.split.column, self.columns.len());
        let place = self.columns.iter().position(|&own| own == column).unwrap_or(known);
        if place == known {
            self.columns.push(column);
        }
        self.rows.divide(first, place, pairs.iter().map(|pair| pair.0));
        self.background.divide(first, place, pairs.iter().map(|pair| pair.1));
        let (left, right) = edges.split_at(1 + first.below);
        for (edge, below) in [left, right].into_iter().filter_map(<[_]>::split_first) {
            self.rows.follow(edge, place);
            self.background.follow(edge, place);
            for pairs in pairs.chunks(MAX_PAIRS) {
                let pairs = self.pair_parts(edge.depth, pairs);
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
    fn pair_parts(&self, depth: usize, parents: &[Pair]) -> Vec<Pair> {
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
        let width = self.columns.len();
        let per_background_row = leaf / self.background.values.rows as f64;
        let mut credits = vec![0.0; rows.classes.len() * width];
        let mut losses = vec![None; rows.classes.len()];
        for &(own, other) in pairs {
            let (own, other) = (own as usize, other as usize);
            let (a, b) = (background.broken(other).len(), rows.broken(own).len());
            let value = per_background_row * background.members(other).len() as f64;
            for place in background.broken(other) {
                credits[own * width + place] += value * self.weights[(a, b)];
            }
            *losses[own].get_or_insert(0.0) += value * self.weights[(b, a)];
        }
        for (own, (credits, loss)) in credits.chunks_mut(width).zip(losses).enumerate() {
            let Some(loss) = loss else { continue };
            for &place in rows.broken(own) {
                credits[place] = -loss;
            }
            for (&column, &credit) in self.columns.iter().zip(&*credits) {
                let amounts = self.amounts.column_mut(column);
                for &row in rows.members(own) {
                    amounts[row as usize] += credit;
                }
            }
        }
    }
}
