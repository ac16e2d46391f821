//! Categorical columns laid out row by row, and the pass that builds and searches their histograms.

use rayon::prelude::*;

use super::block::Rows;
use super::category_search::{BestSet, CategorySearch};
use super::sums::Sums;
use crate::category_bins::{CategoryColumn, MAX_BINS, RankedBin};

/// The bundles whose bins for one row are fetched together.
const WIDTH: usize = (1 << u16::BITS) / MAX_BINS;
/// The most bins in a bundle of several columns. More would cost more to sum than they save.
const MAX_JOINT_BINS: usize = 512;
/// The histogram updates that justify waking another thread.
const UPDATES_PER_JOB: usize = 1 << 13;

/// Up to [`WIDTH`] bundles. Their histograms lie end to end in one array.
pub(super) struct CategoryBand<'a> {
    bundles: Vec<Bundle<'a>>,
    /// For each row and bundle, the position of its bin in that array.
    cells: Vec<[u16; WIDTH]>,
    /// The length of that array.
    height: usize,
}

/// Columns that share a histogram, with a bin for each combination of theirs, so that one addition
/// serves them all. The first column's bin changes fastest. A tall column is alone in its bundle.
#[derive(Clone)]
struct Bundle<'a> {
    columns: Vec<&'a CategoryColumn>,
    /// The product of their heights.
    height: usize,
}

/// One leaf's part in a pass.
#[derive(Clone, Copy)]
pub(super) struct CategoryTask<'a> {
    /// The larger leaf has none if its parent's histograms were kept.
    pub(super) rows: Rows<'a>,
    /// `None` if the leaf cannot be split.
    pub(super) search: Option<CategorySearch>,
}

/// Deals bundles into bands in turn, so that the tall ones are shared out among threads.
pub(super) fn category_bands(columns: Vec<&CategoryColumn>) -> Vec<CategoryBand<'_>> {
    let bundles = bundles(columns);
    let tall = bundles.iter().filter(|bundle| bundle.height > MAX_JOINT_BINS).count();
    let count = bundles.len().div_ceil(WIDTH).max(tall.min(2));
    let band = |first| CategoryBand::new(bundles[first..].iter().step_by(count).cloned().collect());
    (0..count).into_par_iter().map(band).collect()
}

fn bundles(mut columns: Vec<&CategoryColumn>) -> Vec<Bundle<'_>> {
    columns.sort_by_key(|column| column.height());
    let mut bundles: Vec<Bundle<'_>> = Vec::new();
    for column in columns {
        match bundles.last_mut() {
            Some(last) if last.height * column.height() <= MAX_JOINT_BINS => {
                last.columns.push(column);
                last.height *= column.height();
            }
            _ => bundles.push(Bundle { columns: vec![column], height: column.height() }),
        }
    }
    bundles
}

/// The best set for the smaller and for the larger of two siblings; the first band's on a tie.
///
/// `histograms` holds an array for each band, for each sibling. The smaller's are filled from its
/// rows. The larger's are too, unless it has none: then they start as the parent's.
pub(super) fn search_category_bands<'a>(
    bands: &[CategoryBand<'a>],
    tasks: [CategoryTask<'_>; 2],
    histograms: [&mut Vec<Vec<Sums>>; 2],
) -> [Option<BestSet<'a>>; 2] {
    let Some(first) = bands.first() else { return [None, None] };
    let [small, large] = histograms;
    small.resize_with(bands.len(), Vec::new);
    large.resize_with(bands.len(), Vec::new);
    let updates =
        first.height + WIDTH * (tasks[0].rows.numbers.len() + tasks[1].rows.numbers.len());
    let jobs = (bands, small, large).into_par_iter().with_min_len(UPDATES_PER_JOB / updates);
    jobs.map(|(band, small, large)| band.search_siblings(tasks, small, large)).reduce(
        || [None, None],
        |[small, large], [next_small, next_large]| {
            [BestSet::better(small, next_small), BestSet::better(large, next_large)]
        },
    )
}

impl<'a> CategoryBand<'a> {
    fn new(bundles: Vec<Bundle<'a>>) -> Self {
        let mut cells = vec![[0; WIDTH]; bundles[0].columns[0].bins.len()];
        let mut height = 0;
        for (lane, bundle) in bundles.iter().enumerate() {
            let (mut start, mut stride) = (height as u16, 1);
            for column in &bundle.columns {
                for (row, &bin) in cells.iter_mut().zip(&column.bins) {
                    row[lane] += start + stride * bin;
                }
                start = 0;
                stride *= column.height() as u16;
            }
            height += bundle.height;
        }
        Self { bundles, cells, height }
    }

    fn search_siblings(
        &self,
        tasks: [CategoryTask<'_>; 2],
        small: &mut Vec<Sums>,
        large: &mut Vec<Sums>,
    ) -> [Option<BestSet<'a>>; 2] {
        self.build(tasks[0].rows, small);
        if !tasks[1].rows.numbers.is_empty() {
            self.build(tasks[1].rows, large);
        } else if tasks[1].search.is_some() {
            for (both, &small) in large.iter_mut().zip(&*small) {
                *both = *both - small;
            }
        }
        let mut ranked = Vec::new();
        [(tasks[0], small), (tasks[1], large)]
            .map(|(task, histogram)| self.search(&task.search?, histogram, &mut ranked))
    }

    fn build(&self, rows: Rows<'_>, histogram: &mut Vec<Sums>) {
        histogram.clear();
        histogram.resize(self.height, Sums::default());
        match self.bundles.len() {
            1 => self.add::<1>(rows, histogram),
            2 => self.add::<2>(rows, histogram),
            3 => self.add::<3>(rows, histogram),
            _ => self.add::<WIDTH>(rows, histogram),
        }
    }

    #[inline(never)]
    fn add<const BUNDLES: usize>(&self, rows: Rows<'_>, histogram: &mut [Sums]) {
        for &row in rows.numbers {
            let sums = rows.sums[row as usize];
            for &cell in &self.cells[row as usize][..BUNDLES] {
                histogram[usize::from(cell)] += sums;
            }
        }
    }

    fn search(
        &self,
        search: &CategorySearch,
        mut histogram: &[Sums],
        ranked: &mut Vec<RankedBin>,
    ) -> Option<BestSet<'a>> {
        let mut best = None;
        for bundle in &self.bundles {
            let (own, rest) = histogram.split_at(bundle.height);
            best = BestSet::better(best, bundle.search(search, own, ranked));
            histogram = rest;
        }
        best
    }
}

impl<'a> Bundle<'a> {
    fn search(
        &self,
        search: &CategorySearch,
        joint: &[Sums],
        ranked: &mut Vec<RankedBin>,
    ) -> Option<BestSet<'a>> {
        if let [column] = self.columns[..] {
            return search.best(column, joint, ranked);
        }
        let (mut best, mut stride) = (None, 1);
        for &column in &self.columns {
            // A column's own histogram is the joint one, summed over the other columns' bins.
            let mut own = vec![Sums::default(); column.height()];
            for cycle in joint.chunks(stride * own.len()) {
                for (sums, run) in own.iter_mut().zip(cycle.chunks(stride)) {
                    *sums += run.iter().copied().sum();
                }
            }
            best = BestSet::better(best, search.best(column, &own, ranked));
            stride *= column.height();
        }
        best
    }
}
