//! How tests make up what a runner can be told to run.

use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;

use crate::names::{Name, is_source_path};
use crate::{Granularity, Suite};

/// A runner's list, and the rows of the [expanded](crate::Memory::expand) suite behind each name.
#[derive(Clone, Debug)]
pub struct Listed {
    pub(crate) entries: Vec<Entry>,
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub(crate) name: Arc<str>,
    pub(crate) file: Option<Arc<str>>,
    pub(crate) rows: Range<usize>,
}

impl Listed {
    /// `origins` has each row's place among the `names`, in ascending order, and `files` its file.
    pub(crate) fn new(names: Vec<Arc<str>>, origins: &[usize], files: &[Option<Arc<str>>]) -> Self {
        let mut start = 0;
        let mut entries = Vec::with_capacity(names.len());
        for (name, rows) in names.into_iter().zip(origins.chunk_by(usize::eq)) {
            entries.push(Entry {
                name,
                file: files[start].clone(),
                rows: start..start + rows.len(),
            });
            start += rows.len();
        }
        Self { entries }
    }

    /// A list in which each name is one test.
    pub(crate) fn of_tests(tests: &[Arc<str>]) -> Self {
        let entry = |(row, name): (usize, &Arc<str>)| Entry {
            name: name.clone(),
            file: None,
            rows: row..row + 1,
        };
        Self { entries: tests.iter().enumerate().map(entry).collect() }
    }

    /// Each unit's name and entries, in order of first appearance.
    pub(crate) fn group(&self, by: Granularity) -> IndexMap<&str, Vec<&Entry>> {
        let mut units = IndexMap::<&str, Vec<&Entry>>::new();
        for entry in &self.entries {
            units.entry(by.unit_of(&entry.name, entry.file.as_deref())).or_default().push(entry);
        }
        units
    }

    /// The coarser of `by` and what the list itself names.
    pub(crate) fn granularity(&self, by: Granularity) -> Granularity {
        let is_container =
            |entry: &&Entry| entry.rows.len() > 1 && Name::of(&entry.name).function.is_empty();
        match self.entries.iter().find(is_container) {
            Some(entry) if is_source_path(&entry.name) => Granularity::File,
            Some(_) if by == Granularity::Test => Granularity::Class,
            _ => by,
        }
    }
}

/// The rows of each unit in a suite of single tests.
pub(crate) fn group_tests(suite: &Suite, by: Granularity) -> Vec<Vec<usize>> {
    if by == Granularity::Test {
        return (0..suite.tests.len()).map(|row| vec![row]).collect();
    }
    let mut units = IndexMap::<&str, Vec<usize>>::new();
    for (row, test) in suite.tests.iter().enumerate() {
        units.entry(by.unit_of(test, suite.file(row))).or_default().push(row);
    }
    units.into_values().collect()
}
