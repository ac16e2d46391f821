//! Tells a title from the header, and the header from the data.

use std::collections::BTreeSet;

use faultrank_tables::number::{is_missing, is_number};
use faultrank_tables::{Header, names};

use super::sample::{Row, mode};

/// How many rows come before the table: titles, comments, details of an export, or `sep=;`.
pub(super) fn title_rows(rows: &[Row]) -> usize {
    let Some(first_wide) = rows.iter().position(|row| row.extent() > 1) else {
        return title_rows_above_one_column(rows);
    };
    let (usual, _) = mode(rows[first_wide..].iter().map(Row::extent));
    let is_full = |row: &Row| row.extent() >= usual.max(2) && !row.cells[0].ends_with(':');
    let is_comment = |row: &Row| row.extent() == 1 || row.cells[0].starts_with('#');
    match rows.iter().position(is_full) {
        // A short first row above full rows of data is a faulty header, to be reported as one.
        Some(at) if !rows[at].has_numbers() || rows[..at].iter().all(is_comment) => at,
        _ => first_wide,
    }
}

/// In one column, a title differs from the data only in that a usual name comes after it.
fn title_rows_above_one_column(rows: &[Row]) -> usize {
    let is_comment =
        |row: &&Row| row.cells[0].starts_with("# ") || row.cells[0].starts_with("sep=");
    let comments = rows.iter().take(rows.len() - 1).take_while(is_comment).count();
    let is_title = |row: &&Row| row.cells[0].contains(' ') && !row.has_numbers();
    let titles = comments + rows[comments..].iter().take_while(is_title).count();
    let is_named = rows.get(titles).is_some_and(|row| names::has_known_role(&row.cells[0]));
    let has_name_above = rows[..titles].iter().any(|row| names::has_known_role(&row.cells[0]));
    if is_named && !has_name_above { titles } else { comments }
}

/// What the first of some rows is. It is names unless it holds numbers where names would be, and
/// doubtful if those are whole numbers that could name columns.
pub(super) fn classify(rows: &[Row]) -> Header {
    let cells = rows[0].filled();
    let has_id = !is_number(&cells[0]);
    let values = &cells[usize::from(has_id)..];
    if cells.iter().all(|cell| is_missing(cell)) {
        return Header::Absent;
    }
    let has_words = values.iter().any(|cell| !is_number(cell) && !is_missing(cell));
    if !rows[0].has_numbers() || has_words || names::says_input(&cells[0]) {
        return Header::Present;
    }
    // An empty first cell is how pandas starts a table with an index.
    let has_index = cells[0].is_empty();
    let counts_from_zero = values.iter().zip(0..).all(|(cell, number)| cell.parse() == Ok(number));
    let is_doubtful = may_be_names(values, usize::from(has_id), &rows[1..]);
    if has_index && (is_doubtful || counts_from_zero) {
        return Header::Present;
    }
    if is_doubtful { Header::Doubtful } else { Header::Absent }
}

/// Whether `values`, which start in the column `first`, number the columns in some order, or are
/// distinct whole numbers above nothing but fractions.
fn may_be_names(values: &[String], first: usize, below: &[Row]) -> bool {
    /// With this many rows of fractions below, any distinct whole numbers may be names.
    const ENOUGH_ROWS: usize = 8;
    let numbers: Vec<i64> = values.iter().filter_map(|cell| cell.parse().ok()).collect();
    let distinct = BTreeSet::from_iter(numbers.iter().copied());
    if distinct.len() < values.len() || below.is_empty() {
        return false;
    }
    let count = numbers.len() as i64;
    let counts_from = |start| numbers.iter().copied().eq(start..start + count);
    let is_permutation = count > 2 && distinct.into_iter().eq(0..count);
    // pandas writes `0,1,2` above columns that have no names.
    let is_nameless_frame = first == 0 && counts_from(0);
    if is_permutation || is_nameless_frame {
        return true;
    }
    let mut cells_below = below.iter().flat_map(|row| row.cells.iter().skip(first));
    let is_above_fractions = !cells_below.any(|cell| cell.parse::<i64>().is_ok());
    count > 1
        && is_above_fractions
        && (counts_from(0) || counts_from(1) || below.len() >= ENOUGH_ROWS)
}

pub(super) fn column_names(header: &Row) -> Vec<String> {
    let name = |(column, cell): (usize, &String)| match cell.strip_prefix("# ") {
        // As NumPy's `savetxt` writes a header.
        Some(name) if column == 0 => name.to_owned(),
        // As pandas saves an unnamed index that it has read back.
        _ if cell.starts_with("Unnamed: ") => String::new(),
        _ => cell.clone(),
    };
    header.filled().iter().enumerate().map(name).collect()
}
