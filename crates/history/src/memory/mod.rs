//! What earlier builds have taught, in a size that does not grow with their number.

mod blame;
mod paths;
mod records;
mod screen;

use std::sync::Arc;

use faultrank_core::{Columns, Features, Ranker};
use indexmap::IndexMap;
use ndarray::Array2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::blame::FileCounts;
use self::paths::FileWords;
use self::records::Records;
use self::screen::Screen;
pub use self::screen::Withheld;
use crate::average::{median, softmax};
use crate::blend::{Experts, StartingWeights};
use crate::calibration::{Calibration, Catch, Size, prices};
use crate::names::{Locator, Name, Spellings, members};
use crate::outcome::Outcome;
use crate::record::Record;
use crate::suite::check_column_count;
use crate::units::{Listed, group_tests};
use crate::{Build, Detail, Diff, Error, Feature, Granularity, Run, Suite, Verdict};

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
        tests.sort();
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
        let (mut origins, mut tests, mut files) = (Vec::new(), Vec::new(), Vec::new());
        for (origin, place) in found.into_iter().enumerate() {
            let places = place.map_or_else(|| contents.next().unwrap_or_default(), |own| vec![own]);
            if places.is_empty() {
                origins.push(origin);
                tests.push(list.tests[origin].clone());
                files.push(None);
            }
            for member in places {
                let (name, record) = self.records.trunk.get_index(member).expect("it was found");
                origins.push(origin);
                tests.push(if place.is_some() { &list.tests[origin] } else { name }.clone());
                files.push(record.file.clone());
            }
        }
        let mut suite = Suite { tests, ..list.select(&origins) };
        suite.details.resize_with(origins.len(), Detail::default);
        suite.details.iter_mut().zip(&files).for_each(|(own, file)| own.file.clone_from(file));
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
        if memory.experts.is_sound() { Ok(memory) } else { Err(Error::Damaged) }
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

    pub(crate) fn example(&self, build: &Build) -> Result<Example, Error> {
        let (suite, results) = build.split();
        let found = self.find_exactly(&suite);
        let features = self.features_of(&suite, &found)?;
        let last_failed = features.column(Feature::LastFailed as usize);
        let outcome = Outcome::new(&results, |row| last_failed[row] == 1.0);
        let (is_whole, trusted) = (self.is_whole(&found, &results), build.has_trusted_columns());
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
        if outcome.is_telling() {
            // In the first build every test is new, and so tells nothing of later ones.
            if self.builds > 0 {
                self.calibrate(example)?;
            }
            self.experts.learn(features, outcome)?;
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

    fn calibrate(&mut self, example: &Example) -> Result<(), Error> {
        let Example { suite, features, outcome, is_whole, .. } = example;
        let mut newly_failed = vec![false; suite.tests.len()];
        for (&row, failed) in outcome.rows.iter().zip(outcome.newly_failed()) {
            newly_failed[row] = failed;
        }
        if !newly_failed.contains(&true) {
            return Ok(());
        }
        let risks = softmax(&self.experts.risk(features).checked_score(features)?);
        let lowest_price = |by| {
            let units = group_tests(suite, by);
            let priced = prices(features, &risks, &units).into_iter().zip(units);
            let failed = priced.filter(|(_, rows)| rows.iter().any(|&row| newly_failed[row]));
            failed.map(|(price, _)| price).fold(f64::INFINITY, f64::min)
        };
        let durations = features.column(Feature::ExpectedDuration as usize);
        let size = Size::of(outcome.select(&durations));
        self.calibration.add(Catch { prices: Granularity::ALL.map(lowest_price), size }, *is_whole);
        Ok(())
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

    fn features_of(
        &self,
        suite: &Suite,
        found: &[Option<usize>],
    ) -> Result<Features<'static>, Error> {
        let names = self.columns()?;
        let mut values = Array2::from_elem((found.len(), names.len()), f64::NAN);

        let unknown = Record::new(self.builds);
        let record_at = self.records.seen_from(suite.branch.as_deref());
        let (words, locator) = (FileWords::new(&suite.changed), Locator::new(&suite.changed));
        let failure_rate = self.files.failure_rate(&suite.changed);
        let cells = values.as_slice_mut().expect("a new array is contiguous");
        let rows = cells.par_chunks_mut(names.len()).enumerate().with_min_len(1024);
        rows.for_each(|(row, cells)| {
            let record = found[row].map_or(&unknown, &record_at);
            for (cell, feature) in cells.iter_mut().zip(Feature::ALL) {
                *cell = feature.of(record, self.builds);
            }
            cells[Feature::DiffSimilarity as usize] = suite.similarity(row).unwrap_or(f64::NAN);
            if !suite.changed.is_empty() {
                let (test, file) = (&suite.tests[row], suite.file(row).or(record.file.as_deref()));
                cells[Feature::NameSimilarity as usize] = words.name_similarity(test);
                cells[Feature::ClassSimilarity as usize] = words.class_similarity(test, file);
                cells[Feature::TestChanged as usize] = locator.locate(test, file).is_some().into();
                cells[Feature::ChangedFileFailureRate as usize] = failure_rate(&record.files);
            }
        });
        if !suite.changed.is_empty() {
            let mut paths = Diff::default();
            suite.changed.iter().for_each(|path| paths.add(path));
            let similarities = ndarray::Array1::from(paths.match_names(&suite.tests));
            values.column_mut(Feature::PathSimilarity as usize).assign(&similarities);
        }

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
