//! The cells of a history table.

use std::borrow::Cow;
use std::collections::HashSet;

use faultrank_history::{Diff, Run, Verdict};

use super::options::ZeroMeans;
use crate::names::history::{COUNTS_FAILURES, COUNTS_PASSES};
use crate::names::is_among;
use crate::{Column, Error};

const WORDS: &[(&str, Verdict)] = &[
    ("pass", Verdict::Passed),
    ("fail", Verdict::Failed),
    ("skip", Verdict::Skipped),
    ("flaky", Verdict::Flaky),
    ("passed", Verdict::Passed),
    ("failed", Verdict::Failed),
    ("skipped", Verdict::Skipped),
    ("error", Verdict::Failed),
    ("ok", Verdict::Passed),
    ("success", Verdict::Passed),
    ("failure", Verdict::Failed),
    ("errored", Verdict::Failed),
    ("timeout", Verdict::Failed),
    ("ignored", Verdict::Skipped),
    ("disabled", Verdict::Skipped),
];

/// Each row's build. If all are whole numbers, they lose what a spreadsheet adds: `1,002` or `7.0`.
pub(super) fn build_ids(column: Column<'_>, rows: usize) -> Result<Vec<Cow<'_, str>>, Error> {
    let are_whole = (0..rows).all(|row| column.integer(row).is_ok());
    let id = |row| match filled(column, row, "a build's id")? {
        text if are_whole && text.contains(|c: char| !c.is_alphanumeric()) => {
            Ok(column.integer(row)?.to_string().into())
        }
        text => Ok(text.into()),
    };
    (0..rows).map(id).collect()
}

pub(super) fn filled<'a>(column: Column<'a>, row: usize, what: &str) -> Result<&'a str, Error> {
    Some(column.text(row))
        .filter(|text| !text.is_empty())
        .ok_or_else(|| column.unexpected(row, what))
}

/// What 0 means in a column of verdicts, if its name says.
pub(super) fn zero_means(column: Column<'_>) -> Option<ZeroMeans> {
    if is_among(column.name(), COUNTS_PASSES) {
        Some(ZeroMeans::Fail)
    } else {
        is_among(column.name(), COUNTS_FAILURES).then_some(ZeroMeans::Pass)
    }
}

/// A word; or a number or a truth value, if `zero` says which way they go.
pub(super) fn read_verdict(
    column: Column<'_>,
    row: usize,
    zero: Option<ZeroMeans>,
) -> Result<Verdict, Error> {
    let text = column.text(row);
    if let Some(&(_, verdict)) = WORDS.iter().find(|(word, _)| word.eq_ignore_ascii_case(text)) {
        return Ok(verdict);
    }
    // The field's published tables have 0 for a pass under this name. None has `true` there.
    let is_published =
        is_among(column.name(), &["verdict"]) && !text.starts_with(char::is_alphabetic);
    let zero = zero.or(is_published.then_some(ZeroMeans::Pass));
    match (column.optional_number(row), zero) {
        (Ok(Some(number)), Some(zero)) if number >= 0.0 => {
            let passed = (number == 0.0) == (zero == ZeroMeans::Pass);
            Ok(if passed { Verdict::Passed } else { Verdict::Failed })
        }
        (Ok(Some(_)), None) => Err(column.unexpected(
            row,
            "pass, fail, skip or flaky, since the column's name does not say which way such values \
             go; give --zero-means pass or --zero-means fail",
        )),
        _ => Err(column.unexpected(row, "pass, fail, skip or flaky")),
    }
}

pub(super) fn read_duration(column: Column<'_>, row: usize) -> Result<Option<f64>, Error> {
    match column.optional_number(row)? {
        Some(time) if !(0.0..=Run::MAX_DURATION).contains(&time) => {
            Err(column
                .unexpected(row, "a duration from 0 to 1e15, or an empty cell if it is unknown"))
        }
        time => Ok(time),
    }
}

/// The changed files on any of a build's rows: a JSON array, or paths between `|`, `;` or line ends.
pub(super) fn read_paths(column: Column<'_>, rows: &[usize]) -> Result<Vec<String>, Error> {
    let mut paths = Vec::new();
    let mut seen = HashSet::new();
    for &row in rows {
        let text = column.text(row);
        // A table may repeat a build's paths on each of its rows.
        if column.is_missing(row) || !seen.insert(text) {
            continue;
        }
        if text.starts_with("[\"") || text == "[]" {
            let listed = serde_json::from_str::<Vec<String>>(text);
            paths.extend(listed.map_err(|_| column.unexpected(row, "a JSON array of paths"))?);
        } else {
            paths.extend(text.split(['|', ';', '\n']).map(|path| path.trim().to_owned()));
        }
    }
    Ok(paths)
}

/// The words of a build's diff, which may be on any of its rows.
pub(super) fn read_words(column: Column<'_>, rows: &[usize]) -> Diff {
    let mut diff = Diff::default();
    let mut last = "";
    for &row in rows.iter().filter(|&&row| !column.is_missing(row)) {
        if column.text(row) != last {
            last = column.text(row);
            // A diff itself splits words only at ASCII, and so not at a no-break space.
            last.split_whitespace().for_each(|word| diff.add(word));
        }
    }
    diff
}

pub(super) fn read_similarity(column: Column<'_>, row: usize) -> Result<Option<f32>, Error> {
    match column.optional_number(row)? {
        Some(share) if !(0.0..=1.0).contains(&share) => {
            Err(column.unexpected(row, "a number from 0 to 1"))
        }
        // Rounded as a store keeps it, so that a table and its import give one order.
        share => Ok(share.map(|share| (100.0 * share).round() as f32 / 100.0)),
    }
}
