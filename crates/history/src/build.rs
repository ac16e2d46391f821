//! What CI reports: runs of tests, gathered into builds.

use std::sync::Arc;

use faultrank_core::{Columns, Features};
use indexmap::IndexSet;
use ndarray::Array2;

use crate::average::mean;
use crate::sort::sorted_indices;
use crate::suite::{add_paths, check_column_count};
use crate::{Detail, Diff, Error, Run, Suite, Verdict};

/// One CI build: its runs and, optionally, its branch, its change and a user's own feature columns.
#[derive(Clone, Debug)]
pub struct Build {
    id: String,
    runs: Vec<Run>,
    /// One for each run, or none at all.
    details: Vec<Detail>,
    branch: Option<String>,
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
        Self::checked(id.into(), Vec::from_iter(runs))
    }

    fn checked(id: String, runs: Vec<Run>) -> Result<Self, Error> {
        if id.trim().is_empty() {
            return Err(Error::Blank { what: "build's id" });
        }
        for run in &runs {
            if run.test.trim_start().is_empty() {
                return Err(Error::Blank { what: "test's name" });
            }
            if let Some(value) = run.duration.filter(|d| !(0.0..=Run::MAX_DURATION).contains(d)) {
                return Err(Error::Duration { build: id, test: run.test.to_string(), value });
            }
        }
        Ok(Self {
            id,
            runs,
            details: Vec::new(),
            branch: None,
            changed: Vec::new(),
            columns: None,
            trusted: false,
        })
    }

    /// Adds paths of the files that changed for this build.
    #[must_use]
    pub fn with_changed(mut self, files: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        add_paths(&mut self.changed, files);
        self
    }

    /// Names the branch. Failures on any but the trunk (`main`, `master`, `trunk` or none) count as
    /// that branch's own.
    #[must_use]
    pub fn with_branch(self, branch: Option<&str>) -> Self {
        Self { branch: branch.map(String::from), ..self }
    }

    /// Adds a detail for each run.
    ///
    /// # Errors
    /// If their number differs.
    pub fn with_details(self, mut details: Vec<Detail>) -> Result<Self, Error> {
        faultrank_core::Error::check_length("details of runs", self.runs.len(), details.len())?;
        if details.iter().all(|detail| *detail == Detail::default()) {
            details = Vec::new();
        }
        Ok(Self { details, ..self })
    }

    /// Adds each test's similarity to the diff, judged by its name.
    #[must_use]
    pub fn with_diff(mut self, diff: &Diff) -> Self {
        let tests: Vec<Arc<str>> = self.runs.iter().map(|run| run.test.clone()).collect();
        if let Some(similarities) = diff.similarity(&tests, &[]) {
            self.details.resize_with(tests.len(), Detail::default);
            for (detail, similarity) in self.details.iter_mut().zip(similarities) {
                detail.similarity = Some(similarity);
            }
        }
        self
    }

    /// Adds a user's own features, a row for each run. They must be known before the test runs,
    /// and are [withheld](crate::Memory::withheld) while they look as if they were not.
    ///
    /// # Errors
    /// If the number of rows differs, or there are more than
    /// [`MAX_OWN_COLUMNS`](crate::MAX_OWN_COLUMNS) columns.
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

    /// What else is known of the run in a row.
    pub fn detail(&self, row: usize) -> &Detail {
        static NONE: Detail = Detail { file: None, variant: None, similarity: None };
        self.details.get(row).unwrap_or(&NONE)
    }

    /// The branch, if it was named.
    pub fn branch(&self) -> Option<&str> {
        self.branch.as_deref()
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

    /// Whether any run belongs to this leg of a matrix.
    pub fn has_variant(&self, variant: &str) -> bool {
        self.details.iter().any(|detail| detail.variant.as_deref() == Some(variant))
    }

    /// The same build with only the runs in these rows.
    ///
    /// # Panics
    /// If there is no such row.
    #[must_use]
    pub fn select(&self, rows: &[usize]) -> Self {
        Self {
            id: self.id.clone(),
            runs: rows.iter().map(|&row| self.runs[row].clone()).collect(),
            details: self.details_of(rows),
            branch: self.branch.clone(),
            changed: self.changed.clone(),
            columns: self.columns().map(|own| own.select_rows(rows)),
            trusted: self.trusted,
        }
    }

    /// The same build with other results, one for each run.
    ///
    /// # Errors
    /// If their number differs, or as [`new`](Self::new).
    pub fn with_runs(self, runs: Vec<Run>) -> Result<Self, Error> {
        faultrank_core::Error::check_length("runs", self.runs.len(), runs.len())?;
        Ok(Self { runs: Self::new(&self.id, runs)?.runs, ..self })
    }

    fn details_of(&self, rows: &[usize]) -> Vec<Detail> {
        rows.iter().filter_map(|&row| self.details.get(row).cloned()).collect()
    }

    /// Adds another shard of this build. Columns are joined by name, and are missing in the rows
    /// of a shard that lacks them.
    ///
    /// # Errors
    /// If that makes more than [`MAX_OWN_COLUMNS`](crate::MAX_OWN_COLUMNS) columns.
    pub fn append(&mut self, shard: Self) -> Result<(), Error> {
        if self.columns.is_some() || shard.columns.is_some() {
            let columns = self.joined_columns(&shard)?;
            let is_trusted = |build: &Self| build.trusted || build.columns.is_none();
            self.trusted = is_trusted(self) && is_trusted(&shard);
            self.columns = Some(columns);
        }
        if !self.details.is_empty() || !shard.details.is_empty() {
            self.details.resize_with(self.runs.len(), Detail::default);
            self.details.extend(shard.details);
            self.details.resize_with(self.runs.len() + shard.runs.len(), Detail::default);
        }
        if self.runs.is_empty() {
            self.runs = shard.runs;
        } else {
            self.runs.extend(shard.runs);
        }
        self.branch = self.branch.take().or(shard.branch);
        if !shard.changed.is_empty() {
            add_paths(&mut self.changed, shard.changed);
        }
        Ok(())
    }

    fn joined_columns(&self, shard: &Self) -> Result<Features<'static>, Error> {
        let parts = [(0, self.columns()), (self.runs.len(), shard.columns())];
        let parts: Vec<_> = parts.iter().filter_map(|&(start, own)| Some((start, own?))).collect();
        let names: IndexSet<_> = parts.iter().flat_map(|(_, own)| own.columns().names()).collect();
        check_column_count(names.len())?;
        let shape = (self.runs.len() + shard.runs.len(), names.len());
        let mut values = Array2::from_elem(shape, f64::NAN);
        for (start, own) in parts {
            for (from, name) in own.columns().names().enumerate() {
                let to = names.get_index_of(&name).expect("every name was collected");
                for (row, value) in own.column(from).into_iter().enumerate() {
                    values[(start + row, to)] = value;
                }
            }
        }
        Ok(Features::new(values, Columns::named(names)?)?)
    }

    /// Splits the build into what was known before it ran, and how it ended.
    ///
    /// Both have each test once, sorted by name, because the order of a report's rows can betray
    /// its results. A repeated test has the columns of its first run.
    pub(crate) fn split(&self) -> (Suite, Vec<Run>) {
        let rows = sorted_indices(self.runs.len(), &|a, b| {
            let by_variant = || self.detail(a).variant.cmp(&self.detail(b).variant);
            self.runs[a].test.cmp(&self.runs[b].test).then_with(by_variant)
        });
        let mut results = Vec::with_capacity(rows.len());
        let mut first_rows = Vec::with_capacity(rows.len());
        for repeats in rows.chunk_by(|&a, &b| self.runs[a].test == self.runs[b].test) {
            results.push(self.merge(repeats));
            first_rows.push(repeats[0]);
        }
        let suite = Suite {
            tests: results.iter().map(|run| run.test.clone()).collect(),
            details: self.details_of(&first_rows),
            branch: self.branch.clone(),
            changed: self.changed.clone(),
            columns: self.columns().map(|own| own.select_rows(&first_rows)),
        };
        (suite, results)
    }

    /// One test's runs as one, with the greatest verdict. Durations add up within a variant, and
    /// are averaged over variants, which run side by side.
    fn merge(&self, rows: &[usize]) -> Run {
        let variants = rows.chunk_by(|&a, &b| self.detail(a).variant == self.detail(b).variant);
        let verdicts = rows.iter().map(|&row| self.runs[row].verdict);
        Run {
            test: self.runs[rows[0]].test.clone(),
            verdict: verdicts.max().unwrap_or(Verdict::Skipped),
            duration: mean(variants.filter_map(|rows| self.total_duration(rows))),
        }
    }

    fn total_duration(&self, rows: &[usize]) -> Option<f64> {
        let runs = rows.iter().map(|&row| &self.runs[row]);
        let ran = runs.filter(|run| run.verdict != Verdict::Skipped);
        ran.filter_map(|run| run.duration).reduce(|a, b| a + b)
    }
}
