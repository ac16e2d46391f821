//! An order beside its build.

use crate::{Order, Run, Verdict};

/// An order, with what is known of its build.
#[derive(Clone, Debug)]
pub struct Snapshot {
    /// The build's id, or `None` for the next build.
    pub build: Option<String>,
    /// The order, made from earlier builds only.
    pub order: Order,
    /// Each row's result; empty for the next build.
    pub results: Vec<Run>,
    /// The build's changed files.
    pub changed: Vec<String>,
}

impl Snapshot {
    /// The build's id, or `next`.
    pub fn label(&self) -> &str {
        self.build.as_deref().unwrap_or("next")
    }

    /// A row's verdict, if the build has run.
    pub fn verdict(&self, row: usize) -> Option<Verdict> {
        self.results.get(row).map(|run| run.verdict)
    }
}
