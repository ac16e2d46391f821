//! The tests that are about to run, and how their names match recorded ones.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use faultrank_core::Features;

use crate::Error;
use crate::build::{add_paths, check_column_count};

/// Everything that is known about a build before it runs.
#[derive(Clone, Debug)]
pub struct Suite {
    pub(crate) tests: Vec<Arc<str>>,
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
        Self { tests, changed: Vec::new(), columns: None }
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

    /// The tests.
    pub fn tests(&self) -> &[Arc<str>] {
        &self.tests
    }

    /// One of the user's own columns, if the suite has it.
    pub(crate) fn column(&self, name: &str) -> Option<Vec<f64>> {
        let own = self.columns.as_ref()?;
        Some(own.column(own.columns().index(name).ok()?))
    }
}

fn first_rows(tests: &[Arc<str>]) -> Vec<usize> {
    let mut seen = HashSet::with_capacity(tests.len());
    (0..tests.len()).filter(|&row| seen.insert(&tests[row])).collect()
}

/// Finds names whose separators differ from those of the known ones, or that lack their class.
pub(crate) struct Spellings {
    /// A spelling's owner, or `None` if several names share it.
    owners: HashMap<String, Option<usize>>,
}

impl Spellings {
    /// The place of `name` among `known`, spelled the same or else alike.
    pub(crate) fn row(known: &[Arc<str>], name: &str) -> Option<usize> {
        let exact = known.iter().position(|own| **own == *name);
        exact.or_else(|| Self::new(known.iter().enumerate()).find(name))
    }

    /// Each name's place among `known`: spelled the same or else, among those left over, alike.
    pub(crate) fn rows<'a>(
        known: impl IntoIterator<Item = &'a Arc<str>>,
        names: &[Arc<str>],
    ) -> Vec<Option<usize>> {
        let mut left: HashMap<&Arc<str>, usize> = known.into_iter().zip(0..).collect();
        let mut rows: Vec<Option<usize>> = names.iter().map(|name| left.remove(name)).collect();
        if rows.contains(&None) {
            let spellings = Self::new(left.into_iter().map(|(name, row)| (row, name)));
            for (row, name) in rows.iter_mut().zip(names) {
                *row = row.or_else(|| spellings.find(name));
            }
        }
        rows
    }

    fn new<'a>(known: impl Iterator<Item = (usize, &'a Arc<str>)>) -> Self {
        let mut owners = HashMap::new();
        for (index, name) in known {
            let bare = name.split_once("::").map(|(_, bare)| bare);
            for spelling in [Some(&**name), bare].into_iter().flatten().map(plain) {
                owners.entry(spelling).and_modify(|owner| *owner = None).or_insert(Some(index));
            }
        }
        Self { owners }
    }

    fn find(&self, name: &str) -> Option<usize> {
        *self.owners.get(&plain(name))?
    }
}

/// A name with a dot for each separator. Its parameters, from `[` on, are left alone.
fn plain(name: &str) -> String {
    let (path, parameters) = name.split_at(name.find('[').unwrap_or(name.len()));
    let mut plain = String::with_capacity(name.len());
    for part in path.split("::") {
        let part = part.strip_suffix(".py").unwrap_or(part);
        plain.extend(
            part.chars().map(|c| if matches!(c, '/' | '\\' | ' ' | '#') { '.' } else { c }),
        );
        plain.push('.');
    }
    plain + parameters
}
