//! One build's tests in the order to run them.

use std::fmt;
use std::sync::Arc;

use faultrank_core::{Features, Ranker, Ranking};

use crate::method::PerCost;
use crate::suite::Spellings;
use crate::{Basis, Error, Feature};

/// Every test of a suite, ranked, with the features and the ranker that put it there.
///
/// A test's *row* is its place in the suite, and its *position* is its place in the order. Both
/// count from 0.
#[derive(Clone)]
pub struct Order {
    tests: Vec<Arc<str>>,
    features: Features<'static>,
    rankers: Rankers,
    ranking: Ranking,
    basis: Basis,
}

/// A method's two views of a test.
#[derive(Clone)]
pub(crate) struct Rankers {
    /// How soon it should run.
    pub(crate) score: Arc<dyn Ranker>,
    /// How likely it is to fail, whatever it costs to run.
    pub(crate) risk: Arc<dyn Ranker>,
}

impl Rankers {
    pub(crate) fn new(risk: Arc<dyn Ranker>, per_cost: bool, features: &Features<'_>) -> Self {
        let score =
            if per_cost { Arc::new(PerCost::new(risk.clone(), features)) } else { risk.clone() };
        Self { score, risk }
    }
}

impl Order {
    pub(crate) fn new(
        tests: Vec<Arc<str>>,
        features: Features<'static>,
        rankers: Rankers,
        basis: Basis,
    ) -> Result<Self, Error> {
        let scores =
            if tests.is_empty() { Vec::new() } else { rankers.score.checked_score(&features)? };
        let durations = features.column(Feature::ExpectedDuration as usize);
        let ranking = Ranking::cheapest_on_ties(scores, &durations)?;
        Ok(Self { tests, features, rankers, ranking, basis })
    }

    /// The tests, first to run first.
    pub fn tests(&self) -> impl ExactSizeIterator<Item = &str> {
        self.ranking.order().iter().map(|&row| self.test(row))
    }

    /// The test in a row.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn test(&self, row: usize) -> &str {
        &self.tests[row]
    }

    /// The row of a test, spelled as the runner or its reports spell it.
    ///
    /// # Errors
    /// If the suite lacks it.
    pub fn row(&self, test: &str) -> Result<usize, Error> {
        Spellings::row(&self.tests, test).ok_or_else(|| Error::UnknownTest {
            name: test.to_owned(),
            place: "in this build".into(),
        })
    }

    /// The scores by row, and the rows by position. A higher score runs sooner.
    pub fn ranking(&self) -> &Ranking {
        &self.ranking
    }

    /// Each row's features.
    pub fn features(&self) -> &Features<'static> {
        &self.features
    }

    /// One history feature of one row, unless it is missing.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn feature(&self, row: usize, feature: Feature) -> Option<f64> {
        Some(self.features.values().get(row, feature as usize)).filter(|value| !value.is_nan())
    }

    /// The number of tests that have never run.
    pub fn new_tests(&self) -> usize {
        (0..self.tests.len()).filter(|&row| self.feature(row, Feature::Runs) == Some(0.0)).count()
    }

    /// The number of tests that have run, but not in the last build.
    pub fn idle_tests(&self) -> usize {
        let since_run = self.features.column(Feature::BuildsSinceRun as usize);
        since_run.into_iter().filter(|&builds| builds > 1.0).count()
    }

    /// The user's own columns that the history has, and for which this suite has no value.
    pub fn missing_columns(&self) -> Vec<String> {
        let is_missing = |&column: &usize| self.features.column(column).iter().all(|x| x.is_nan());
        let own = (Feature::ALL.len()..self.features.columns().len()).filter(is_missing);
        own.map(|column| self.features.columns().name(column).into()).collect()
    }

    /// The ranker, for explanations of your own.
    pub fn ranker(&self) -> &dyn Ranker {
        &*self.rankers.score
    }

    pub(crate) fn risk(&self) -> &dyn Ranker {
        &*self.rankers.risk
    }

    /// What gave the scores.
    pub fn basis(&self) -> &Basis {
        &self.basis
    }
}

impl fmt::Debug for Order {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.tests()).finish()
    }
}
