//! The files of suites, of answers about them, and of trials.

use std::ops::Deref;
use std::path::{Path, PathBuf};

use faultrank_isonoise::{Labeller, Question, Reply, Suite, Trial};
use faultrank_tables::suite::{AnswerTable, SuiteOptions, SuiteTable, trials};
use faultrank_tables::{ColumnOptions, Error, Place};

use crate::open::read_table;
use crate::original::Original;

/// Far above the largest suite.
const MAX_BYTES: u64 = 256 << 20;

/// A [`SuiteTable`], with the file that it can be written back to.
#[derive(Debug)]
pub struct SuiteFile {
    path: PathBuf,
    pub(super) original: Original,
    table: SuiteTable,
    options: SuiteOptions,
    columns: ColumnOptions,
}

impl SuiteFile {
    /// Reads a suite.
    ///
    /// # Errors
    /// If the file cannot be read, or as [`SuiteTable::new`].
    pub fn read(path: impl AsRef<Path>, options: &SuiteOptions) -> Result<Self, Error> {
        Self::read_columns(path, options, &ColumnOptions::default())
    }

    /// Reads a suite whose ids or labels are in the `columns` that the user names.
    ///
    /// # Errors
    /// As [`read`](Self::read).
    pub fn read_columns(
        path: impl AsRef<Path>,
        options: &SuiteOptions,
        columns: &ColumnOptions,
    ) -> Result<Self, Error> {
        let original = Original::read(&path, MAX_BYTES)?;
        let table = SuiteTable::new(original.table(&["suite"])?, options, columns)?;
        Ok(Self {
            path: path.as_ref().into(),
            original,
            table,
            options: options.clone(),
            columns: columns.clone(),
        })
    }

    /// The file as it is now.
    pub(super) fn read_again(&self) -> Result<Self, Error> {
        Self::read_columns(&self.path, &self.options, &self.columns)
    }
}

impl Deref for SuiteFile {
    type Target = SuiteTable;

    fn deref(&self) -> &SuiteTable {
        &self.table
    }
}

/// A file `row,label` that answers questions about a suite, as an [`AnswerTable`] does.
#[derive(Clone, Debug)]
pub struct Answers(AnswerTable);

impl Answers {
    /// Reads the answers about a suite.
    ///
    /// # Errors
    /// If the file cannot be read, or as [`AnswerTable::new`].
    pub fn read(path: impl AsRef<Path>, suite: &SuiteTable) -> Result<Self, Error> {
        AnswerTable::new(&read_table(path)?, suite).map(Self)
    }
}

impl Labeller for Answers {
    fn ask(&mut self, question: &Question) -> Result<Reply, faultrank_isonoise::Error> {
        self.0.ask(question)
    }
}

/// Reads many suites with their true labels, as [`trials`] finds them in a table.
///
/// # Errors
/// If the file cannot be read, or as that does.
pub fn read_trials(path: impl AsRef<Path>) -> Result<Vec<Trial>, Error> {
    trials(&read_table(path)?)
}

/// The suite that an earlier run of Learn2Fix saved at `path`, if there is anything there.
///
/// # Errors
/// If the file did not grow from the failing test of `start`, or holds more than would be written
/// again.
pub fn resume_suite(path: impl AsRef<Path>, start: &Suite) -> Result<Option<Suite>, Error> {
    let path = path.as_ref();
    if !path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() > 0) {
        return Ok(None);
    }
    let taken = "it holds something other than this run's suite; set --out";
    match SuiteFile::read(path, &SuiteOptions::default()) {
        Ok(file) if file.is_plain() && file.suite().tests()[0] == start.tests()[0] => {
            Ok(Some(file.suite().clone()))
        }
        Ok(_) => Err(Place::file(path).invalid(taken)),
        Err(cause) => Err(Place::file(path).invalid(format!("{taken} ({cause})"))),
    }
}
