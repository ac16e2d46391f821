//! Keeps the pool's other threads awake while a tree grows.
//!
//! A tree takes dozens of short parallel steps with serial work between them. rayon's threads fall
//! asleep in those gaps, and waking one takes about as long as a step.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use rayon::Yield;

/// A thread that finds no work for this long is released. It may have been waiting in another fit.
const PATIENCE: Duration = Duration::from_micros(300);

/// Runs `work` while the other threads that it can use, of `threads` in all, keep looking for jobs.
pub(super) fn with_threads_awake<T>(threads: usize, work: impl FnOnce() -> T) -> T {
    let is_done = Arc::new(AtomicBool::new(false));
    let own_thread = rayon::current_thread_index();
    for _ in 1..threads.min(rayon::current_num_threads()) {
        let is_done = Arc::clone(&is_done);
        // Nothing waits for these, since one may take up a long job of someone else's.
        rayon::spawn(move || {
            if rayon::current_thread_index() != own_thread {
                take_jobs_until(&is_done);
            }
        });
    }
    let result = work();
    is_done.store(true, Ordering::Relaxed);
    result
}

fn take_jobs_until(is_done: &AtomicBool) {
    let mut last_job = Instant::now();
    while !is_done.load(Ordering::Relaxed) && last_job.elapsed() < PATIENCE {
        match rayon::yield_now() {
            Some(Yield::Executed) => last_job = Instant::now(),
            _ => std::thread::yield_now(),
        }
    }
}
