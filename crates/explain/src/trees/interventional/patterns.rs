//! Shapley values from a table for each leaf, with an entry for each set of broken conditions.
//!
//! A row's *pattern* has a bit for each column of the leaf's path, set if the row breaks the
//! conditions on it. Let Nₐ(R) count the background rows that break `a` columns, none of them in the
//! pattern R, and let b = |R|. A row with that pattern gets, in shares of the leaf's value,
//!
//! ```text
//! for a column j in R:   −Σₐ Nₐ(R) w(b, a)
//! for any other:          Σₐ (Nₐ(R) − Nₐ(R ∪ {j})) w(a, b)
//! ```
//!
//! One sum over subsets (Yates's algorithm) gives every Nₐ(R) from the background's patterns. So a
//! leaf with d columns costs about d (2ᵈ + rows) + background rows.

use fearless_simd::{Level, dispatch};
use ndarray::Array2;

use crate::trees::by_column::{ByColumn, LANES};
use crate::trees::tour::Edge;

/// The most columns on a path. A larger table would not fit the second-level cache.
const MAX_COLUMNS: usize = 14;

type Pattern = u16;

/// Nₐ for each `a`.
type CountsBySize = [u32; MAX_COLUMNS + 2];

/// Whether this method suits a tree better than following the pairs of patterns that occur.
pub(super) fn is_quicker(edges: &[Edge<'_>], rows: usize, background: usize) -> bool {
    if edges.iter().any(|edge| edge.columns > MAX_COLUMNS) {
        return false;
    }
    let (mut entries, mut pairs) = (0.0, 0.0);
    for leaf in edges.iter().filter(|edge| edge.leaf.is_some()) {
        let columns = leaf.columns as i32;
        entries += 2_f64.powi(columns);
        // At each column, three of the four ways for two rows to go keep them a pair.
        let surviving = rows as f64 * background as f64 * 0.75_f64.powi(columns);
        pairs += surviving.min(3_f64.powi(columns));
    }
    entries <= pairs
}

/// The patterns of the explained rows or of the background, at each depth of the current path.
struct Patterns<'a> {
    values: &'a ByColumn,
    by_depth: Vec<Vec<[Pattern; LANES]>>,
}

impl<'a> Patterns<'a> {
    fn new(values: &'a ByColumn) -> Self {
        Self { values, by_depth: Vec::new() }
    }

    /// Follows an edge whose column has the bit at `place`.
    #[inline(always)]
    fn descend(&mut self, edge: &Edge<'_>, place: usize) {
        while self.by_depth.len() <= edge.depth {
            self.by_depth.push(vec![[0; LANES]; self.values.block_count()]);
        }
        let (path, below) = self.by_depth.split_at_mut(edge.depth);
        let blocks = path[edge.depth - 1].iter().zip(self.values.blocks(edge.split.column));
        let bit: Pattern = 1 << place;
        for (patterns, (above, values)) in below[0].iter_mut().zip(blocks) {
            let taken = edge.takes(values);
            for lane in 0..LANES {
                patterns[lane] = above[lane] | if taken[lane] { 0 } else { bit };
            }
        }
    }

    fn at(&self, depth: usize) -> &[Pattern] {
        &self.by_depth[depth].as_flattened()[..self.values.rows]
    }
}

/// The three sums over `a` that a pattern R contributes to a leaf's table.
#[derive(Clone, Copy, Default)]
struct Sums {
    /// Σ Nₐ(R) w(b, a).
    loss: f64,
    /// Σ Nₐ(R) w(a, b).
    gain: f64,
    /// Σ Nₐ(R) w(a, b − 1), which patterns with one column fewer subtract from their gain.
    gain_of_subset: f64,
}

pub(super) struct PatternWalk<'a> {
    weights: &'a Array2<f64>,
    rows: Patterns<'a>,
    background: Patterns<'a>,
    /// The distinct columns of the current path, in the order of their bits.
    columns: Vec<usize>,
    /// These are indexed by pattern, and reused from leaf to leaf.
    frequencies: Vec<u32>,
    counts: Vec<CountsBySize>,
    sums: Vec<Sums>,
    credits: Box<[f64; 1 << MAX_COLUMNS]>,
}

impl<'a> PatternWalk<'a> {
    pub(super) fn new(
        weights: &'a Array2<f64>,
        rows: &'a ByColumn,
        background: &'a ByColumn,
    ) -> Self {
        Self {
            weights,
            rows: Patterns::new(rows),
            background: Patterns::new(background),
            columns: Vec::new(),
            frequencies: Vec::new(),
            counts: Vec::new(),
            sums: Vec::new(),
            credits: Box::new([0.0; _]),
        }
    }

    /// Adds the Shapley values of the tree with these edges to `amounts`.
    pub(super) fn add_tree(&mut self, edges: &[Edge<'_>], amounts: &mut ByColumn) {
        let level = Level::new();
        for edge in edges {
            let place = self.place_of(edge);
            dispatch!(level, _ => {
                self.rows.descend(edge, place);
                self.background.descend(edge, place);
            });
            if let Some(value) = edge.leaf {
                self.count_background(edge.depth);
                self.weigh_counts();
                self.credit(edge.depth, value, amounts);
            }
        }
    }

    /// Brings the path's columns up to this edge, and returns the place of its own.
    fn place_of(&mut self, edge: &Edge<'_>) -> usize {
        let column = edge.split.column;
        self.columns.truncate(edge.columns);
        if edge.earlier == 0 {
            self.columns.truncate(edge.columns - 1);
            self.columns.push(column);
        }
        self.columns.iter().take_while(|&&other| other != column).count()
    }

    /// Finds Nₐ(R) for every pattern R of the leaf at `depth`.
    fn count_background(&mut self, depth: usize) {
        let patterns = 1 << self.columns.len();
        self.frequencies.clear();
        self.frequencies.resize(patterns, 0);
        for &pattern in self.background.at(depth) {
            self.frequencies[usize::from(pattern)] += 1;
        }
        // A background row counts towards the complement of its own pattern, and so towards each
        // subset of that.
        self.counts.clear();
        self.counts.resize(patterns, CountsBySize::default());
        for (pattern, &frequency) in self.frequencies.iter().enumerate() {
            self.counts[patterns - 1 - pattern][pattern.count_ones() as usize] = frequency;
        }
        for place in 0..self.columns.len() {
            for block in self.counts.chunks_exact_mut(2 << place) {
                let (without, with) = block.split_at_mut(1 << place);
                for (subset, count) in
                    without.as_flattened_mut().iter_mut().zip(with.as_flattened())
                {
                    *subset += count;
                }
            }
        }
    }

    fn weigh_counts(&mut self) {
        self.sums.clear();
        for (pattern, counts) in self.counts.iter().enumerate() {
            let b = pattern.count_ones() as usize;
            let mut sums = Sums::default();
            for (a, &count) in counts[..=self.columns.len() - b].iter().enumerate() {
                let count = f64::from(count);
                sums.loss += count * self.weights[(b, a)];
                sums.gain += count * self.weights[(a, b)];
                sums.gain_of_subset += count * self.weights[(a, b.saturating_sub(1))];
            }
            self.sums.push(sums);
        }
    }

    /// Shares out a leaf's value, one column of its path at a time.
    fn credit(&mut self, depth: usize, leaf: f64, amounts: &mut ByColumn) {
        let per_background_row = leaf / self.background.values.rows as f64;
        for (place, &column) in self.columns.iter().enumerate() {
            let half = 1 << place;
            for (credits, sums) in self.credits.chunks_mut(2 * half).zip(self.sums.chunks(2 * half))
            {
                for (met, broken) in (0..half).zip(half..) {
                    let gain = sums[met].gain - sums[broken].gain_of_subset;
                    credits[met] = per_background_row * gain;
                    credits[broken] = per_background_row * -sums[broken].loss;
                }
            }
            for (amount, &pattern) in amounts.column_mut(column).iter_mut().zip(self.rows.at(depth))
            {
                // The remainder changes no pattern, and spares a bounds check.
                *amount += self.credits[usize::from(pattern) % (1 << MAX_COLUMNS)];
            }
        }
    }
}
