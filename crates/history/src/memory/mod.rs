//! What earlier builds have taught, in a size that does not grow with their number.

mod blame;
mod paths;
mod records;
mod screen;

use std::collections::HashMap;
use std::sync::Arc;

use faultrank_core::{Columns, Features};
use indexmap::IndexMap;
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use self::blame::FileCounts;
use self::paths::FileWords;
use self::records::Records;
use self::screen::Screen;
pub use self::screen::Withheld;
use crate::average::{median, softmax};
use crate::blend::{Experts, StartingWeights};
use crate::calibration::{Calibration, Catch, Size, lowest_price};
use crate::cost::costs;
use crate::names::{Locator, Name, Spellings, members};
use crate::outcome::Outcome;
use crate::parallel::ROWS_IN_JOB;
use crate::record::Record;
use crate::sort::sort_by;
use crate::suite::check_column_count;
use crate::units::{Listed, units_containing};
use crate::{Build, Detail, Diff, Error, Feature, Granularity, Run, Suite, Verdict, parallel};

/// The version of the saved form. Raise it whenever a field, or what is learned, changes.
const FORMAT: u32 = 2;

/// A test that has not run for this many builds no longer counts as part of the whole suite.
const GONE_AFTER: u32 = 300;

/// Each test's record, and all that the default method has learned.
///
/// It sees builds one at a time and never looks back, so features cannot depend on the future, and
/// neither time nor memory grows with the length of the history.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Memory {
    builds: u32,
    /// The position of the last build that ran the whole suite.
    last_whole: u32,
    records: Records,
    files: FileCounts,
    /// For each of the user's columns, the evidence that it leaks the outcome.
    screens: IndexMap<String, Screen>,
    pub(crate) experts: Experts,
    pub(crate) calibration: Calibration,
}

/// A finished build as it looked beforehand, and how it ended.
pub(crate) struct Example {
    pub(crate) suite: Suite,
    pub(crate) features: Features<'static>,
    pub(crate) results: Vec<Run>,
    pub(crate) outcome: Outcome,
    /// Whether it ran the whole suite, and not a subset.
    pub(crate) is_whole: bool,
    trusted: bool,
}

impl Memory {
    /// An empty memory whose default method starts from other weights than the built-in ones.
    pub fn starting_from(weights: StartingWeights) -> Self {
        Self { experts: Experts::new(weights), ..Self::default() }
    }

    /// Learns from the next build.
    ///
    /// # Errors
    /// If the builds together have more than [`MAX_OWN_COLUMNS`](crate::MAX_OWN_COLUMNS) columns.
    pub fn observe(&mut self, build: &Build) -> Result<(), Error> {
        if build.has_failure() || build.columns().is_some() {
            return self.learn(&self.example(build)?);
        }
        // Most builds pass, and then no feature needs computing.
        let (suite, results) = build.split();
        let is_whole = self.is_whole(&self.find_exactly(&suite), &results);
        self.update_records(&suite, &results, is_whole);
        Ok(())
    }

    /// How many builds it has seen.
    pub fn builds(&self) -> usize {
        self.builds as usize
    }

    /// Every test that one of the last 1,000 builds listed, by name. It stands in for a live list.
    pub fn suite(&self) -> Suite {
        let mut tests: Vec<Arc<str>> = self.records.trunk.keys().cloned().collect();
        sort_by(&mut tests, Ord::cmp);
        Suite { tests, ..Suite::default() }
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
        self.features_of(suite, &Spellings::rows(self.records.trunk.keys(), &suite.tests))
    }

    /// The tests behind a list that may name classes, files, packages or parametrised functions,
    /// under the names that the history has for them. Order this suite, and plan with the list.
    pub fn expand(&self, list: &Suite) -> (Suite, Listed) {
        let found = Spellings::rows(self.records.trunk.keys(), &list.tests);
        let mut contents = self.contents(list, &found).into_iter();
        // For each test: the listed name that it comes from, its own name, and its file.
        let mut origins = Vec::new();
        let mut tests = Vec::new();
        let mut files = Vec::new();
        let mut add = |origin: usize, test: &Arc<str>, file: Option<&Arc<str>>| {
            origins.push(origin);
            tests.push(test.clone());
            files.push(file.cloned());
        };
        for (origin, (listed, place)) in list.tests.iter().zip(found).enumerate() {
            if let Some(place) = place {
                add(origin, listed, self.records.trunk[place].file.as_ref());
                continue;
            }
            let members = contents.next().unwrap_or_default();
            if members.is_empty() {
                // The history knows nothing by this name, so it is a new test.
                add(origin, listed, None);
            }
            for member in members {
                let (name, record) = self.records.trunk.get_index(member).expect("it was found");
                add(origin, name, record.file.as_ref());
            }
        }
        let mut suite = Suite { tests, ..list.select(&origins) };
        suite.details.resize_with(origins.len(), Detail::default);
        for (detail, file) in suite.details.iter_mut().zip(&files) {
            detail.file.clone_from(file);
        }
        (suite, Listed::new(list.tests.clone(), &origins, &files))
    }

    /// For each listed name that was not `found`, the places of the tests that it holds today.
    fn contents(&self, list: &Suite, found: &[Option<usize>]) -> Vec<Vec<usize>> {
        let unknown = list.tests.iter().zip(found).filter(|(_, place)| place.is_none());
        let unknown: Vec<&str> = unknown.map(|(name, _)| &**name).collect();
        if unknown.is_empty() {
            return Vec::new();
        }
        let trunk = &self.records.trunk;
        let mut is_free = vec![true; trunk.len()];
        found.iter().flatten().for_each(|&place| is_free[place] = false);
        let free = trunk.iter().enumerate().filter(|&(place, _)| is_free[place]);
        let free = free.map(|(place, (test, record))| (place, &**test, record.file.as_deref()));
        let mut contents = members(&unknown, free);
        for places in &mut contents {
            // A member that later builds no longer list has been deleted.
            let latest = places.iter().map(|&place| trunk[place].last_listed).max();
            let since = latest.unwrap_or(0).min(self.last_whole);
            places.retain(|&place| trunk[place].last_listed >= since && !self.is_subtest(place));
        }
        contents
    }

    /// Whether a test is a Go subtest, whose time and verdict its parent has too.
    fn is_subtest(&self, place: usize) -> bool {
        let (test, _) = self.records.trunk.get_index(place).expect("it was found");
        let name = Name::of(test);
        let parent = name.function.split_once('/').map(|(own, _)| format!("{}::{own}", name.class));
        parent.is_some_and(|parent| self.records.trunk.contains_key(parent.as_str()))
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
        let memory: Self = postcard::from_bytes(rest).map_err(|_| Error::Damaged)?;
        if memory.experts.is_valid() { Ok(memory) } else { Err(Error::Damaged) }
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

    /// A finished build has the reports' own names, so a different spelling is a different test.
    fn find_exactly(&self, suite: &Suite) -> Vec<Option<usize>> {
        suite.tests.iter().map(|test| self.records.find(test)).collect()
    }

    /// Computes the features that a finished build would have had.
    pub(crate) fn example(&self, build: &Build) -> Result<Example, Error> {
        let (suite, results) = build.split();
        let found = self.find_exactly(&suite);
        let features = self.features_of(&suite, &found)?;
        let last_failed = features.column(Feature::LastFailed as usize);
        let outcome = Outcome::new(&results, |row| last_failed[row] == 1.0);
        let is_whole = self.is_whole(&found, &results);
        let trusted = build.has_trusted_columns();
        Ok(Example { suite, features, results, outcome, is_whole, trusted })
    }

    /// Whether a build ran nearly all that has run since the last whole one.
    fn is_whole(&self, found: &[Option<usize>], results: &[Run]) -> bool {
        let since = self.last_whole.max(self.builds.saturating_sub(GONE_AFTER));
        let is_live = |record: &&Record| record.last_run >= Some(since);
        let duration = |record: &Record| record.durations.decayed;
        let ran = found.iter().zip(results).filter(|(_, run)| run.verdict != Verdict::Skipped);
        let ran = ran.filter_map(|(&place, _)| Some(&self.records.trunk[place?]));
        let live = Size::of(self.records.trunk.values().filter(is_live).map(duration));
        Size::of(ran.filter(is_live).map(duration)).covers(live)
    }

    pub(crate) fn learn(&mut self, example: &Example) -> Result<(), Error> {
        let Example { suite, features, results, outcome, is_whole, trusted } = example;
        let names = || suite.columns.iter().flat_map(|own| own.columns().names());
        let unseen = names().filter(|name| !self.screens.contains_key(&**name)).count();
        check_column_count(self.screens.len() + unseen)?;
        if outcome.can_be_ranked() {
            let risks = self.experts.learn(features, outcome)?;
            // In the first build every test is new, and so tells nothing of later ones.
            if self.builds > 0 {
                self.calibrate(example, &risks);
            }
        }
        if let Some(own) = &suite.columns {
            for (column, name) in names().enumerate() {
                let screen = self.screens.entry(name.into_owned()).or_default();
                screen.add(&own.column(column), outcome, *trusted);
            }
        }
        self.update_records(suite, results, *is_whole);
        Ok(())
    }

    /// Notes how large a subset would have had to be to catch one of a build's new failures.
    /// `risks` are the scores that the tests had before the build ran.
    fn calibrate(&mut self, example: &Example, risks: &[f64]) {
        let Example { suite, features, outcome, is_whole, .. } = example;
        let ran = outcome.rows.iter().zip(outcome.newly_failed());
        let failures: Vec<usize> = ran.filter(|&(_, failed)| failed).map(|(&row, _)| row).collect();
        if failures.is_empty() {
            return;
        }
        let (risks, costs) = (softmax(risks), costs(features));
        let prices = Granularity::ALL.map(|by| {
            lowest_price(features, &risks, &costs, &units_containing(suite, by, &failures))
        });
        let durations = features.column(Feature::ExpectedDuration as usize);
        let size = Size::of(outcome.select(&durations));
        self.calibration.add(Catch { prices, size }, *is_whole);
    }

    fn update_records(&mut self, suite: &Suite, results: &[Run], is_whole: bool) {
        let changed = self.files.add(&suite.changed);
        self.records.add(suite, results, &changed, self.builds);
        if is_whole {
            self.last_whole = self.builds;
        }
        self.builds = self.builds.saturating_add(1);
        self.calibration.builds_since_whole = self.builds - self.last_whole;
    }

    /// `found` has the place of each test's record, if it has one.
    fn features_of(
        &self,
        suite: &Suite,
        found: &[Option<usize>],
    ) -> Result<Features<'static>, Error> {
        let names = self.columns()?;
        let mut values = Array2::from_elem((found.len(), names.len()), f64::NAN);
        self.fill_history_features(&mut values, suite, found);
        if !suite.changed.is_empty() {
            fill_path_similarity(&mut values, suite);
        }
        fill_unknown_durations(&mut values);
        if let Some(given) = &suite.columns {
            self.fill_user_columns(&mut values, given);
        }
        Ok(Features::new(values, names)?)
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

    /// Copies the admitted columns that are among the `given` ones. The others stay missing.
    fn fill_user_columns(&self, values: &mut Array2<f64>, given: &Features<'_>) {
        let exact: HashMap<_, usize> = given.columns().names().zip(0..).collect();
        let mut copies = Vec::new();
        for (to, name) in (Feature::ALL.len()..).zip(self.admitted()) {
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
