//! Parallel loops on the caller's rayon pool.
//!
//! Every loop goes through one function that is not generic. rayon's iterators are compiled anew for
//! each closure that they are given, which would be a fifth of this crate's build.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

fn run(count: usize, task: &(dyn Fn(usize) + Sync)) {
    if count == 1 {
        return task(0);
    }
    (0..count).into_par_iter().for_each(task);
}

/// The result of `task` for each index below `count`, in order.
pub(crate) fn map<T: Send>(count: usize, task: &(dyn Fn(usize) -> T + Sync)) -> Vec<T> {
    let mut slots = Vec::new();
    slots.resize_with(count, || Mutex::new(None));
    run(count, &|index| {
        let result = task(index);
        *slots[index].lock().unwrap_or_else(PoisonError::into_inner) = Some(result);
    });
    let mut results = Vec::with_capacity(count);
    for slot in slots {
        let result = slot.into_inner().unwrap_or_else(PoisonError::into_inner);
        results.push(result.expect("every task has run"));
    }
    results
}

/// The result of `task` for each range of `chunk` indices below `count`, in order.
pub(crate) fn map_chunks<T: Send>(
    count: usize,
    chunk: usize,
    task: &(dyn Fn(Range<usize>) -> T + Sync),
) -> Vec<T> {
    map(count.div_ceil(chunk), &|index| task(index * chunk..count.min((index + 1) * chunk)))
}

/// As [`map_chunks`], with the chunks' lists joined into one.
pub(crate) fn flat_map_chunks<T: Send>(
    count: usize,
    chunk: usize,
    task: &(dyn Fn(Range<usize>) -> Vec<T> + Sync),
) -> Vec<T> {
    let mut joined = Vec::with_capacity(count);
    for mut list in map_chunks(count, chunk, task) {
        joined.append(&mut list);
    }
    joined
}

/// Calls `task` with the number and the values of each `chunk` of the values.
pub(crate) fn for_each_chunk<T: Send>(
    values: &mut [T],
    chunk: usize,
    task: &(dyn Fn(usize, &mut [T]) + Sync),
) {
    let chunks: Vec<Mutex<&mut [T]>> = values.chunks_mut(chunk.max(1)).map(Mutex::new).collect();
    run(chunks.len(), &|index| {
        task(index, &mut chunks[index].lock().unwrap_or_else(PoisonError::into_inner));
    });
}

/// Runs two tasks at once.
pub(crate) fn join<A: Send, B: Send>(
    first: &(dyn Fn() -> A + Sync),
    second: &(dyn Fn() -> B + Sync),
) -> (A, B) {
    let mut results = map(2, &|index| match index {
        0 => (Some(first()), None),
        _ => (None, Some(second())),
    });
    results[0].0.take().zip(results[1].1.take()).expect("both tasks have run")
}

/// Runs `task` on one of the pool's threads, which spares each loop within it a hand-over.
pub(crate) fn in_pool<T: Send>(task: &(dyn Fn() -> T + Sync)) -> T {
    rayon::scope(|_| task())
}
