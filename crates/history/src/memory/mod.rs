//! What earlier builds have taught, in a size that does not grow with their number.

mod blame;
mod features;
mod paths;
mod records;
mod screen;

use std::sync::Arc;

use faultrank_core::{Columns, Features};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use self::blame::FileCounts;
use self::features::FeatureSource;
use self::records::Records;
use self::screen::Screen;
pub use self::screen::Withheld;
use crate::average::softmax;
use crate::blend::{Experts, StartingWeights};
use crate::calibration::{Calibration, Catch, Size, lowest_price};
use crate::cost::costs;
use crate::names::{Name, Spellings, members};
use crate::outcome::Outcome;
use crate::record::Record;
use crate::sort::sort_by;
use crate::suite::check_column_count;
use crate::units::{Listed, units_containing};
use crate::{Build, Detail, Error, Feature, Granularity, Run, Suite, Verdict};

/// The version of the saved form. Raise it whenever a field, or what is learned, changes.
const FORMAT: u32 = 2;

/// A test that has not run for this many builds no longer counts as part of the whole suite.
const GONE_AFTER: u32 = 300;

/// With fewer runs in a build, a second thread costs more than it saves.
const MIN_RUNS_FOR_THREADS: usize = 200;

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
    is_first: bool,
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
        let example = self.track(build)?;
        learn_from_failures(&mut self.experts, &mut self.calibration, example.as_ref())
    }

    /// Learns from the next builds, as [`observe`](Self::observe) would from each in turn.
    ///
    /// It is quicker, because features do not depend on what the experts have learned. So one
    /// thread computes those of a build while another lets the experts see the build before.
    ///
    /// # Errors
    /// As [`observe`](Self::observe).
    pub fn observe_all(&mut self, builds: &[Build]) -> Result<(), Error> {
        if builds.iter().all(|build| build.runs().len() < MIN_RUNS_FOR_THREADS) {
            return builds.iter().try_for_each(|build| self.observe(build));
        }
        // Taken out for a while, so that the other thread can borrow the rest.
        let mut experts = std::mem::take(&mut self.experts);
        let mut calibration = std::mem::take(&mut self.calibration);
        // Within the pool, handing work to another thread costs next to nothing.
        let result = rayon::scope(|_| {
            let mut previous = None;
            let mut finished = None;
            for build in builds {
                let track = || {
                    // Dropping it on the other thread would contend for each name's reference count.
                    drop(finished.take());
                    self.track(build)
                };
                let learn =
                    || learn_from_failures(&mut experts, &mut calibration, previous.as_ref());
                let (next, learned) = rayon::join(track, learn);
                learned?;
                finished = std::mem::replace(&mut previous, next?);
            }
            learn_from_failures(&mut experts, &mut calibration, previous.as_ref())
        });
        self.experts = experts;
        self.calibration = calibration;
        self.calibration.builds_since_whole = self.builds - self.last_whole;
        result
    }

    /// Adds a build to the tests' records. Returns its example, unless nothing needs that.
    fn track(&mut self, build: &Build) -> Result<Option<Example>, Error> {
        if build.has_failure() || build.columns().is_some() {
            let example = self.example(build)?;
            self.track_example(&example)?;
            return Ok(Some(example));
        }
        // Most builds pass, and then no feature needs computing.
        let (suite, results) = build.split();
        let is_whole = self.is_whole(&self.find_exactly(&suite), &results);
        self.update_records(&suite, &results, is_whole);
        Ok(None)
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
        Ok(Example {
            suite,
            features,
            results,
            outcome,
            is_whole,
            is_first: self.builds == 0,
            trusted,
        })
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

    /// As [`observe`](Self::observe), for a build whose example is at hand.
    pub(crate) fn learn(&mut self, example: &Example) -> Result<(), Error> {
        self.track_example(example)?;
        learn_from_failures(&mut self.experts, &mut self.calibration, Some(example))
    }

    fn track_example(&mut self, example: &Example) -> Result<(), Error> {
        let Example { suite, results, outcome, is_whole, trusted, .. } = example;
        let names = || suite.columns.iter().flat_map(|own| own.columns().names());
        let unseen = names().filter(|name| !self.screens.contains_key(&**name)).count();
        check_column_count(self.screens.len() + unseen)?;
        if let Some(own) = &suite.columns {
            for (column, name) in names().enumerate() {
                let screen = self.screens.entry(name.into_owned()).or_default();
                screen.add(&own.column(column), outcome, *trusted);
            }
        }
        self.update_records(suite, results, *is_whole);
        Ok(())
    }

    /// `found` has the place of each test's record, if it has one.
    fn features_of(
        &self,
        suite: &Suite,
        found: &[Option<usize>],
    ) -> Result<Features<'static>, Error> {
        let source =
            FeatureSource { records: &self.records, files: &self.files, builds: self.builds };
        source.features(suite, found, self.columns()?, &Vec::from_iter(self.admitted()))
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
}

/// Lets the experts and the calibration see a build, if it has a failure to learn from.
fn learn_from_failures(
    experts: &mut Experts,
    calibration: &mut Calibration,
    example: Option<&Example>,
) -> Result<(), Error> {
    let Some(example) = example.filter(|example| example.outcome.can_be_ranked()) else {
        return Ok(());
    };
    let risks = experts.learn(&example.features, &example.outcome)?;
    // In the first build every test is new, and so tells nothing of later ones.
    if !example.is_first {
        calibrate(calibration, example, &risks);
    }
    Ok(())
}

/// Notes how large a subset would have had to be to catch one of a build's new failures.
/// `risks` are the scores that the tests had before the build ran.
fn calibrate(calibration: &mut Calibration, example: &Example, risks: &[f64]) {
    let Example { suite, features, outcome, is_whole, .. } = example;
    let ran = outcome.rows.iter().zip(outcome.newly_failed());
    let failures: Vec<usize> = ran.filter(|&(_, failed)| failed).map(|(&row, _)| row).collect();
    if failures.is_empty() {
        return;
    }
    let (risks, costs) = (softmax(risks), costs(features));
    let prices = Granularity::ALL
        .map(|by| lowest_price(features, &risks, &costs, &units_containing(suite, by, &failures)));
    let durations = features.column(Feature::ExpectedDuration as usize);
    let size = Size::of(outcome.select(&durations));
    calibration.add(Catch { prices, size }, *is_whole);
}
