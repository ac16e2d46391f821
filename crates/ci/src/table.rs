//! Reads history tables: the tidy form, and those of TCP-CI, RETECS and their relatives.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use faultrank_core::{Features, Groups};
use faultrank_history::{Build, History, Run, Verdict};
use ndarray::Array2;
use rayon::prelude::*;

use faultrank_tables::names::are_alike;
use faultrank_tables::{Column, Error, Place, Table};

// The usual names of each column, the likeliest first.
const BUILD: &[&str] = &["build", "build_id", "build_number", "cycle"];
pub(crate) const TEST: &[&str] = &["test", "test_name", "test_id", "test_case", "name"];
const VERDICT: &[&str] = &["verdict", "status", "result", "outcome", "failed", "passed"];
const DURATION: &[&str] = &["duration", "duration_s", "duration_ms", "seconds", "time", "elapsed"];
pub(crate) const CHANGED: &str = "changed_files";

/// Columns that are filled in by running the test, or that only number the rows.
const AFTERWARDS: &[&str] = &[
    "num_errors",
    "num_ran",
    "last_results",
    "last_run",
    "calc_prio",
    "id",
    "errors",
    "failures",
    "error_count",
    "failure_count",
    "exit_code",
    "retries",
    "reruns",
    "attempts",
    "flaky",
    "skipped",
];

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

/// Which columns of a history table mean what. By default they are found by their usual names.
#[derive(Clone, Debug, Default)]
pub struct TableOptions {
    /// The build's id. Usually `build`, `BuildId` or `Cycle`.
    pub build: Option<String>,
    /// The test's name. Usually `test` or `Name`.
    pub test: Option<String>,
    /// How it ended: a word, or a number of which 0 passes and any above 0 fails. In a column called
    /// `passed` or `success`, the numbers mean the opposite.
    pub verdict: Option<String>,
    /// How long it took. A table need not have it.
    pub duration: Option<String>,
    /// How many of the durations' unit make a second; 1 if `None`, or 1000 for `duration_ms`.
    pub units_per_second: Option<f64>,
    /// The feature columns. Naming them vouches that they are known before a test runs. If `None`,
    /// they are the other columns of numbers, and are screened for leaks.
    pub features: Option<Vec<String>>,
    /// Columns that are not features.
    pub ignore: Vec<String>,
}

/// A history table's builds, and what was left out of them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported {
    /// The builds.
    pub history: History,
    /// The columns that were not taken as features, though the options did not exclude them.
    pub unused: Vec<(String, Unused)>,
    /// Whether the table has a column of durations.
    pub has_durations: bool,
}

/// Why a column is not a feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unused {
    /// Its name, such as `NumErrors`, says that it describes the run itself.
    DescribesTheRun,
    /// It holds text.
    Text,
}

impl fmt::Display for Unused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::DescribesTheRun => "describes the run itself",
            Self::Text => "holds text",
        })
    }
}

/// Reads a table with a row for each run: `build,test,verdict,duration`, and any feature columns.
///
/// Builds are in order of first appearance, unless their ids are all numbers. A column
/// `changed_files` may hold paths, as a JSON array or separated by `|` or `;`.
///
/// # Errors
/// As [`faultrank_io::read_table`], or if a column is missing or a cell is not what its column needs.
pub fn read_history(path: impl AsRef<Path>, options: &TableOptions) -> Result<Imported, Error> {
    let table = faultrank_io::read_table(path)?;
    let find = |given: &Option<String>, usual| match given {
        Some(name) => table.column(name).map(Some),
        None => table.find(usual),
    };
    let need = |given, usual| find(given, usual)?.map_or_else(|| table.column(usual[0]), Ok);
    let (build, test) = (need(&options.build, BUILD)?, need(&options.test, TEST)?);
    let (verdict, duration) =
        (need(&options.verdict, VERDICT)?, find(&options.duration, DURATION)?);
    let changed = table.find(&[CHANGED])?;

    let mut taken: Vec<Column<'_>> = [build, test, verdict].into_iter().chain(duration).collect();
    taken.extend(changed);
    let (features, unused) = feature_columns(&table, taken, options)?;

    let in_ms = duration.is_some_and(|column| are_alike(column.name(), "duration_ms"));
    let units_per_second = options.units_per_second.unwrap_or(if in_ms { 1000.0 } else { 1.0 });
    let run = |names: &mut HashSet<Arc<str>>, row| {
        let name = filled(test, row, "a test's name")?;
        let name = names.get(name).cloned().unwrap_or_else(|| {
            let name = Arc::<str>::from(name);
            names.insert(name.clone());
            name
        });
        let duration = duration.map(|column| read_duration(column, row)).transpose()?.flatten();
        Ok(Run::new(
            name,
            read_verdict(verdict, row)?,
            duration.map(|time| time / units_per_second),
        ))
    };
    let content = |cause| Place::file(table.path()).content(cause);
    let ids = build_ids(build, table.rows())?;
    let read_build = |names: &mut HashSet<_>, rows: &Vec<usize>| {
        let runs = rows.iter().map(|&row| run(names, row)).collect::<Result<Vec<_>, Error>>()?;
        let mut own = Build::new(&*ids[rows[0]], runs).map_err(content)?;
        if let Some(changed) = changed {
            own = own.with_changed(read_paths(changed, rows)?);
        }
        if let Some(features) = &features {
            own = own.with_columns(features.select_rows(rows)).map_err(content)?;
        }
        Ok(own.with_trusted_columns(options.features.is_some()))
    };
    let members = Groups::from_ids(&ids).members();
    let builds: Vec<_> = members.par_iter().map_init(HashSet::new, read_build).collect();
    let builds = builds.into_iter().collect::<Result<Vec<_>, Error>>()?;
    let history = History::new(builds).map_err(content)?;
    Ok(Imported { history, unused, has_durations: duration.is_some() })
}

/// Each row's build. If all are whole numbers, they lose what a spreadsheet adds: `1,002` or `7.0`.
fn build_ids(column: Column<'_>, rows: usize) -> Result<Vec<Cow<'_, str>>, Error> {
    let are_whole = (0..rows).all(|row| column.integer(row).is_ok());
    let id = |row| match filled(column, row, "a build's id")? {
        text if are_whole && text.contains(|c: char| !c.is_alphanumeric()) => {
            Ok(column.integer(row)?.to_string().into())
        }
        text => Ok(text.into()),
    };
    (0..rows).map(id).collect()
}

type FeatureColumns = (Option<Features<'static>>, Vec<(String, Unused)>);

/// The features among the columns that are not `taken`, and the columns that are none.
pub(crate) fn feature_columns<'a>(
    table: &'a Table,
    mut taken: Vec<Column<'a>>,
    options: &TableOptions,
) -> Result<FeatureColumns, Error> {
    let (mut chosen, mut unused) = (Vec::new(), Vec::new());
    for name in options.features.iter().flatten() {
        let column = table.column(name)?;
        if taken.contains(&column) {
            let message = format!("`{name}` has another role, so it cannot be a feature");
            return Err(Place::file(table.path()).invalid(message));
        }
        chosen.push(column);
    }
    for name in &options.ignore {
        taken.push(table.column(name)?);
    }
    let others =
        table.columns().filter(|column| options.features.is_none() && !taken.contains(column));
    for column in others {
        let mut reserved = [AFTERWARDS, BUILD, TEST, VERDICT, DURATION].into_iter().flatten();
        if reserved.any(|name| are_alike(name, column.name())) {
            unused.push((column.name().to_owned(), Unused::DescribesTheRun));
        } else if is_text(column, table.rows()) {
            unused.push((column.name().to_owned(), Unused::Text));
        } else {
            chosen.push(column);
        }
    }
    if chosen.is_empty() {
        return Ok((None, unused));
    }
    // Collected before any error is picked, so that it is the same on any number of threads.
    let parsed: Vec<_> = chosen.par_iter().map(|column| column.numbers()).collect();
    let parsed = parsed.into_iter().collect::<Result<Vec<_>, _>>()?;
    let values = Array2::from_shape_fn((table.rows(), chosen.len()), |(row, at)| parsed[at][row]);
    let features = Features::named(values, chosen.iter().map(|column| column.name()));
    Ok((Some(features.map_err(|cause| Place::file(table.path()).content(cause))?), unused))
}

/// Whether most of the first filled cells are text. A few bad cells among numbers are an error.
fn is_text(column: Column<'_>, rows: usize) -> bool {
    let filled = (0..rows).filter(|&row| !column.is_missing(row)).take(100);
    let is_number = |&row: &usize| {
        faultrank_tables::number::is_number(column.text(row)) || column.optional_number(row).is_ok()
    };
    2 * filled.clone().filter(is_number).count() < filled.count()
}

pub(crate) fn filled<'a>(column: Column<'a>, row: usize, what: &str) -> Result<&'a str, Error> {
    Some(column.text(row))
        .filter(|text| !text.is_empty())
        .ok_or_else(|| column.unexpected(row, what))
}

fn read_verdict(column: Column<'_>, row: usize) -> Result<Verdict, Error> {
    let text = column.text(row);
    if let Some(&(_, verdict)) = WORDS.iter().find(|(word, _)| word.eq_ignore_ascii_case(text)) {
        return Ok(verdict);
    }
    let is_called = |names: &[&str]| names.iter().any(|name| are_alike(name, column.name()));
    let counts_passes = is_called(&["passed", "pass", "success", "ok"]);
    // `true` could mean either, unless the column's name says which.
    let is_clear =
        !text.starts_with(char::is_alphabetic) || counts_passes || is_called(&["failed", "fail"]);
    match column.optional_number(row) {
        Ok(Some(number)) if is_clear && number >= 0.0 => {
            Ok(if (number > 0.0) == counts_passes { Verdict::Passed } else { Verdict::Failed })
        }
        _ => Err(column
            .unexpected(row, "pass, fail, skip or flaky, or 0 for a pass and 1 for a failure")),
    }
}

fn read_duration(column: Column<'_>, row: usize) -> Result<Option<f64>, Error> {
    match column.optional_number(row)? {
        Some(time) if !(0.0..=Run::MAX_DURATION).contains(&time) => {
            Err(column
                .unexpected(row, "a duration from 0 to 1e15, or an empty cell if it is unknown"))
        }
        time => Ok(time),
    }
}

fn read_paths(column: Column<'_>, rows: &[usize]) -> Result<Vec<String>, Error> {
    let (mut paths, mut seen) = (Vec::new(), HashSet::new());
    for &row in rows.iter().filter(|&&row| !column.is_missing(row) && seen.insert(column.text(row)))
    {
        let text = column.text(row);
        if text.starts_with("[\"") || text == "[]" {
            let listed = serde_json::from_str::<Vec<String>>(text);
            paths.extend(listed.map_err(|_| column.unexpected(row, "a JSON array of paths"))?);
        } else {
            paths.extend(text.split(['|', ';', '\n']).map(|path| path.trim().to_owned()));
        }
    }
    Ok(paths)
}
