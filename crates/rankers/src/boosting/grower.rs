//! Grows one tree, always splitting the leaf that gains most.
//!
//! After a split, only the smaller child's histograms are built from its rows. The larger child's
//! are the parent's less those.

use std::ops::Range;

use faultrank_core::Error;
use rayon::prelude::*;

use super::band::Band;
use super::block::{Block, Rows};
use super::category_band::{CategoryBand, CategoryTask, search_category_bands};
use super::category_search::{BestSet, CategorySearch};
use super::histogram::Histogram;
use super::partition::Partition;
use super::pass::{Task, search_bands};
use super::settings::Boosting;
use super::splitting::{BestCut, Criterion, Search};
use super::sums::{CHUNK, Sums};
use crate::tree_builder::{Division, TreeBuilder};
use crate::{MAX_DEPTH, Tree};

/// A smaller leaf's histograms are quicker to build again than to fetch from memory.
const ROWS_WORTH_KEEPING: usize = 384;

/// The buffers that one tree after another reuses.
#[derive(Default)]
pub(super) struct Buffers {
    partition: Partition,
    spare_histograms: Vec<Histograms>,
    /// For two siblings whose histograms are not kept.
    scratch: [Vec<Vec<Sums>>; 2],
}

/// What one round's tree is grown from.
pub(super) struct Grower<'a> {
    pub(super) settings: &'a Boosting,
    pub(super) criterion: Criterion,
    pub(super) bands: &'a [Band<'a>],
    pub(super) category_bands: &'a [CategoryBand<'a>],
    /// Every row's derivatives.
    pub(super) sums: &'a [Sums],
    pub(super) buffers: &'a mut Buffers,
}

#[derive(Default)]
struct Histograms {
    /// One for each block of numeric columns.
    numeric: Vec<Histogram>,
    /// One for each band of categorical columns.
    categorical: Vec<Vec<Sums>>,
}

struct Leaf<'a> {
    node: usize,
    range: Range<usize>,
    depth: usize,
    total: Sums,
    value: f64,
    best: Option<BestSplit<'a>>,
    kept: Option<Histograms>,
}

struct BestSplit<'a> {
    division: Division<'a>,
    /// The derivatives of the rows that go left.
    left: Sums,
    gain: f64,
    /// What gives the two new leaves their values.
    criterion: Criterion,
}

impl<'a> Grower<'a> {
    /// Grows a tree on these ascending rows, and adds its values to their scores.
    pub(super) fn grow(mut self, rows: &[u32], scores: &mut [f64]) -> Result<Tree, Error> {
        let mut tree = TreeBuilder::default();
        self.buffers.partition.reset(rows);
        let total = rows.par_chunks(CHUNK).map(|rows| self.total_of(rows)).sum();
        let mut root = self.leaf(&mut tree, 0..rows.len(), 0, total, &self.criterion);
        self.search(&mut root, None);
        let mut leaves = vec![root];
        while leaves.len() < self.settings.max_leaves
            && let Some((index, choice)) = take_most_gainful(&mut leaves)
        {
            let is_last = leaves.len() + 1 == self.settings.max_leaves;
            let parent = leaves.swap_remove(index);
            leaves.extend(self.split(&mut tree, parent, &choice, is_last));
        }
        let values: Vec<_> = leaves.iter().map(|leaf| (leaf.range.clone(), leaf.value)).collect();
        self.buffers.partition.add_to_scores(&values, scores);
        for leaf in &mut leaves {
            self.release(leaf);
        }
        tree.finish()
    }

    fn leaf(
        &self,
        tree: &mut TreeBuilder,
        range: Range<usize>,
        depth: usize,
        total: Sums,
        criterion: &Criterion,
    ) -> Leaf<'a> {
        let value = self.settings.learning_rate * criterion.step(total);
        let node = tree.leaf(value, range.len());
        Leaf { node, range, depth, total, value, best: None, kept: None }
    }

    fn split(
        &mut self,
        tree: &mut TreeBuilder,
        parent: Leaf<'a>,
        choice: &BestSplit<'a>,
        is_last: bool,
    ) -> [Leaf<'a>; 2] {
        let ranges = self.buffers.partition.split(parent.range, &choice.division);
        let smaller = usize::from(ranges[1].len() < ranges[0].len());
        let totals = [choice.left, parent.total - choice.left];
        let mut children = [0, 1].map(|side| {
            self.leaf(tree, ranges[side].clone(), parent.depth + 1, totals[side], &choice.criterion)
        });
        let nodes = [children[0].node, children[1].node];
        tree.split(parent.node, &choice.division, choice.gain, nodes);

        children.rotate_left(smaller);
        let [small, large] = &mut children;
        large.kept = parent.kept;
        if !is_last {
            self.search(small, Some(large));
        }
        children
    }

    fn total_of(&self, rows: &[u32]) -> Sums {
        rows.iter().map(|&row| self.sums[row as usize]).sum()
    }

    fn how_to_search(&self, leaf: &Leaf<'a>) -> Option<Search> {
        let max_depth = self.settings.max_depth.unwrap_or(MAX_DEPTH).min(MAX_DEPTH);
        self.criterion.search(leaf.total, leaf.range.len()).filter(|_| leaf.depth < max_depth)
    }

    fn how_to_search_categories(&self, leaf: &Leaf<'a>) -> CategorySearch {
        let (rows, all_rows) = (leaf.range.len(), self.sums.len());
        CategorySearch::new(self.settings.categories, self.criterion, leaf.total, rows, all_rows)
    }

    /// Finds the best split of a leaf, and of a larger sibling that holds their parent's
    /// histograms if those were kept.
    fn search(&mut self, small: &mut Leaf<'a>, mut large: Option<&mut Leaf<'a>>) {
        let small_search = self.how_to_search(small);
        let large_search = large.as_ref().and_then(|large| self.how_to_search(large));
        let mut large_range = 0..0;
        match &mut large {
            Some(large) if large_search.is_none() => self.release(large),
            Some(large) if large.kept.is_none() => large_range = large.range.clone(),
            _ => {}
        }
        if small_search.is_none() && large_search.is_none() {
            return;
        }
        if small_search.is_some() && small.range.len() >= ROWS_WORTH_KEEPING {
            let mut kept = self.buffers.spare_histograms.pop().unwrap_or_default();
            kept.numeric.resize(self.blocks().count(), Histogram::EMPTY);
            small.kept = Some(kept);
        }

        let mut scratch = std::mem::take(&mut self.buffers.scratch);
        let rows = [self.rows(&small.range), self.rows(&large_range)];
        let large_total = large.as_ref().map_or_else(Sums::default, |large| large.total);
        let tasks = [
            Task { rows: rows[0], total: small.total, search: small_search },
            Task { rows: rows[1], total: large_total, search: large_search },
        ];
        let splittable = [small_search.and(Some(&*small)), large_search.and(large.as_deref())];
        let category_tasks = [0, 1].map(|side| CategoryTask {
            rows: rows[side],
            search: splittable[side].map(|leaf| self.how_to_search_categories(leaf)),
        });
        let kept = [small.kept.as_mut(), large.as_mut().and_then(|large| large.kept.as_mut())];
        let (cuts, mut sets) = self.pass(tasks, category_tasks, kept, &mut scratch);
        self.buffers.scratch = scratch;

        for (side, leaf) in [Some(small), large].into_iter().flatten().enumerate() {
            leaf.best =
                self.choose(leaf.total, cuts.iter().map(|pair| pair[side]), sets[side].take());
            if leaf.best.is_none() || leaf.range.len() < ROWS_WORTH_KEEPING {
                self.release(leaf);
            }
        }
    }

    /// Each block's best cut, and the best set of categories, for two siblings.
    fn pass(
        &self,
        tasks: [Task<'_>; 2],
        category_tasks: [CategoryTask<'_>; 2],
        [small, large]: [Option<&mut Histograms>; 2],
        [small_scratch, large_scratch]: &mut [Vec<Vec<Sums>>; 2],
    ) -> (Vec<[Option<BestCut>; 2]>, [Option<BestSet<'a>>; 2]) {
        let (to_keep, small) = Histograms::or_scratch(small, small_scratch);
        let (parents, large) = Histograms::or_scratch(large, large_scratch);
        let mut cuts = || search_bands(self.bands, tasks, to_keep, parents);
        if self.category_bands.is_empty() {
            return (cuts(), [None, None]);
        }
        rayon::join(cuts, || {
            search_category_bands(self.category_bands, category_tasks, [small, large])
        })
    }

    fn rows(&self, range: &Range<usize>) -> Rows<'_> {
        Rows { numbers: self.buffers.partition.rows(range), sums: self.sums }
    }

    fn blocks(&self) -> impl Iterator<Item = &'a Block<'a>> + use<'a> {
        self.bands.iter().flat_map(|band| &band.blocks)
    }

    /// The best of the blocks' best cuts and the best set; the first on a tie.
    fn choose(
        &self,
        total: Sums,
        by_block: impl Iterator<Item = Option<BestCut>>,
        set: Option<BestSet<'a>>,
    ) -> Option<BestSplit<'a>> {
        let cuts = self.blocks().zip(by_block).filter_map(|(block, found)| Some((block, found?)));
        let cut = cuts.min_by(|a, b| b.1.merit.total_cmp(&a.1.merit));
        let (division, left, merit, criterion) = match (cut, set) {
            (cut, Some(set)) if cut.is_none_or(|(_, cut)| set.merit > cut.merit.into()) => {
                (Division::Set(set.column, set.bins), set.left, set.merit, set.criterion)
            }
            (cut, _) => {
                let (block, found) = cut?;
                let division = Division::Cut(block.columns[found.lane], found.cut);
                (division, found.left, found.merit.into(), self.criterion)
            }
        };
        Some(BestSplit { division, left, gain: self.criterion.gain(total, merit), criterion })
    }

    fn release(&mut self, leaf: &mut Leaf<'a>) {
        self.buffers.spare_histograms.extend(leaf.kept.take());
    }
}

impl Histograms {
    /// The two kinds of histogram, if they are kept. The numeric pass has scratch space of its own.
    fn or_scratch<'h>(
        kept: Option<&'h mut Self>,
        scratch: &'h mut Vec<Vec<Sums>>,
    ) -> (&'h mut [Histogram], &'h mut Vec<Vec<Sums>>) {
        match kept {
            Some(kept) => (&mut kept.numeric, &mut kept.categorical),
            None => (&mut [], scratch),
        }
    }
}

/// The position of the leaf that gains most, and its split.
fn take_most_gainful<'a>(leaves: &mut [Leaf<'a>]) -> Option<(usize, BestSplit<'a>)> {
    let gains =
        leaves.iter().enumerate().filter_map(|(at, leaf)| Some((at, leaf.best.as_ref()?.gain)));
    let (index, _) = gains.max_by(|a, b| a.1.total_cmp(&b.1))?;
    Some((index, leaves[index].best.take()?))
}
