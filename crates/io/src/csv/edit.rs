//! Changes some cells of a table's text, and not a byte besides.

use std::convert::Infallible;
use std::ops::Range;
use std::path::Path;

use faultrank_tables::{Error, Place, Table};

use super::blocks::{Blocks, Syntax};
use super::formula;
use super::layout::Layout;
use super::write::NEEDS_QUOTES;

/// The spans of `text` to replace, so that these rows of its `table` get new values in `column`.
pub(crate) fn edit(
    path: &Path,
    text: &str,
    table: &Table,
    column: usize,
    changes: &[(usize, String)],
) -> Result<Vec<(Range<usize>, String)>, Error> {
    let syntax = layout_of(path, text)?.syntax;
    let starts = row_starts(text, syntax, table);

    let mut edits = Vec::with_capacity(changes.len());
    for (row, value) in changes {
        let mut cell = cell_at(text.as_bytes(), starts[*row], syntax);
        for _ in 0..column {
            cell = cell_at(text.as_bytes(), cell.end + 1, syntax);
        }
        edits.push((cell.clone(), rewritten(&text[cell], value)));
    }
    Ok(edits)
}

/// Checks that edits leave a text with the separator, title and columns that it had. In a very small
/// file with a title, a new value can tip the choice of each.
pub(crate) fn check_same_layout(path: &Path, before: &str, after: &str) -> Result<(), Error> {
    if layout_of(path, before)?.outline() == layout_of(path, after)?.outline() {
        return Ok(());
    }
    let message =
        "with its new values, its columns could not be told; delete the lines above its header";
    Err(Place::file(path).invalid(message))
}

fn layout_of(path: &Path, text: &str) -> Result<Layout, Error> {
    let mut blocks = Blocks::new(path, Box::new(std::io::Cursor::new(text.to_owned())));
    Layout::new(path, blocks.head()?, None)
}

/// The byte at which each row of the `table` starts. Line numbers cannot say: where line ends are
/// mixed, two rows may be on one line.
fn row_starts(text: &str, syntax: Syntax, table: &Table) -> Vec<usize> {
    let width = table.every_column().len();
    let mut starts = Vec::new();
    let Ok(()) = syntax.rows(text, |start, cells| {
        if !cells.is_gap(text.as_bytes()[start], width) {
            starts.push(start);
        }
        Ok::<(), Infallible>(())
    });
    // Any title and header come first.
    starts.split_off(starts.len() - table.rows())
}

/// The bytes of the cell that starts at `start`, with its quotes and spaces.
fn cell_at(bytes: &[u8], start: usize, syntax: Syntax) -> Range<usize> {
    let mut is_quoted = bytes.get(start) == Some(&b'"');
    let mut end = start + usize::from(is_quoted);
    while let Some(&byte) = bytes.get(end) {
        match byte {
            b'"' if is_quoted && bytes.get(end + 1) == Some(&b'"') => end += 1,
            b'"' if is_quoted => is_quoted = false,
            _ if !is_quoted && [syntax.separator, b'\n', b'\r'].contains(&byte) => break,
            _ => {}
        }
        end += 1;
    }
    start..end
}

/// `value` inside the quotes and spaces of the `old` cell, or in quotes of its own if it needs them.
fn rewritten(old: &str, value: &str) -> String {
    let guard = if formula::needs_guard(value) { "'" } else { "" };
    let content = old.trim();
    if value.is_empty() || value.contains(NEEDS_QUOTES) || (content.is_empty() && !old.is_empty()) {
        return format!("\"{guard}{}\"", value.replace('"', "\"\""));
    }
    let before = &old[..old.len() - old.trim_start().len()];
    let after = &old[old.trim_end().len()..];
    let is_quoted = matches!(before, "" | " ") && content.starts_with('"');
    let quote = if is_quoted { "\"" } else { "" };
    format!("{before}{quote}{guard}{value}{quote}{after}")
}
