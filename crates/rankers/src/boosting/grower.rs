//! Grows one tree, always splitting the leaf that gains most.

use std::ops::Range;

use faultrank_core::Error;
use rayon::prelude::*;

use super::Boosting;
use super::band::{Band, Block, Rows};
use super::histogram::Histogram;
use super::partition::Partition;
use super::pass::{Task, search_bands};
use super::splitting::{Criterion, Found, Search};
use super::sums::{CHUNK, Sums};
use crate::binning::{BinnedColumn, Cut};
use crate::sapling::Sapling;
use crate::{MAX_DEPTH, Tree};

/// A smaller leaf's histograms are quicker to build again than to fetch from memory.
const ROWS_WORTH_KEEPING: usize = 384;

/// The buffers that one tree after another reuses.
#[derive(Default)]
pub(super) struct Buffers {
    partition: Partition,
    /// The derivatives of two siblings' rows, in the partition's order.
    gathered: [Vec<Sums>; 2],
    spare_histograms: Vec<Vec<Histogram>>,
}

/// What one round's tree is grown from.
pub(super) struct Grower<'a> {
    pub(super) settings: &'a Boosting,
    pub(super) criterion: Criterion,
    pub(super) bands: &'a [Band<'a>],
    /// Every row's derivatives.
    pub(super) sums: &'a [Sums],
    pub(super) buffers: &'a mut Buffers,
}

struct Leaf<'a> {
    node: usize,
    range: Range<usize>,
    depth: usize,
    total: Sums,
    best: Option<Choice<'a>>,
    /// One for each block, or none if they were not kept.
    histograms: Vec<Histogram>,
}

#[derive(Clone, Copy)]
struct Choice<'a> {
    column: &'a BinnedColumn,
    cut: Cut,
    gain: f64,
}

impl<'a> Grower<'a> {
    /// Grows a tree on these ascending rows, and adds its values to their scores.
    pub(super) fn grow(mut self, rows: &[u32], scores: &mut [f64]) -> Result<Tree, Error> {
        let mut tree = Sapling::default();
        self.buffers.partition.reset(rows);
        let total = self.gather(0, &(0..rows.len()));
        let mut root = self.leaf(&mut tree, 0..rows.len(), 0, total);
        self.search(&mut root, None);
        let mut leaves = vec![root];
        while let Some((index, choice)) =
            most_gainful(&leaves).filter(|_| leaves.len() < self.settings.max_leaves)
        {
            let is_last = leaves.len() + 1 == self.settings.max_leaves;
            let parent = leaves.swap_remove(index);
            leaves.extend(self.split(&mut tree, parent, choice, is_last));
        }
        let values: Vec<_> =
            leaves.iter().map(|leaf| (leaf.range.clone(), self.value(leaf.total))).collect();
        self.buffers.partition.add_to_scores(&values, scores);
        leaves.iter_mut().for_each(|leaf| self.release(leaf));
        tree.finish()
    }

    fn value(&self, total: Sums) -> f64 {
        self.settings.learning_rate * self.criterion.step(total)
    }

    fn leaf(&self, tree: &mut Sapling, range: Range<usize>, depth: usize, total: Sums) -> Leaf<'a> {
        let node = tree.leaf(self.value(total), range.len());
        Leaf { node, range, depth, total, best: None, histograms: Vec::new() }
    }

    fn split(
        &mut self,
        tree: &mut Sapling,
        parent: Leaf<'a>,
        choice: Choice<'a>,
        is_last: bool,
    ) -> [Leaf<'a>; 2] {
        let column = choice.column;
        let ranges = self.buffers.partition.split(parent.range, &column.bins, choice.cut);
        let smaller = usize::from(ranges[1].len() < ranges[0].len());
        let smaller_total = self.gather(0, &ranges[smaller]);
        let mut children = [0, 1].map(|side| {
            let total = if side == smaller { smaller_total } else { parent.total - smaller_total };
            self.leaf(tree, ranges[side].clone(), parent.depth + 1, total)
        });
        let nodes = [children[0].node, children[1].node];
        tree.split(parent.node, column, choice.cut, choice.gain, nodes);

        children.rotate_left(smaller);
        let [small, large] = &mut children;
        large.histograms = parent.histograms;
        if !is_last {
            self.search(small, Some(large));
        }
        children
    }

    /// Copies a leaf's derivatives next to each other, once for all blocks, and returns their sum.
    fn gather(&mut self, slot: usize, range: &Range<usize>) -> Sums {
        let gathered = &mut self.buffers.gathered[slot];
        gathered.resize(gathered.len().max(range.len()), Sums::default());
        let rows = self.buffers.partition.rows(range);
        let copy = |(gathered, rows): (&mut [Sums], &[u32])| -> Sums {
            let pairs = gathered.iter_mut().zip(rows);
            pairs.fold(Sums::default(), |total, (to, &row)| {
                *to = self.sums[row as usize];
                total + *to
            })
        };
        gathered.par_chunks_mut(CHUNK).zip(rows.par_chunks(CHUNK)).map(copy).sum()
    }

    fn how_to_search(&self, leaf: &Leaf<'a>) -> Option<Search> {
        let max_depth = self.settings.max_depth.unwrap_or(MAX_DEPTH).min(MAX_DEPTH);
        self.criterion.search(leaf.total, leaf.range.len()).filter(|_| leaf.depth < max_depth)
    }

    /// Finds the best cut of a gathered leaf, and of a larger sibling that holds their parent's
    /// histograms if those were kept.
    fn search(&mut self, small: &mut Leaf<'a>, mut large: Option<&mut Leaf<'a>>) {
        let small_search = self.how_to_search(small);
        let large_search = large.as_ref().and_then(|large| self.how_to_search(large));
        let mut large_range = 0..0;
        match &mut large {
            Some(large) if large_search.is_none() => self.release(large),
            Some(large) if large.histograms.is_empty() => large_range = large.range.clone(),
            _ => {}
        }
        if small_search.is_none() && large_search.is_none() {
            return;
        }
        self.gather(1, &large_range);
        if small_search.is_some() && small.range.len() >= ROWS_WORTH_KEEPING {
            small.histograms = self.buffers.spare_histograms.pop().unwrap_or_default();
            small.histograms.resize(self.blocks().count(), Histogram::EMPTY);
        }
        let large_total = large.as_ref().map_or_else(Sums::default, |large| large.total);
        let tasks = [
            Task { rows: self.rows(0, &small.range), total: small.total, search: small_search },
            Task { rows: self.rows(1, &large_range), total: large_total, search: large_search },
        ];
        let parents = large.as_mut().map_or(&mut [][..], |large| &mut large.histograms);
        let found = search_bands(self.bands, tasks, &mut small.histograms, parents);
        for (side, leaf) in [Some(small), large].into_iter().flatten().enumerate() {
            leaf.best = self.choose(leaf.total, found.iter().map(|pair| pair[side]));
            if leaf.best.is_none() || leaf.range.len() < ROWS_WORTH_KEEPING {
                self.release(leaf);
            }
        }
    }

    fn rows(&self, slot: usize, range: &Range<usize>) -> Rows<'_> {
        Rows {
            numbers: self.buffers.partition.rows(range),
            sums: &self.buffers.gathered[slot][..range.len()],
        }
    }

    fn blocks(&self) -> impl Iterator<Item = &'a Block<'a>> + use<'a> {
        self.bands.iter().flat_map(|band| &band.blocks)
    }

    /// The best of the blocks' best cuts; the first on a tie.
    fn choose(
        &self,
        total: Sums,
        by_block: impl Iterator<Item = Option<Found>>,
    ) -> Option<Choice<'a>> {
        let found = self.blocks().zip(by_block).filter_map(|(block, found)| Some((block, found?)));
        let (block, found) = found.min_by(|a, b| b.1.merit.total_cmp(&a.1.merit))?;
        Some(Choice {
            column: block.columns[found.lane],
            cut: found.cut,
            gain: self.criterion.gain(total, found.merit),
        })
    }

    fn release(&mut self, leaf: &mut Leaf<'a>) {
        if !leaf.histograms.is_empty() {
            self.buffers.spare_histograms.push(std::mem::take(&mut leaf.histograms));
        }
    }
}

fn most_gainful<'a>(leaves: &[Leaf<'a>]) -> Option<(usize, Choice<'a>)> {
    let choices = leaves.iter().enumerate().filter_map(|(index, leaf)| Some((index, leaf.best?)));
    choices.max_by(|a, b| a.1.gain.total_cmp(&b.1.gain))
}
