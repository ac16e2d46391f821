//! Changes some cells of a table's text, and not a byte besides.

use std::ops::Range;
use std::path::Path;

use faultrank_tables::{Error, Table};

use super::blocks::{Blocks, Syntax, clean};
use super::formula;
use super::layout::Layout;

/// The spans of `text` to replace, so that these rows of its `table` get new values in `column`.
pub(crate) fn edit(
    path: &Path,
    text: &str,
    table: &Table,
    column: usize,
    changes: &[(usize, String)],
) -> Result<Vec<(Range<usize>, String)>, Error> {
    let mut blocks = Blocks::new(path, Box::new(std::io::Cursor::new(text.to_owned())));
    let syntax = Layout::new(path, blocks.head()?, None)?.syntax;
    let line_ends = memchr::memchr_iter(syntax.line_end, text.as_bytes());
    let line_starts: Vec<usize> = std::iter::once(0).chain(line_ends.map(|end| end + 1)).collect();

    let replacement = |(row, value): &(usize, String)| {
        let line = table.place(*row).line.expect("a row of text has a line");
        let mut cell = cell_at(text.as_bytes(), line_starts[line - 1], syntax);
        for _ in 0..column {
            cell = cell_at(text.as_bytes(), cell.end + 1, syntax);
        }
        (cell.clone(), rewritten(&text[cell], value, syntax))
    };
    Ok(changes.iter().map(replacement).collect())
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
fn rewritten(old: &str, value: &str, syntax: Syntax) -> String {
    let guard = if formula::needs_guard(value) { "'" } else { "" };
    let needs_quotes = value.contains([char::from(syntax.separator), '"', '\n', '\r']);
    let content = clean(old).trim_matches('"');
    if needs_quotes || value.is_empty() || content.is_empty() && !old.is_empty() {
        format!("\"{guard}{}\"", value.replace('"', "\"\""))
    } else {
        old.replacen(content, &format!("{guard}{value}"), 1)
    }
}
