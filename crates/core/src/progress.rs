//! Reporting on long work, and cancelling it.

/// Hears how long work is going, and may stop it. A closure with the same arguments is one.
///
/// It can be called from any thread of the rayon pool.
pub trait Progress: Sync {
    /// `done` of `total` steps of `stage`, such as "growing trees", are finished.
    ///
    /// # Errors
    /// Return [`Cancelled`] to make the work stop with that error.
    fn report(&self, stage: &str, done: usize, total: usize) -> Result<(), Cancelled>;
}

impl<F: Fn(&str, usize, usize) -> Result<(), Cancelled> + Sync> Progress for F {
    fn report(&self, stage: &str, done: usize, total: usize) -> Result<(), Cancelled> {
        self(stage, done, total)
    }
}

/// A [`Progress`] that shows nothing and never cancels.
#[derive(Clone, Copy, Debug, Default)]
pub struct Silent;

impl Progress for Silent {
    fn report(&self, _stage: &str, _done: usize, _total: usize) -> Result<(), Cancelled> {
        Ok(())
    }
}

/// The caller's [`Progress`] stopped the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cancelled")]
pub struct Cancelled;
