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
    let (text, rounded) = (column.text(row), column.number(row)?);
    // The reader has settled what the marks mean. The digits that it rounded off are in the text.
    let digits = || text.chars().filter(|c| c.is_ascii_digit()).collect::<String>();
    let ungrouped = || format!("{}{}", if rounded < 0.0 { "-" } else { "" }, digits()).parse().ok();
    let agrees = |exact: &Number| exact.to_f64() == rounded;
    match text.parse::<Number>() {
        Err(cause @ faultrank_isonoise::Error::TooLarge { .. }) => Err(cause),
        as_written => (as_written.ok().filter(agrees))
            .or_else(|| ungrouped().filter(agrees))
            .or_else(|| column.integer(row).ok().map(Number::from))
            .map_or_else(|| rounded.try_into(), Ok),
    }
    .map_err(|cause| column.place(row).content(cause))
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
