//! One parallel pass over the bands, which builds and searches two siblings' histograms while each
//! is still in cache.

use std::cell::Cell;

use fearless_simd::{Level, Simd, dispatch};
use rayon::prelude::*;

use super::band::Band;
use super::block::Rows;
use super::histogram::{Histogram, LANES};
use super::splitting::{BestCut, Search};
use super::sums::Sums;

/// The histogram updates that justify waking another thread.
const UPDATES_PER_JOB: usize = 1 << 15;

thread_local! {
    /// Histograms that are not kept. Each thread reuses its own, which stay in its cache.
    static SCRATCH: Cell<Vec<Histogram>> = const { Cell::new(Vec::new()) };
}

/// One leaf's part in a pass.
#[derive(Clone, Copy)]
pub(super) struct Task<'a> {
    /// The larger leaf needs none if its parent's histograms were kept.
    pub(super) rows: Rows<'a>,
    pub(super) total: Sums,
    /// `None` if the leaf cannot be split.
    pub(super) search: Option<Search>,
}

/// A band, with an element for each of its blocks in every slice that is not empty.
struct Job<'a, 'b> {
    band: &'a Band<'b>,
    to_keep: &'a mut [Histogram],
    parents: &'a mut [Histogram],
    found: &'a mut [[Option<BestCut>; 2]],
}

/// Each block's best cut for the smaller and the larger leaf.
///
/// The smaller's histograms go to `to_keep`, and `parents` become the larger's. Either may be empty.
pub(super) fn search_bands(
    bands: &[Band<'_>],
    tasks: [Task<'_>; 2],
    mut to_keep: &mut [Histogram],
    mut parents: &mut [Histogram],
) -> Vec<[Option<BestCut>; 2]> {
    let mut found = vec![[None; 2]; bands.iter().map(|band| band.blocks.len()).sum()];
    let mut rest = &mut found[..];
    let mut jobs = Vec::with_capacity(bands.len());
    for band in bands {
        let blocks = ..band.len();
        jobs.push(Job {
            band,
            to_keep: to_keep.split_off_mut(blocks).unwrap_or_default(),
            parents: parents.split_off_mut(blocks).unwrap_or_default(),
            found: rest.split_off_mut(blocks).unwrap_or_default(),
        });
    }
    // Clearing and sweeping two histograms costs about as much as adding 200 rows.
    let updates = LANES * (200 + tasks[0].rows.numbers.len() + tasks[1].rows.numbers.len());
    let level = Level::new();
    jobs.into_par_iter().with_min_len(UPDATES_PER_JOB / updates).for_each(|job| {
        let mut scratch = SCRATCH.take();
        scratch.resize_with(scratch.len().max(job.band.len()), || Histogram::EMPTY);
        dispatch!(level, simd => job.run(simd, tasks, &mut scratch));
        SCRATCH.set(scratch);
    });
    found
}

impl Job<'_, '_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S, [small, large]: [Task<'_>; 2], scratch: &mut [Histogram]) {
        let Self { band, to_keep, parents, found } = self;
        let histograms = if to_keep.is_empty() { &mut *scratch } else { to_keep };
        if small.search.is_some() || !parents.is_empty() {
            band.build(small.rows, small.total, histograms);
        }
        for (index, (block, histogram)) in band.blocks.iter().zip(&*histograms).enumerate() {
            if let Some(search) = small.search {
                found[index][0] = search.best(simd, histogram, block.height);
            }
            if let Some(parent) = parents.get_mut(index) {
                parent.combine(histogram, block.height, |both, small| both - small);
            }
        }
        let Some(search) = large.search else { return };
        if parents.is_empty() {
            band.build(large.rows, large.total, scratch);
        }
        let histograms = if parents.is_empty() { scratch } else { parents };
        for ((block, histogram), found) in band.blocks.iter().zip(histograms).zip(found) {
            found[1] = search.best(simd, histogram, block.height);
        }
    }
}
