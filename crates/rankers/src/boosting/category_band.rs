//! Categorical columns laid out row by row, and the pass that builds and searches their histograms.

use rayon::prelude::*;

use super::band::Rows;
use super::category_search::{CategorySearch, FoundSet};
use super::sums::Sums;
use crate::category_bins::{CategoryColumn, MAX_BINS, RankedBin};

/// The columns whose bins for one row are fetched together.
const WIDTH: usize = (1 << u16::BITS) / MAX_BINS;
/// The histogram updates that justify waking another thread.
const UPDATES_PER_JOB: usize = 1 << 13;

/// Up to [`WIDTH`] columns. Their histograms lie end to end in one array.
pub(super) struct CategoryBand<'a> {
    columns: Vec<&'a CategoryColumn>,
    /// For each row and column, the position of its bin in that array.
    cells: Vec<[u16; WIDTH]>,
    /// The length of that array.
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

/// Deals columns into bands in turn, so that the tall ones are shared out among threads.
pub(super) fn category_bands(mut columns: Vec<&CategoryColumn>) -> Vec<CategoryBand<'_>> {
    columns.sort_by_key(|column| column.height());
    let count = columns.len().div_ceil(WIDTH).max(columns.len().min(2));
    let band = |first| CategoryBand::new(columns[first..].iter().copied().step_by(count).collect());
    (0..count).into_par_iter().map(band).collect()
}

/// The best set for the smaller and for the larger of two siblings; the first band's on a tie.
///
/// `histograms` holds an array for each band, for each sibling. The smaller's are filled from its
/// rows. The larger's are too, unless it has none: then they start as the parent's.
pub(super) fn search_category_bands<'a>(
    bands: &[CategoryBand<'a>],
    tasks: [CategoryTask<'_>; 2],
    histograms: [&mut Vec<Vec<Sums>>; 2],
) -> [Option<FoundSet<'a>>; 2] {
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
            [FoundSet::better(small, next_small), FoundSet::better(large, next_large)]
        },
    )
}

impl<'a> CategoryBand<'a> {
    fn new(columns: Vec<&'a CategoryColumn>) -> Self {
        let mut cells = vec![[0; WIDTH]; columns[0].bins.len()];
        let mut height = 0;
        for (lane, column) in columns.iter().enumerate() {
            for (row, &bin) in cells.iter_mut().zip(&column.bins) {
                row[lane] = height as u16 + bin;
            }
            height += column.height();
        }
        Self { columns, cells, height }
    }

    fn search_siblings(
        &self,
        tasks: [CategoryTask<'_>; 2],
        small: &mut Vec<Sums>,
        large: &mut Vec<Sums>,
    ) -> [Option<FoundSet<'a>>; 2] {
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
        match self.columns.len() {
            1 => self.add::<1>(rows, histogram),
            2 => self.add::<2>(rows, histogram),
            3 => self.add::<3>(rows, histogram),
            _ => self.add::<WIDTH>(rows, histogram),
        }
    }

    #[inline(never)]
    fn add<const COLUMNS: usize>(&self, rows: Rows<'_>, histogram: &mut [Sums]) {
        for (&row, &sums) in rows.numbers.iter().zip(rows.sums) {
            for &cell in &self.cells[row as usize][..COLUMNS] {
                histogram[usize::from(cell)] += sums;
            }
        }
    }

    fn search(
        &self,
        search: &CategorySearch,
        mut histogram: &[Sums],
        ranked: &mut Vec<RankedBin>,
    ) -> Option<FoundSet<'a>> {
        let mut best = None;
        for &column in &self.columns {
            let (own, rest) = histogram.split_at(column.height());
            best = FoundSet::better(best, search.best(column, own, ranked));
            histogram = rest;
        }
        best
    }
}
