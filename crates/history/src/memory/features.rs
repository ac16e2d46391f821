//! The table of a suite's features, from the records of earlier builds and from its change.

use std::collections::HashMap;

use faultrank_core::{Columns, Features};
use ndarray::Array2;

use super::blame::FileCounts;
use super::paths::FileWords;
use super::records::Records;
use crate::average::median;
use crate::names::Locator;
use crate::parallel::{self, ROWS_IN_JOB};
use crate::record::Record;
use crate::{Diff, Error, Feature, Suite};

/// The part of a memory that features come from.
pub(super) struct FeatureSource<'a> {
    pub(super) records: &'a Records,
    pub(super) files: &'a FileCounts,
    /// The number of builds so far, which is the position of the next.
    pub(super) builds: u32,
}

impl FeatureSource<'_> {
    /// `found` has the place of each test's record, if it has one. `columns` names every
    /// [`Feature`], and then the user's `admitted` columns.
    pub(super) fn features(
        &self,
        suite: &Suite,
        found: &[Option<usize>],
        columns: Columns,
        admitted: &[&str],
    ) -> Result<Features<'static>, Error> {
        let mut values = Array2::from_elem((found.len(), columns.len()), f64::NAN);
        self.fill_history_features(&mut values, suite, found);
        if !suite.changed.is_empty() {
            fill_path_similarity(&mut values, suite);
        }
        fill_unknown_durations(&mut values);
        if let Some(given) = &suite.columns {
            fill_user_columns(&mut values, given, admitted);
        }
        Ok(Features::new(values, columns)?)
    }

    /// Fills in the features that each test has on its own, whatever the rest of the suite is.
    fn fill_history_features(
        &self,
        values: &mut Array2<f64>,
        suite: &Suite,
        found: &[Option<usize>],
    ) {
        let unknown = Record::new(self.builds);
        let record_at = self.records.seen_from(suite.branch.as_deref());
        let words = FileWords::new(&suite.changed);
        let locator = Locator::new(&suite.changed);
        let failure_rate = self.files.failure_rate(&suite.changed);
        let fill_row = |row: usize, cells: &mut [f64]| {
            let record = found[row].map_or(&unknown, &record_at);
            cells[..Feature::ALL.len()].copy_from_slice(&Feature::all_of(record, self.builds));
            cells[Feature::DiffSimilarity as usize] = suite.similarity(row).unwrap_or(f64::NAN);
            if !suite.changed.is_empty() {
                let (test, file) = (&suite.tests[row], suite.file(row).or(record.file.as_deref()));
                cells[Feature::NameSimilarity as usize] = words.name_similarity(test);
                cells[Feature::ClassSimilarity as usize] = words.class_similarity(test, file);
                cells[Feature::TestChanged as usize] = locator.locate(test, file).is_some().into();
                cells[Feature::ChangedFileFailureRate as usize] = failure_rate(&record.files);
            }
        };
        let width = values.ncols();
        let cells = values.as_slice_mut().expect("a new array is contiguous");
        let work = cells.len();
        let chunks = cells.chunks_mut(ROWS_IN_JOB * width).enumerate();
        parallel::map_if_large(work, chunks, |(index, chunk)| {
            for (row, cells) in (index * ROWS_IN_JOB..).zip(chunk.chunks_mut(width)) {
                fill_row(row, cells);
            }
        });
    }
}

/// Copies the admitted columns that are among the `given` ones. The others stay missing.
fn fill_user_columns(values: &mut Array2<f64>, given: &Features<'_>, admitted: &[&str]) {
    let exact: HashMap<_, usize> = given.columns().names().zip(0..).collect();
    let mut copies = Vec::new();
    for (to, &name) in (Feature::ALL.len()..).zip(admitted) {
        let from = exact.get(name).copied().or_else(|| given.columns().index(name).ok());
        copies.extend(from.map(|from| (from, to)));
    }
    let given = given.values();
    for row in 0..values.nrows() {
        for &(from, to) in &copies {
            values[(row, to)] = given.get(row, from);
        }
    }
}

fn fill_path_similarity(values: &mut Array2<f64>, suite: &Suite) {
    let mut paths = Diff::default();
    for path in &suite.changed {
        paths.add(path);
    }
    for (row, similarity) in paths.match_names(&suite.tests).into_iter().enumerate() {
        values[(row, Feature::PathSimilarity as usize)] = similarity;
    }
}

/// A test with no duration yet is expected to take the suite's median.
fn fill_unknown_durations(values: &mut Array2<f64>) {
    let mut expected = values.column_mut(Feature::ExpectedDuration as usize);
    if expected.iter().any(|duration| duration.is_nan()) {
        let usual = median(expected.to_vec()).unwrap_or(f64::NAN);
        expected.mapv_inplace(|duration| if duration.is_nan() { usual } else { duration });
    }
}
