//! Runs the libraries' work without the GIL.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use faultrank::{Cancelled, Progress, Silent};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::failure::Result;

/// How often Python gets to see a signal, and the progress so far.
const PULSE: Duration = Duration::from_millis(100);

/// As large as a main thread's, since trees are walked by recursion.
const STACK_BYTES: usize = 8 << 20;

/// The process that imported the module.
static IMPORTER: OnceLock<u32> = OnceLock::new();

pub(crate) fn note_process() {
    IMPORTER.get_or_init(std::process::id);
}

/// Work that is over too soon to need progress or Ctrl-C.
pub(crate) fn brief<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    py.detach(|| on_live_pool(work))
}

/// Work on a thread of its own. The caller's thread, the only one that Python tells of Ctrl-C,
/// stays free to cancel it and to show its progress.
pub(crate) fn long<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(&dyn Progress) -> Result<T> + Send,
) -> Result<T> {
    // `supervise` takes a `dyn FnMut`, so that it is compiled once for all jobs.
    let mut work = Some(work);
    let mut result = None;
    py.detach(|| {
        supervise(&mut |progress| result = work.take().map(|work| on_live_pool(|| work(progress))))
    })?;
    result.expect("the work has run")
}

/// [`brief`] for small data, where starting a thread could cost more than the work, and otherwise [`long`].
pub(crate) fn sized<T: Send>(
    py: Python<'_>,
    is_small: bool,
    work: impl FnOnce(&dyn Progress) -> Result<T> + Send,
) -> Result<T> {
    if is_small { brief(py, || work(&Silent)) } else { long(py, work) }
}

/// What the working threads and the waiting one share.
#[derive(Default)]
struct Status {
    is_cancelled: AtomicBool,
    latest: Mutex<(String, usize, usize)>,
}

impl Progress for Status {
    fn report(&self, stage: &str, done: usize, total: usize) -> std::result::Result<(), Cancelled> {
        if let Ok(mut latest) = self.latest.try_lock() {
            stage.clone_into(&mut latest.0);
            (latest.1, latest.2) = (done, total);
        }
        if self.is_cancelled.load(Ordering::Relaxed) { Err(Cancelled) } else { Ok(()) }
    }
}

fn supervise(work: &mut (dyn FnMut(&dyn Progress) + Send)) -> PyResult<()> {
    let status = &Status::default();
    let (finished, wait) = mpsc::channel::<()>();
    let mut bar = None;
    let outcome = std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
            let _closes_when_done = finished;
            work(status);
        })?;
        while wait.recv_timeout(PULSE) == Err(RecvTimeoutError::Timeout) {
            if let Err(interrupt) = Python::attach(|py| pulse(py, status, &mut bar)) {
                status.is_cancelled.store(true, Ordering::Relaxed);
                return Err(interrupt);
            }
        }
        Ok(())
    });
    let closed = bar.map(|bar| Python::attach(|py| bar.call_method0(py, "close").map(drop)));
    outcome.and(closed.unwrap_or(Ok(())))
}

/// Lets Python handle any signal, and shows the progress.
fn pulse(py: Python<'_>, status: &Status, bar: &mut Option<Py<PyAny>>) -> PyResult<()> {
    py.check_signals()?;
    let bar = match bar {
        Some(bar) => bar,
        None => bar.insert(py.import("faultrank._progress")?.call_method0("Bar")?.unbind()),
    };
    let latest = status.latest.lock().unwrap_or_else(PoisonError::into_inner).clone();
    bar.call_method1(py, "show", latest).map(drop)
}

/// A fork, as `multiprocessing` makes, has none of its parent's threads, and would wait for them
/// for ever. It gets a pool of its own.
fn on_live_pool<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    match IMPORTER.get() == Some(&std::process::id()) {
        true => work(),
        false => pool_of_fork()?.install(work),
    }
}

fn pool_of_fork() -> Result<Arc<ThreadPool>> {
    static POOL: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);
    let mut slot = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, pool)) = slot.as_ref().filter(|(owner, _)| *owner == std::process::id()) {
        return Ok(pool.clone());
    }
    let pool = Arc::new(ThreadPoolBuilder::new().build()?);
    // An inherited pool cannot be shut down either.
    std::mem::forget(slot.replace((std::process::id(), pool.clone())));
    Ok(pool)
}
