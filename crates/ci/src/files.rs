//! Whole histories in files.

use std::io::{self, Write};
use std::path::Path;

use faultrank_history::Builds;
use faultrank_io::{CsvWriter, Error, read_table};
use faultrank_tables::history::{HistoryTable, Imported, TableOptions, history_in};

/// Reads a table with a row for each run, as [`history_in`] does.
///
/// # Errors
/// If the file cannot be read, a column is missing, or a cell is not what its column needs.
pub fn read_history(path: impl AsRef<Path>, options: &TableOptions) -> Result<Imported, Error> {
    history_in(&read_table(path)?, options)
}

/// Writes a [`HistoryTable`] as CSV, holding one build in memory at a time.
///
/// # Errors
/// If a build cannot be fetched, or writing fails.
pub fn write_history_csv(builds: &dyn Builds, out: impl Write) -> io::Result<()> {
    let table = HistoryTable::new(builds).map_err(as_io_error)?;
    let mut writer = CsvWriter::new(out, table.header())?;
    table.for_each_row(|row| writer.row(row).map_err(as_history_error)).map_err(as_io_error)
}

/// Carries a writer's error through a replay, for [`as_io_error`] to get back.
pub(crate) fn as_history_error(error: io::Error) -> faultrank_history::Error {
    faultrank_history::Error::Source(error.into())
}

pub(crate) fn as_io_error(error: faultrank_history::Error) -> io::Error {
    match error {
        faultrank_history::Error::Source(cause) => {
            cause.downcast().map_or_else(io::Error::other, |own| *own)
        }
        _ if error.is_cancelled() => io::Error::other(faultrank_core::Cancelled),
        _ => io::Error::other(error),
    }
}
