//! Which column of a history table is which.

use faultrank_core::Features;
use ndarray::Array2;
use rayon::prelude::*;

use super::options::TableOptions;
use crate::names::{history as names, is_among};
use crate::{Column, Error, Place, Table};

/// No test takes this many seconds, and every Unix time since 2001 is more.
const UNIX_TIMES: f64 = 1e9;

pub(super) struct Roles<'a> {
    pub(super) build: Column<'a>,
    pub(super) test: Column<'a>,
    pub(super) verdict: Column<'a>,
    pub(super) duration: Option<Column<'a>>,
    pub(super) branch: Option<Column<'a>>,
    pub(super) variant: Option<Column<'a>>,
    pub(super) test_file: Option<Column<'a>>,
    pub(super) changed_files: Option<Column<'a>>,
    pub(super) changed_words: Option<Column<'a>>,
    pub(super) similarity: Option<Column<'a>>,
    pub(super) features: Vec<Column<'a>>,
    /// The columns that have no role, though the options did not say to ignore them.
    pub(super) unused: Vec<String>,
}

/// The columns that are still without a role. Each role takes its own away: first those that the
/// user named, and then those with a usual name.
struct Free<'a> {
    table: &'a Table,
    columns: Vec<Column<'a>>,
}

impl<'a> Free<'a> {
    fn take_named(&mut self, name: Option<&String>) -> Result<Option<Column<'a>>, Error> {
        let Some(name) = name else { return Ok(None) };
        let column = self.table.column(name)?;
        self.take(column).map(Some).ok_or_else(|| {
            Place::file(self.table.path()).invalid(format!("`{name}` cannot have two roles"))
        })
    }

    /// The first free column that has one of these names.
    fn take_usual(&mut self, aliases: &[&str]) -> Result<Option<Column<'a>>, Error> {
        for alias in aliases {
            if let Some(column) = self.table.find(&[alias])?.and_then(|own| self.take(own)) {
                return Ok(Some(column));
            }
        }
        Ok(None)
    }

    /// The `named` column, or else one with a usual name. The error suggests `option`.
    fn take_needed(
        &mut self,
        named: Option<Column<'a>>,
        aliases: &[&str],
        option: &str,
    ) -> Result<Column<'a>, Error> {
        let found = if named.is_some() { named } else { self.take_usual(aliases)? };
        found.ok_or_else(|| {
            let names: Vec<&str> = self.table.columns().map(|own| own.name()).take(12).collect();
            let (usual, names) = (aliases[0], names.join("`, `"));
            let message =
                format!("there is no column `{usual}` among `{names}`; name one with {option}");
            Place::file(self.table.path()).invalid(message)
        })
    }

    fn take(&mut self, column: Column<'a>) -> Option<Column<'a>> {
        let place = self.columns.iter().position(|free| *free == column)?;
        Some(self.columns.remove(place))
    }

    /// `time` holds durations only if nothing else does, and it does not hold times of day.
    fn take_duration(&mut self, options: &TableOptions) -> Result<Option<Column<'a>>, Error> {
        if let Some(column) = self.take_usual(names::DURATION)? {
            return Ok(Some(column));
        }
        let Some(time) = self.table.find(names::TIME)? else { return Ok(None) };
        let is_timestamp = |row: usize| match time.optional_number(row) {
            Ok(number) => options.units_per_second.is_none() && number >= Some(UNIX_TIMES),
            Err(_) => time.text(row).contains(['-', '/']),
        };
        let mut filled = (0..self.table.rows()).filter(|&row| !time.is_missing(row));
        Ok(if filled.all(is_timestamp) { None } else { self.take(time) })
    }
}

impl<'a> Roles<'a> {
    pub(super) fn of(table: &'a Table, options: &TableOptions) -> Result<Self, Error> {
        let mut free = Free { table, columns: table.columns().collect() };
        let build = free.take_named(options.build.as_ref())?;
        let test = free.take_named(options.test.as_ref())?;
        let verdict = free.take_named(options.verdict.as_ref())?;
        let duration = free.take_named(options.duration.as_ref())?;
        for name in &options.ignore {
            free.take_named(Some(name))?;
        }
        let build = free.take_needed(build, names::BUILD, "--build-column")?;
        let test = free.take_needed(test, names::TEST, "--test-column")?;
        let verdict = free.take_needed(verdict, names::VERDICT, "--verdict-column")?;
        let duration = if duration.is_some() { duration } else { free.take_duration(options)? };

        let mut features = Vec::new();
        for name in options.features.iter().flatten() {
            features.extend(free.take_named(Some(name))?);
        }
        // TCP-CI's published tables are the one layout whose features are known by their names.
        let is_tcp_ci =
            |own: &Column<'_>| names::TCP_CI.iter().any(|&start| own.name().starts_with(start));
        if options.features.is_none()
            && free.columns.iter().any(|own| own.name().starts_with("REC_"))
        {
            (features, free.columns) = free.columns.into_iter().partition(is_tcp_ci);
        }
        Ok(Self {
            build,
            test,
            verdict,
            duration,
            features,
            branch: free.take_usual(names::BRANCH)?,
            variant: free.take_usual(names::VARIANT)?,
            test_file: free.take_usual(names::TEST_FILE)?,
            changed_files: free.take_usual(names::CHANGED_FILES)?,
            changed_words: free.take_usual(names::CHANGED_WORDS)?,
            similarity: free.take_usual(names::SIMILARITY)?,
            unused: free.columns.iter().map(|column| column.name().to_owned()).collect(),
        })
    }

    /// How many of the durations' unit make a second.
    pub(super) fn units_per_second(&self, options: &TableOptions) -> f64 {
        let in_ms = self.duration.is_some_and(|column| is_among(column.name(), &["duration_ms"]));
        options.units_per_second.unwrap_or(if in_ms { 1000.0 } else { 1.0 })
    }
}

/// These columns as features, unless there are none.
pub(super) fn read_features(
    table: &Table,
    columns: &[Column<'_>],
) -> Result<Option<Features<'static>>, Error> {
    if columns.is_empty() {
        return Ok(None);
    }
    // Collected before any error is picked, so that it is the same on any number of threads.
    let parsed: Vec<_> = columns.par_iter().map(|column| column.numbers()).collect();
    let parsed = parsed.into_iter().collect::<Result<Vec<_>, _>>()?;
    let values = Array2::from_shape_fn((table.rows(), columns.len()), |(row, at)| parsed[at][row]);
    let features = Features::named(values, columns.iter().map(|column| column.name()));
    features.map(Some).map_err(|cause| Place::file(table.path()).content(cause))
}
