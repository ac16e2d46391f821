//! The live list of tests.

use std::path::Path;

use faultrank_history::Suite;
use faultrank_io::{Error, Place, read_table, read_text};
use faultrank_tables::history::suite_in;

use crate::runners::read_names;
use crate::text::MAX_LIST_BYTES;

/// Reads the tests that are about to run, from any of these:
///
/// - the output of `cargo nextest list` in any of its formats, `pytest --collect-only -q`,
///   `go test -list`, `ctest -N` or `dotnet test --list-tests`;
/// - a table with a column `test`, and the user's own feature columns;
/// - a test, class, file or package on each line.
///
/// # Errors
/// If the file cannot be read, is over 256 MiB or lists no test, or the runner could not list them all.
pub fn read_suite(path: impl AsRef<Path>) -> Result<Suite, Error> {
    let path = path.as_ref();
    let from_table = if is_named_as_table(path) { suite_in(&read_table(path)?)? } else { None };
    let suite = match from_table {
        Some(suite) => suite,
        None => {
            // CI often forces colour, even into a pipe.
            let text = anstream::adapter::strip_str(&read_text(path, MAX_LIST_BYTES)?).to_string();
            Suite::new(read_names(path, &text)?)
        }
    };
    if suite.tests().is_empty() {
        let message = "no test is listed; check the command that lists them";
        return Err(Place::file(path).invalid(message));
    }
    Ok(suite)
}

fn is_named_as_table(path: &Path) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    let endings = [".csv", ".tsv", ".parquet", ".arrow", ".feather", ".jsonl", ".xlsx"];
    endings.iter().any(|ending| name.trim_end_matches(".gz").ends_with(ending))
}
