//! Settles whether the first row of a text file is names or data.

use crate::column::{Column, Kind};
use crate::data::Source;
use crate::error::Error;
use crate::origin::Origin;
use crate::table::{Header, Table};
use crate::{names, number};

/// Columns numbered from 0 are certainly names if there are this many, above fractions.
const WIDE: usize = 8;

/// Applies `--header` or `--no-header` to the table that decides which rows there are.
pub(crate) fn apply(source: &mut dyn Source, has_header: Option<bool>) {
    match has_header {
        Some(true) => source.set_header(true),
        Some(false) if !is_plainly_named(&source.head()) => source.set_header(false),
        _ => {}
    }
}

/// Whether the first row cannot be data, so that `--no-header` must be meant for another file.
pub(crate) fn is_plainly_named(head: &Table) -> bool {
    let is_name = |column: Column<'_>| {
        let is_word = !number::is_number(column.name()) && !number::is_missing(column.name());
        is_word && (names::has_known_role(column.name()) || column.kind() != Kind::Text)
    };
    head.has_header() && head.columns().any(is_name)
}

/// The cells of a doubtful first row that are numbers; `None` if the first row is not in doubt.
pub(crate) fn doubtful_numbers(head: &Table) -> Option<Vec<&str>> {
    let first_row = head.every_column().map(|column| column.text(0));
    (head.header() == Header::Doubtful)
        .then(|| first_row.filter(|cell| number::is_number(cell)).collect())
}

/// Whether no cell below the first row is a whole number. A first row of whole numbers is then
/// likelier to be names than data.
pub(crate) fn is_above_fractions(head: &Table) -> bool {
    let is_whole = |cell: &str| cell.parse::<i64>().is_ok();
    head.rows() > 1 && !head.every_column().any(|column| column.texts().skip(1).any(is_whole))
}

/// Whether a doubtful first row is the `0,1,2,…` that pandas writes above many columns.
pub(crate) fn numbers_many_columns(head: &Table) -> bool {
    doubtful_numbers(head).is_some_and(|cells| cells.len() >= WIDE && names::count_from_zero(cells))
        && is_above_fractions(head)
}

/// Whether a doubtful first row is a header, in a table of `rows` rows with it. The `expected`
/// number of rows settles that, or else `--header` or `--no-header`.
pub(crate) fn settle(
    origin: &Origin,
    rows: usize,
    expected: Option<usize>,
    has_header: Option<bool>,
) -> Result<bool, Error> {
    match expected {
        Some(expected) if expected == rows => Ok(false),
        Some(expected) if expected + 1 == rows => Ok(true),
        _ => has_header.ok_or_else(|| {
            origin.place(0).invalid(
                "this row of whole numbers may be the columns' names or the first row of data; \
                 say which with --header or --no-header",
            )
        }),
    }
}
