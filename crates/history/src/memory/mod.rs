//! What earlier builds have taught, in a size that does not grow with their number.

mod changes;
mod record;
mod screen;

use std::sync::Arc;

use faultrank_core::{Columns, Features, Progress};
use indexmap::IndexMap;
use ndarray::Array2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::changes::{FileCounts, FileWords};
pub(crate) use self::record::Record;
use self::screen::Screen;
pub use self::screen::Withheld;
use crate::blend::Experts;
use crate::build::check_column_count;
use crate::history::replay;
use crate::outcome::{Outcome, median};
use crate::suite::Spellings;
use crate::{Build, Builds, Error, Feature, Run, Suite, Verdict};

/// The version of the saved form. Raise it whenever a field, or what is learned, changes.
const FORMAT: u32 = 1;

/// A test that no build has listed for this many builds is forgotten.
const FORGET_AFTER: u32 = 1000;

/// Each test's record, and all that the default method has learned.
///
/// It sees builds one at a time and never looks back, so features cannot depend on the future, and
/// neither time nor memory grows with the length of the history.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Memory {
    builds: u32,
    tests: IndexMap<Arc<str>, Record>,
    files: FileCounts,
    screens: IndexMap<String, Screen>,
    pub(crate) experts: Experts,
}

/// A finished build as it looked beforehand, and how it ended.
pub(crate) struct Lesson {
    pub(crate) suite: Suite,
    pub(crate) features: Features<'static>,
    pub(crate) results: Vec<Run>,
    pub(crate) outcome: Outcome,
    trusted: bool,
}

impl Memory {
    /// The memory of the first `count` builds, replayed from the nearest checkpoint.
    ///
    /// # Errors
    /// If a build cannot be fetched, or `progress` cancels.
    pub fn of(builds: &dyn Builds, count: usize, progress: &dyn Progress) -> Result<Self, Error> {
        let mut memory = builds.checkpoint(count)?;
        replay(builds, memory.builds()..count, progress, |_, build| memory.observe(build))?;
        Ok(memory)
    }

    /// Learns from the next build.
    ///
    /// # Errors
    /// If the builds together have more than [`MAX_OWN_COLUMNS`](crate::MAX_OWN_COLUMNS) columns.
    pub fn observe(&mut self, build: &Build) -> Result<(), Error> {
        if build.has_failure() || build.columns().is_some() {
            return self.learn(&self.lesson(build)?);
        }
        // Most builds pass, and then no feature needs computing.
        let (suite, results) = build.split();
        self.update_records(&results, &suite.changed);
        Ok(())
    }

    /// How many builds it has seen.
    pub fn builds(&self) -> usize {
        self.builds as usize
    }

    /// Every test that one of the last 1,000 builds listed, by name. It stands in for a live list.
    pub fn suite(&self) -> Suite {
        let mut tests: Vec<Arc<str>> = self.tests.keys().cloned().collect();
        tests.sort();
        Suite { tests, changed: Vec::new(), columns: None }
    }

    /// The user's own columns that are kept from every method, and why.
    pub fn withheld(&self) -> Vec<(String, Withheld)> {
        let screens = self.screens.iter();
        screens.filter_map(|(name, screen)| Some((name.clone(), screen.withheld()?))).collect()
    }

    /// A row for each test of the next build: every [`Feature`], and then the user's own columns
    /// that are not [`withheld`](Self::withheld). One that has a feature's name gets ` (own)` added.
    ///
    /// # Errors
    /// If that makes two names the same.
    pub fn features(&self, suite: &Suite) -> Result<Features<'static>, Error> {
        self.features_of(suite, &Spellings::rows(self.tests.keys(), &suite.tests))
    }

    /// The saved form, which starts with its format version.
    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_stdvec(&(FORMAT, self)).expect("every field has a known length")
    }

    /// Loads what [`to_bytes`](Self::to_bytes) saved.
    ///
    /// # Errors
    /// If the bytes are damaged, or of another format version.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (found, rest) = postcard::take_from_bytes(bytes).map_err(|_| Error::Damaged)?;
        if found != FORMAT {
            return Err(Error::Version { found, expected: FORMAT });
        }
        postcard::from_bytes(rest)
            .ok()
            .filter(|own: &Self| own.experts.is_sound())
            .ok_or(Error::Damaged)
    }

    /// The columns of [`features`](Self::features).
    pub(crate) fn columns(&self) -> Result<Columns, Error> {
        let history = Feature::ALL.iter().map(|feature| feature.name().to_owned());
        Ok(Columns::named(history.chain(self.admitted().map(Feature::own_name)))?)
    }

    /// The user's own columns that methods may use.
    fn admitted(&self) -> impl Iterator<Item = &str> {
        let admitted = self.screens.iter().filter(|(_, screen)| screen.withheld().is_none());
        admitted.map(|(name, _)| name.as_str())
    }

    pub(crate) fn lesson(&self, build: &Build) -> Result<Lesson, Error> {
        let (suite, results) = build.split();
        // These are the reports' own names, so a different spelling is a different test.
        let found: Vec<_> = suite.tests.iter().map(|test| self.tests.get_index_of(test)).collect();
        let features = self.features_of(&suite, &found)?;
        let last_failed = features.column(Feature::LastFailed as usize);
        let outcome = Outcome::new(&results, |row| last_failed[row] == 1.0);
        Ok(Lesson { suite, features, results, outcome, trusted: build.has_trusted_columns() })
    }

    pub(crate) fn learn(&mut self, lesson: &Lesson) -> Result<(), Error> {
        let Lesson { suite, features, results, outcome, trusted } = lesson;
        let names = || suite.columns.iter().flat_map(|own| own.columns().names());
        let unseen = names().filter(|name| !self.screens.contains_key(&**name)).count();
        check_column_count(self.screens.len() + unseen)?;
        if outcome.is_telling() {
            self.experts.learn(features, outcome)?;
        }
        if let Some(own) = &suite.columns {
            for (column, name) in names().enumerate() {
                let screen = self.screens.entry(name.into_owned()).or_default();
                screen.add(&own.column(column), outcome, *trusted);
            }
        }
        self.update_records(results, &suite.changed);
        Ok(())
    }

    fn update_records(&mut self, results: &[Run], changed: &[String]) {
        let now = self.builds;
        let changed = self.files.add(changed);
        let failures = results.iter().filter(|run| run.verdict == Verdict::Failed).count();
        for run in results {
            let record = self.tests.entry(run.test.clone()).or_insert_with(|| new_record(now));
            record.add(run, now, failures);
            if run.verdict == Verdict::Failed {
                changes::blame(&mut record.files, &changed);
            }
        }
        self.tests.retain(|_, record| now.saturating_sub(record.last_listed) < FORGET_AFTER);
        self.builds = now.saturating_add(1);
    }

    fn features_of(
        &self,
        suite: &Suite,
        found: &[Option<usize>],
    ) -> Result<Features<'static>, Error> {
        let names = self.columns()?;
        let mut values = Array2::from_elem((found.len(), names.len()), f64::NAN);

        let unknown = new_record(self.builds);
        let words = FileWords::new(&suite.changed);
        let failure_rate = self.files.failure_rate(&suite.changed);
        let cells = values.as_slice_mut().expect("a new array is contiguous");
        let rows =
            cells.par_chunks_mut(names.len()).zip(found).zip(&suite.tests).with_min_len(1024);
        rows.for_each(|((row, found), test)| {
            let record = found.map_or(&unknown, |index| &self.tests[index]);
            for (cell, feature) in row.iter_mut().zip(Feature::ALL) {
                *cell = feature.of(record, self.builds);
            }
            if !suite.changed.is_empty() {
                row[Feature::NameSimilarity as usize] = words.similarity(test);
                row[Feature::ChangedFileFailureRate as usize] = failure_rate(&record.files);
            }
        });

        let mut expected = values.column_mut(Feature::ExpectedDuration as usize);
        let usual = median(expected.to_vec()).unwrap_or(f64::NAN);
        expected.mapv_inplace(|duration| if duration.is_nan() { usual } else { duration });

        for (to, name) in (Feature::ALL.len()..).zip(self.admitted()) {
            if let Some(column) = suite.column(name) {
                values.column_mut(to).assign(&ndarray::aview1(&column));
            }
        }
        Ok(Features::new(values, names)?)
    }
}

fn new_record(now: u32) -> Record {
    Record { first_listed: now, ..Record::default() }
}
