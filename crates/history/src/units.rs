//! How tests make up what a runner can be told to run.

use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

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

/// The rows of each unit that holds one of `rows`, in a suite of single tests sorted by name.
///
/// Taking every name apart is slow. But a unit is called after its tests' file or the start of
/// their names, so only the tests that have such a file or such a start are looked at.
pub(crate) fn units_containing(suite: &Suite, by: Granularity, rows: &[usize]) -> Vec<Vec<usize>> {
    if by == Granularity::Test {
        return rows.iter().map(|&row| vec![row]).collect();
    }
    let tests = &suite.tests;
    let unit_of = |row: usize| by.unit_of(&tests[row], suite.file(row));
    let wanted: FxHashSet<&str> = rows.iter().map(|&row| unit_of(row)).collect();
    let has_wanted_file = |row| suite.file(row).is_some_and(|file| wanted.contains(file));
    let mut is_candidate: Vec<bool> = (0..tests.len()).map(has_wanted_file).collect();
    for &unit in &wanted {
        let first = tests.partition_point(|test| **test < *unit);
        let count = tests[first..].partition_point(|test| test.starts_with(unit));
        is_candidate[first..first + count].fill(true);
    }
    let mut units = IndexMap::<&str, Vec<usize>>::new();
    for row in (0..tests.len()).filter(|&row| is_candidate[row]) {
        let unit = unit_of(row);
        if wanted.contains(unit) {
            units.entry(unit).or_default().push(row);
        }
    }
    units.into_values().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Detail;

    #[test]
    fn a_unit_has_the_tests_that_looking_at_every_name_finds() {
        let names = [
            "a.CartTest$In::x",
            "a.CartTest::y",
            "a.CartTests::y",
            "draws",
            "renders",
            "t.test_a.K::x",
            "t.test_a::y",
            "t/test_a.py::K::x",
            "t/test_a.py::y",
            "w/a.js::z",
        ];
        let mut suite = Suite::new(names).sorted();
        let file = |test: &Arc<str>| (!test.contains("::")).then(|| "w/a.js".into());
        let detail = |test| Detail { file: file(test), ..Detail::default() };
        suite.details = suite.tests.iter().map(detail).collect();
        for by in Granularity::ALL {
            let unit_of = |row: usize| by.unit_of(&suite.tests[row], suite.file(row));
            for row in 0..names.len() {
                let plain = (0..names.len()).filter(|&other| unit_of(other) == unit_of(row));
                assert_eq!(units_containing(&suite, by, &[row]), [Vec::from_iter(plain)]);
            }
        }
    }
}
