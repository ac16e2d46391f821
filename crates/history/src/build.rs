//! What CI reports: runs of tests, gathered into builds.

use std::sync::Arc;

use faultrank_core::{Columns, Features};
use indexmap::IndexSet;
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::{Error, Suite};

/// The most feature columns of a user's own that a history can have.
pub const MAX_OWN_COLUMNS: usize = 1000;

/// How a run ended. Of several runs of one test in one build, the greatest verdict stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// It did not run, which is neither a pass nor a duration.
    Skipped,
    /// It passed.
    Passed,
    /// It passed on a retry. That counts as a pass, and raises the test's flakiness.
    Flaky,
    /// It failed, or ended in an error.
    Failed,
}

impl Verdict {
    /// The word for it in a history table.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Skipped => "skip",
            Self::Passed => "pass",
            Self::Flaky => "flaky",
            Self::Failed => "fail",
        }
    }
}

/// One execution of one test.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    /// The name that identifies the test from build to build.
    pub test: Arc<str>,
    /// How it ended.
    pub verdict: Verdict,
    /// How long it took, if known. Any one unit will do, but a time budget assumes seconds.
    pub duration: Option<f64>,
}

impl Run {
    /// The longest valid duration, which keeps every sum of durations finite.
    pub const MAX_DURATION: f64 = 1e15;

    /// A run. `duration` is a number or `None`.
    pub fn new(
        test: impl Into<Arc<str>>,
        verdict: Verdict,
        duration: impl Into<Option<f64>>,
    ) -> Self {
        Self { test: test.into(), verdict, duration: duration.into() }
    }
}

/// How many runs ended in each way: `tests` = `passed` + `failed` + `skipped`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// All runs.
    pub tests: usize,
    /// Passes, flaky ones included.
    pub passed: usize,
    /// Failures and errors.
    pub failed: usize,
    /// Skipped and disabled tests.
    pub skipped: usize,
    /// Passes that needed a retry.
    pub flaky: usize,
}

impl Counts {
    /// Counts runs by verdict.
    pub fn of<'a>(runs: impl IntoIterator<Item = &'a Run>) -> Self {
        let mut counts = Self::default();
        for run in runs {
            counts.tests += 1;
            counts.flaky += usize::from(run.verdict == Verdict::Flaky);
            match run.verdict {
                Verdict::Passed | Verdict::Flaky => counts.passed += 1,
                Verdict::Failed => counts.failed += 1,
                Verdict::Skipped => counts.skipped += 1,
            }
        }
        counts
    }
}

/// One CI build: its runs and, optionally, its changed files and a user's own feature columns.
#[derive(Clone, Debug)]
pub struct Build {
    id: String,
    runs: Vec<Run>,
    changed: Vec<String>,
    columns: Option<Features<'static>>,
    trusted: bool,
}

impl Build {
    /// A build with these runs. A test may run more than once.
    ///
    /// # Errors
    /// If the id or a test's name is blank, or a duration is not from 0 to [`Run::MAX_DURATION`].
    pub fn new(id: impl Into<String>, runs: impl IntoIterator<Item = Run>) -> Result<Self, Error> {
        let (id, runs) = (id.into(), Vec::from_iter(runs));
        if id.trim().is_empty() {
            return Err(Error::Blank { what: "build's id" });
        }
        for run in &runs {
            if run.test.trim().is_empty() {
                return Err(Error::Blank { what: "test's name" });
            }
            if let Some(value) = run.duration.filter(|d| !(0.0..=Run::MAX_DURATION).contains(d)) {
                return Err(Error::Duration { build: id, test: run.test.to_string(), value });
            }
        }
        Ok(Self { id, runs, changed: Vec::new(), columns: None, trusted: false })
    }

    /// Adds paths of the files that changed for this build.
    #[must_use]
    pub fn with_changed(mut self, files: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        add_paths(&mut self.changed, files);
        self
    }

    /// Adds a user's own features, a row for each run. They must be known before the test runs,
    /// and are [withheld](crate::Memory::withheld) while they look as if they were not.
    ///
    /// # Errors
    /// If the number of rows differs, or there are more than [`MAX_OWN_COLUMNS`] columns.
    pub fn with_columns(self, columns: Features<'static>) -> Result<Self, Error> {
        faultrank_core::Error::check_length("rows of features", self.runs.len(), columns.rows())?;
        check_column_count(columns.columns().len())?;
        Ok(Self { columns: Some(columns), ..self })
    }

    /// Vouches that the columns are known before the tests run, so that none is withheld.
    #[must_use]
    pub fn with_trusted_columns(self, trusted: bool) -> Self {
        Self { trusted, ..self }
    }

    /// The id.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The runs, as they were given.
    pub fn runs(&self) -> &[Run] {
        &self.runs
    }

    /// The changed files, sorted, with `/` between folders.
    pub fn changed(&self) -> &[String] {
        &self.changed
    }

    /// The user's own features, a row for each run.
    pub fn columns(&self) -> Option<&Features<'static>> {
        self.columns.as_ref()
    }

    /// Whether the user vouches for the columns.
    pub fn has_trusted_columns(&self) -> bool {
        self.trusted
    }

    /// Whether any run failed.
    pub fn has_failure(&self) -> bool {
        self.runs.iter().any(|run| run.verdict == Verdict::Failed)
    }

    /// Adds another shard of this build. Columns are joined by name, and are missing in the rows
    /// of a shard that lacks them.
    ///
    /// # Errors
    /// If that makes more than [`MAX_OWN_COLUMNS`] columns.
    pub fn append(&mut self, shard: Self) -> Result<(), Error> {
        let parts = [(0, &*self), (self.runs.len(), &shard)];
        let with_columns =
            || parts.iter().filter_map(|&(start, build)| Some((start, build, build.columns()?)));
        let names: IndexSet<_> =
            with_columns().flat_map(|(.., own)| own.columns().names()).collect();
        if !names.is_empty() {
            check_column_count(names.len())?;
            let shape = (self.runs.len() + shard.runs.len(), names.len());
            let mut values = Array2::from_elem(shape, f64::NAN);
            for (start, _, own) in with_columns() {
                for (from, name) in own.columns().names().enumerate() {
                    let to = names.get_index_of(&name).expect("every name was collected");
                    for (row, value) in own.column(from).into_iter().enumerate() {
                        values[(start + row, to)] = value;
                    }
                }
            }
            let trusted = with_columns().all(|(_, build, _)| build.trusted);
            let columns = Features::new(values, Columns::named(names)?)?;
            (self.columns, self.trusted) = (Some(columns), trusted);
        }
        self.runs.extend(shard.runs);
        if !shard.changed.is_empty() {
            add_paths(&mut self.changed, shard.changed);
        }
        Ok(())
    }

    /// Splits the build into what was known before it ran, and how it ended.
    ///
    /// Both have each test once, sorted by name, because the order of a report's rows can betray
    /// its results. A repeated test has its greatest verdict, its summed durations, and the columns
    /// of its first run.
    pub(crate) fn split(&self) -> (Suite, Vec<Run>) {
        let mut rows: Vec<usize> = (0..self.runs.len()).collect();
        rows.sort_by_key(|&row| &self.runs[row].test);
        let repeats = || rows.chunk_by(|&a, &b| self.runs[a].test == self.runs[b].test);
        let results: Vec<Run> = repeats().map(|rows| self.merge(rows)).collect();
        let first_rows: Vec<usize> = repeats().map(|rows| rows[0]).collect();
        let suite = Suite {
            tests: results.iter().map(|run| run.test.clone()).collect(),
            changed: self.changed.clone(),
            columns: self.columns().map(|own| own.select_rows(&first_rows)),
        };
        (suite, results)
    }

    fn merge(&self, rows: &[usize]) -> Run {
        let ran = rows.iter().map(|&row| &self.runs[row]);
        let ran = ran.filter(|run| run.verdict != Verdict::Skipped);
        Run {
            test: self.runs[rows[0]].test.clone(),
            verdict: ran.clone().map(|run| run.verdict).max().unwrap_or(Verdict::Skipped),
            duration: ran.filter_map(|run| run.duration).reduce(|a, b| a + b),
        }
    }
}

pub(crate) fn check_column_count(found: usize) -> Result<(), Error> {
    match found {
        ..=MAX_OWN_COLUMNS => Ok(()),
        _ => Err(Error::TooManyColumns { found, limit: MAX_OWN_COLUMNS }),
    }
}

/// Adds paths to a sorted set of them, spelled the same whichever system they came from.
pub(crate) fn add_paths(paths: &mut Vec<String>, new: impl IntoIterator<Item = impl AsRef<str>>) {
    let tidy = |path: &str| path.replace('\\', "/").trim_start_matches("./").to_owned();
    paths.extend(new.into_iter().map(|path| tidy(path.as_ref())).filter(|path| !path.is_empty()));
    paths.sort();
    paths.dedup();
}
