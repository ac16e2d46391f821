//! Where a table's rows came from, so that an error can point at one.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::Place;

/// A file, or a name for data in memory, and the line of each row if it is text. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Origin {
    path: Arc<Path>,
    lines: Arc<Vec<u32>>,
    blank_lines: Arc<Vec<u32>>,
}

impl Origin {
    /// Data that has no lines. Errors give its rows' numbers.
    pub fn new(name: impl Into<PathBuf>) -> Self {
        Self { path: name.into().into(), lines: Arc::default(), blank_lines: Arc::default() }
    }

    /// Text with a row on each of `lines`. The `blank_lines` were passed over, but had a cell for
    /// every column, so each may be a row of missing values.
    pub fn with_lines(self, lines: Vec<u32>, blank_lines: Vec<u32>) -> Self {
        Self { lines: lines.into(), blank_lines: blank_lines.into(), ..self }
    }

    /// The file, or the name.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The whole of it.
    pub fn whole(&self) -> Place {
        Place::file(self.path())
    }

    /// One row of it.
    pub fn place(&self, row: usize) -> Place {
        match self.lines.get(row) {
            Some(&line) => self.whole().line(line as usize),
            None => Place { row: Some(row), ..self.whole() },
        }
    }

    pub(crate) fn blank_lines(&self) -> &[u32] {
        &self.blank_lines
    }

    /// The blank lines that have a row below them.
    pub(crate) fn inner_blank_lines(&self) -> &[u32] {
        let last = self.lines.last().copied().unwrap_or(0);
        &self.blank_lines[..self.blank_lines.partition_point(|&line| line < last)]
    }

    /// A row's number if the blank lines are rows too.
    pub(crate) fn row_among_blanks(&self, row: usize) -> usize {
        row + self.blank_lines.partition_point(|&line| line < self.lines[row])
    }

    pub(crate) fn without_first_row(&self) -> Self {
        Self {
            lines: self.lines.iter().skip(1).copied().collect::<Vec<_>>().into(),
            ..self.clone()
        }
    }
}
