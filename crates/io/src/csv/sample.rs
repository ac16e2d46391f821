//! A table's first rows, and the separator that makes the best sense of them.

use std::collections::BTreeMap;

use faultrank_tables::HEAD_ROWS;
use faultrank_tables::number::is_number;

use super::blocks::Syntax;

pub(crate) const MAX_COLUMNS: usize = 1 << 18;

/// A row that is not blank.
#[derive(Debug)]
pub(super) struct Row {
    /// The byte at which it starts.
    pub(super) start: usize,
    pub(super) line: usize,
    pub(super) cells: Vec<String>,
}

impl Row {
    /// The number of cells up to the last that holds something.
    pub(super) fn extent(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    pub(super) fn filled(&self) -> &[String] {
        &self.cells[..self.extent()]
    }

    pub(super) fn has_numbers(&self) -> bool {
        self.cells.iter().any(|cell| is_number(cell))
    }

    fn is_all_numbers(&self) -> bool {
        self.filled().iter().all(|cell| is_number(cell))
    }
}

/// The first rows: enough for a header and a table's head, or fewer if they are very wide.
pub(super) fn sample(text: &str, syntax: Syntax) -> Vec<Row> {
    let mut rows = Vec::<Row>::new();
    let mut cell_count = 0;
    // The error only says that the sample is big enough.
    let _ = syntax.rows(text, |start, cells| {
        if cells.iter().all(str::is_empty) {
            return Ok(());
        }
        let (counted, last_line) = rows.last().map_or((0, 1), |last| (last.start, last.line));
        let line = last_line + syntax.count_lines(&text.as_bytes()[counted..start]);
        cell_count += cells.len();
        let cells = cells.iter().take(MAX_COLUMNS + 1).map(str::to_owned).collect();
        rows.push(Row { start, line, cells });
        let is_enough = rows.len() > HEAD_ROWS || (rows.len() > 9 && cell_count > 1 << 16);
        if is_enough { Err(()) } else { Ok(()) }
    });
    rows
}

/// The commonest value, the larger on a tie, and how often it occurs.
pub(super) fn mode(values: impl Iterator<Item = usize>) -> (usize, usize) {
    let mut counts = BTreeMap::new();
    values.for_each(|value| *counts.entry(value).or_insert(0) += 1);
    counts.into_iter().max_by_key(|&(_, count)| count).unwrap_or((0, 0))
}

/// The separator that gives the most rows the same number of cells, with the rows that it gives.
pub(super) fn best_syntax(text: &str, line_end: u8) -> (Syntax, Vec<Row>) {
    /// ASCII's unit separator, which no text has, makes each line one cell.
    const NO_SEPARATOR: u8 = 0x1f;
    let split_by = |separator| {
        let syntax = Syntax { separator, line_end };
        (syntax, sample(text, syntax))
    };
    // The last wins a tie: commas are the likeliest to be inside cells.
    let present = b"|,;\t".iter().filter(|&&byte| memchr::memchr(byte, text.as_bytes()).is_some());
    let best = present.map(|&byte| split_by(byte)).max_by_key(|(_, rows)| agreeing_rows(rows));
    if let Some(best) = best.filter(|(_, rows)| agreeing_rows(rows) > 0) {
        return best;
    }
    // NumPy's `savetxt` separates with spaces, and starts a comment with `#`.
    let (spaces, mut rows) = split_by(b' ');
    let ends_in_numbers = rows.last().is_some_and(|row| row.extent() > 1 && row.is_all_numbers());
    rows.retain(|row| row.cells[0] != "#");
    if ends_in_numbers && rows.iter().all(Row::is_all_numbers) {
        return (spaces, rows);
    }
    split_by(NO_SEPARATOR)
}

/// How many rows a separator splits into the same number of cells; 0 if it is no separator.
fn agreeing_rows(rows: &[Row]) -> usize {
    let Some(first_split) = rows.iter().position(|row| row.cells.len() > 1) else { return 0 };
    // A name above `0,5` and `1,5` is one column, not a title above two.
    let splits_decimals = first_split > 0
        && is_number(&rows[first_split].cells.join(","))
        && !rows[0].cells[0].starts_with('#');
    let (_, count) = mode(rows.iter().map(|row| row.cells.len()).filter(|&width| width > 1));
    let is_rare = count * 2 < rows.len() && rows.last().is_some_and(|row| row.cells.len() == 1);
    if splits_decimals || is_rare { 0 } else { count }
}
