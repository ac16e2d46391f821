//! The cells that suites, answers and trials have in common.

use faultrank_isonoise::{Label, Number, Test};

use crate::column::Column;
use crate::error::Error;
use crate::results::records::Value;
use crate::table::Table;

/// The column with one of these names. An error gives the first.
pub(super) fn required<'t>(table: &'t Table, names: &[&str]) -> Result<Column<'t>, Error> {
    table.find_role(names, &format!("`{}`", names[0]))?.map_or_else(|| table.column(names[0]), Ok)
}

pub(super) fn label(column: Column<'_>, row: usize) -> Result<Label, Error> {
    column.text(row).parse().map_err(|_| column.unexpected(row, "`pass` or `fail`"))
}

/// A cell's number. A whole one keeps every digit.
pub(super) fn number(column: Column<'_>, row: usize) -> Result<Number, Error> {
    let text = column.text(row);
    // The reader has settled what the marks mean, but rounded to an `f64`. So look for an exact
    // reading of the text that rounds to the same.
    let rounded = column.number(row)?;
    let agrees = |exact: &Number| exact.to_f64() == rounded;
    match text.parse::<Number>() {
        Ok(as_written) if agrees(&as_written) => return Ok(as_written),
        Err(cause @ faultrank_isonoise::Error::TooLarge { .. }) => {
            return Err(column.place(row).content(cause));
        }
        _ => {}
    }
    let sign = if rounded < 0.0 { "-" } else { "" };
    let digits: String = text.chars().filter(char::is_ascii_digit).collect();
    if let Some(without_separators) = format!("{sign}{digits}").parse().ok().filter(agrees) {
        return Ok(without_separators);
    }
    match column.integer(row) {
        Ok(whole) => Ok(whole.into()),
        Err(_) => rounded.try_into().map_err(|cause| column.place(row).content(cause)),
    }
}

/// A number as a cell, with every digit.
pub(super) fn value(number: Number) -> Value<'static> {
    match number.to_whole().map(i64::try_from) {
        Some(Ok(whole)) => whole.into(),
        Some(Err(_)) => number.to_string().into(),
        None => number.to_f64().into(),
    }
}

/// Whether a column holds all of a test's inputs, with spaces between them.
pub(super) fn is_packed(column: Column<'_>) -> bool {
    column.name().eq_ignore_ascii_case("inputs")
}

pub(super) fn test(inputs: &[Column<'_>], output: Column<'_>, row: usize) -> Result<Test, Error> {
    let mut numbers = Vec::with_capacity(inputs.len());
    for &column in inputs {
        if is_packed(column) && column.text(row).contains(' ') {
            for word in column.text(row).split_whitespace() {
                numbers.push(word.parse().map_err(|cause| column.place(row).content(cause))?);
            }
        } else {
            numbers.push(number(column, row)?);
        }
    }
    Ok(Test::new(numbers, number(output, row)?))
}

/// Places the library's complaint about a suite, whose tests are in these rows of a table.
pub(super) fn refusal(table: &Table, rows: &[usize], cause: faultrank_isonoise::Error) -> Error {
    use faultrank_isonoise::Error::{Ragged, TrustedPasses};
    match cause {
        Ragged { row, .. } | TrustedPasses { row } => table.place(rows[row]).content(cause),
        _ => table.origin().whole().content(cause),
    }
}
