//! Finds and applies splits. It sees only the ranks of values, so it serves any ordered type.

use std::ops::Range;

use rayon::prelude::*;

/// Below this many values, handing columns to other threads costs more than it saves.
pub(super) const PARALLEL_FROM: usize = 1 << 14;

/// The rank of a missing value, which sorts last.
pub(super) const MISSING: u32 = u32::MAX;

/// A row's place in one column. Equal values have equal ranks.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Entry {
    pub(super) rank: u32,
    pub(super) row: u32,
}

/// The weight of each class among some rows.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ClassWeights {
    negative: f64,
    positive: f64,
}

impl ClassWeights {
    pub(super) fn of_row(positive: bool, weight: f64) -> Self {
        let (negative, positive) = if positive { (0.0, weight) } else { (weight, 0.0) };
        Self { negative, positive }
    }

    pub(super) fn weight(self) -> f64 {
        self.negative + self.positive
    }

    /// The positive class's share of the weight; a half if there is none.
    pub(super) fn share(self) -> f64 {
        if self.weight() > 0.0 { self.positive / self.weight() } else { 0.5 }
    }

    pub(super) fn is_mixed(self) -> bool {
        self.negative > 0.0 && self.positive > 0.0
    }

    fn plus(self, other: Self) -> Self {
        Self { negative: self.negative + other.negative, positive: self.positive + other.positive }
    }

    /// Half the weighted Gini impurity of sending `left` one way and the rest the other.
    #[inline]
    fn impurity_after(self, left: Self) -> f64 {
        let right = Self {
            negative: self.negative - left.negative,
            positive: self.positive - left.positive,
        };
        // One division of whole numbers, so that equally good splits tie exactly.
        (left.negative * left.positive * right.weight()
            + right.negative * right.positive * left.weight())
            / (left.weight() * right.weight())
    }
}

/// A node's rows: the same stretch of every column.
#[derive(Clone, Debug)]
pub(super) struct NodeRows {
    pub(super) span: Range<usize>,
    pub(super) weights: ClassWeights,
}

/// A split of one column between two neighbouring entries.
#[derive(Clone, Copy, Debug)]
pub(super) struct SplitPoint {
    pub(super) column: usize,
    pub(super) below: Entry,
    pub(super) above: Entry,
    /// `None` if the node has no missing value in this column.
    pub(super) missing_left: Option<bool>,
    impurity: f64,
}

/// Working memory for one tree, which the next can reuse.
#[derive(Clone, Debug, Default)]
pub(super) struct Grower {
    /// Column after column. Within each node's span, ranks ascend.
    pub(super) entries: Vec<Entry>,
    /// Each row's class and weight.
    pub(super) rows: Vec<ClassWeights>,
    goes_left: Vec<bool>,
    spare: Vec<Entry>,
}

impl Grower {
    pub(super) fn root(&mut self) -> NodeRows {
        self.goes_left.resize(self.rows.len(), false);
        let weights = self.rows.iter().fold(ClassWeights::default(), |sum, &row| sum.plus(row));
        NodeRows { span: 0..self.rows.len(), weights }
    }

    /// The best split of a node, unless it is pure or its rows are identical.
    pub(super) fn best_split(&self, part: &NodeRows) -> Option<SplitPoint> {
        if !part.weights.is_mixed() {
            return None;
        }
        let best_in = |(column, entries): (usize, &[Entry])| {
            self.best_in_column(column, &entries[part.span.clone()], part.weights)
        };
        let better = |first: SplitPoint, next: SplitPoint| {
            if next.impurity < first.impurity { next } else { first }
        };
        if self.is_large(part) {
            let columns = self.entries.par_chunks(self.rows.len());
            columns.enumerate().filter_map(best_in).reduce_with(better)
        } else {
            self.entries.chunks(self.rows.len()).enumerate().filter_map(best_in).reduce(better)
        }
    }

    fn is_large(&self, part: &NodeRows) -> bool {
        self.entries.len() >= PARALLEL_FROM
            && self.entries.len() / self.rows.len() * part.span.len() >= PARALLEL_FROM
    }

    #[inline]
    fn best_in_column(
        &self,
        column: usize,
        entries: &[Entry],
        total: ClassWeights,
    ) -> Option<SplitPoint> {
        let missing = entries.iter().rev().take_while(|entry| entry.rank == MISSING).count();
        let (present, missing) = entries.split_at(entries.len() - missing);
        let split = |missing_left, (at, impurity): (usize, f64)| SplitPoint {
            column,
            below: entries[at],
            above: entries[at + 1],
            missing_left,
            impurity,
        };
        let on_right = self.sweep(entries, ClassWeights::default(), total)?;
        if missing.is_empty() {
            return Some(split(None, on_right));
        }
        let missing =
            missing.iter().fold(ClassWeights::default(), |sum, e| sum.plus(self.weights(e)));
        Some(match self.sweep(present, missing, total) {
            Some(on_left) if on_left.1 < on_right.1 => split(Some(true), on_left),
            _ => split(Some(false), on_right),
        })
    }

    /// The last entry to add to `left` for the least impurity, and that impurity.
    #[inline]
    fn sweep(
        &self,
        entries: &[Entry],
        mut left: ClassWeights,
        total: ClassWeights,
    ) -> Option<(usize, f64)> {
        let mut best = (0, f64::INFINITY);
        for (at, pair) in entries.windows(2).enumerate() {
            left = left.plus(self.weights(&pair[0]));
            let impurity = total.impurity_after(left);
            let is_better = (pair[0].rank != pair[1].rank) & (impurity < best.1);
            best = std::hint::select_unpredictable(is_better, (at, impurity), best);
        }
        (best.1 < f64::INFINITY).then_some(best)
    }

    #[inline]
    fn weights(&self, entry: &Entry) -> ClassWeights {
        self.rows[entry.row as usize]
    }

    /// The two sides of a split. Their spans hold only after [`partition`](Self::partition).
    pub(super) fn sides(&mut self, part: &NodeRows, split: &SplitPoint) -> [NodeRows; 2] {
        let (mut weights, mut middle) = ([ClassWeights::default(); 2], part.span.start);
        for entry in &self.entries[split.column * self.rows.len()..][part.span.clone()] {
            let left = entry.rank <= split.below.rank
                || (entry.rank == MISSING && split.missing_left == Some(true));
            self.goes_left[entry.row as usize] = left;
            let side = &mut weights[usize::from(!left)];
            *side = side.plus(self.rows[entry.row as usize]);
            middle += usize::from(left);
        }
        [
            NodeRows { span: part.span.start..middle, weights: weights[0] },
            NodeRows { span: middle..part.span.end, weights: weights[1] },
        ]
    }

    /// Moves the left side of the latest [`sides`](Self::sides) to the front, in every column.
    pub(super) fn partition(&mut self, part: &NodeRows) {
        let is_large = self.is_large(part);
        let goes_left = &self.goes_left;
        let arrange = |spare: &mut Vec<Entry>, column: &mut [Entry]| {
            stable_partition(&mut column[part.span.clone()], goes_left, spare);
        };
        if is_large {
            self.entries.par_chunks_mut(self.rows.len()).for_each_init(Vec::new, arrange);
        } else {
            for column in self.entries.chunks_mut(self.rows.len()) {
                arrange(&mut self.spare, column);
            }
        }
    }
}

#[inline]
fn stable_partition(entries: &mut [Entry], goes_left: &[bool], right: &mut Vec<Entry>) {
    if right.len() < entries.len() {
        right.resize(entries.len(), Entry::default());
    }
    let mut lefts = 0;
    for at in 0..entries.len() {
        // Writing to both sides avoids a branch that cannot be predicted.
        let entry = entries[at];
        entries[lefts] = entry;
        right[at - lefts] = entry;
        lefts += usize::from(goes_left[entry.row as usize]);
    }
    let rights = entries.len() - lefts;
    entries[lefts..].copy_from_slice(&right[..rights]);
}
