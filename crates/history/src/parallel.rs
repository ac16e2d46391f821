//! Runs a few coarse jobs on the caller's rayon pool.
//!
//! rayon's iterators are compiled anew for every closure that they are given. Boxing the jobs
//! compiles them once for the whole crate.

use rayon::prelude::*;

/// About how many numbers a job must work through to repay waking another thread.
const MIN_WORK: usize = 50_000;

/// How many rows make one job in [`map_rows`].
pub(crate) const ROWS_IN_JOB: usize = 1024;

/// Calls `job` on each item, and returns the results in order.
pub(crate) fn map<I: Send, T: Send>(
    items: impl IntoIterator<Item = I>,
    job: impl Fn(I) -> T + Sync,
) -> Vec<T> {
    map_if_large(usize::MAX, items, job)
}

/// [`map`], but on this thread if the jobs have few numbers to `work` through in all.
pub(crate) fn map_if_large<I: Send, T: Send>(
    work: usize,
    items: impl IntoIterator<Item = I>,
    job: impl Fn(I) -> T + Sync,
) -> Vec<T> {
    let mut slots: Vec<(Option<I>, Option<T>)> =
        items.into_iter().map(|item| (Some(item), None)).collect();
    let mut jobs = Vec::<Job<'_>>::with_capacity(slots.len());
    for (item, result) in &mut slots {
        jobs.push(Box::new(|| *result = item.take().map(&job)));
    }
    run_all(work, jobs);
    slots.into_iter().filter_map(|(_, result)| result).collect()
}

/// Calls `job` on each number below `rows`, and returns the results in order.
pub(crate) fn map_rows<T: Send>(rows: usize, job: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let chunk = |first: usize| (first..rows.min(first + ROWS_IN_JOB)).map(&job).collect::<Vec<T>>();
    map((0..rows).step_by(ROWS_IN_JOB), chunk).into_iter().flatten().collect()
}

type Job<'a> = Box<dyn FnOnce() + Send + 'a>;

fn run_all(work: usize, jobs: Vec<Job<'_>>) {
    if work < MIN_WORK || jobs.len() < 2 {
        jobs.into_iter().for_each(|job| job());
    } else {
        jobs.into_par_iter().for_each(|job| job());
    }
}
