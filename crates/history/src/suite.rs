//! The tests that are about to run.

use std::collections::HashSet;
use std::sync::Arc;

use faultrank_core::Features;

use crate::sort::{sort_by, sorted_indices};
use crate::{Detail, Diff, Error};

/// The most feature columns of a user's own that a history can have.
pub const MAX_OWN_COLUMNS: usize = 1000;

/// Everything that is known about a build before it runs.
#[derive(Clone, Debug, Default)]
pub struct Suite {
    pub(crate) tests: Vec<Arc<str>>,
    /// One for each test, or none at all.
    pub(crate) details: Vec<Detail>,
    pub(crate) branch: Option<String>,
    pub(crate) changed: Vec<String>,
    pub(crate) columns: Option<Features<'static>>,
}

impl Suite {
    /// The live list of tests. A repeated name counts once, and tests that tie keep this order.
    ///
    /// Names may be spelled as the runner lists them rather than as its reports do: the pytest id
    /// `tests/test_a.py::test_x` finds the history of `tests.test_a::test_x`.
    pub fn new(tests: impl IntoIterator<Item = impl Into<Arc<str>>>) -> Self {
        let tests: Vec<Arc<str>> = tests.into_iter().map(Into::into).collect();
        let tests = first_rows(&tests).into_iter().map(|row| tests[row].clone()).collect();
        Self { tests, ..Self::default() }
    }

    /// The live list of tests, with a row of the user's own features for each.
    ///
    /// # Errors
    /// If the number of rows differs, or there are too many columns.
    pub fn with_columns(
        tests: impl IntoIterator<Item = impl Into<Arc<str>>>,
        columns: &Features<'_>,
    ) -> Result<Self, Error> {
        let tests: Vec<Arc<str>> = tests.into_iter().map(Into::into).collect();
        faultrank_core::Error::check_length("rows of features", tests.len(), columns.rows())?;
        check_column_count(columns.columns().len())?;
        Ok(Self { columns: Some(columns.select_rows(&first_rows(&tests))), ..Self::new(tests) })
    }

    /// Adds paths of the files that changed for this build.
    #[must_use]
    pub fn with_changed(mut self, files: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        add_paths(&mut self.changed, files);
        self
    }

    /// Names the branch, as [`Build::with_branch`](crate::Build::with_branch) does.
    #[must_use]
    pub fn with_branch(self, branch: Option<&str>) -> Self {
        Self { branch: branch.map(String::from), ..self }
    }

    /// Adds each test's similarity to the diff. `sources` is as for [`Diff::similarity`].
    #[must_use]
    pub fn with_diff(mut self, diff: &Diff, sources: &[crate::SourceFile]) -> Self {
        if let Some(similarities) = diff.similarity(&self.tests, sources) {
            self.details.resize_with(self.tests.len(), Detail::default);
            for (detail, similarity) in self.details.iter_mut().zip(similarities) {
                detail.similarity = Some(similarity);
            }
        }
        self
    }

    /// The same suite in order of name, so that ties do not depend on how it was listed.
    #[must_use]
    pub fn sorted(&self) -> Self {
        self.select(&sorted_indices(self.tests.len(), &|a, b| self.tests[a].cmp(&self.tests[b])))
    }

    /// The tests.
    pub fn tests(&self) -> &[Arc<str>] {
        &self.tests
    }

    /// The file that defines the test in a row, if a report has named it.
    pub fn file(&self, row: usize) -> Option<&str> {
        self.details.get(row)?.file.as_deref()
    }

    pub(crate) fn similarity(&self, row: usize) -> Option<f64> {
        self.details.get(row)?.similarity.map(f64::from)
    }

    /// These rows, which may repeat.
    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        Self {
            tests: rows.iter().map(|&row| self.tests[row].clone()).collect(),
            details: rows.iter().filter_map(|&row| self.details.get(row).cloned()).collect(),
            branch: self.branch.clone(),
            changed: self.changed.clone(),
            columns: self.columns.as_ref().map(|own| own.select_rows(rows)),
        }
    }
}

/// The row in which each name first appears.
fn first_rows(tests: &[Arc<str>]) -> Vec<usize> {
    let mut seen = HashSet::with_capacity(tests.len());
    (0..tests.len()).filter(|&row| seen.insert(&tests[row])).collect()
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
    sort_by(paths, Ord::cmp);
    paths.dedup();
}
