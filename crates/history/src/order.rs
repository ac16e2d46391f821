//! One build's tests in the order to run them.

use std::fmt;
use std::sync::Arc;

use faultrank_core::{Features, Ranker, Ranking, Scale};

use crate::average::softmax;
use crate::baseline::Rankers;
use crate::calibration::Calibration;
use crate::names::Spellings;
use crate::{Error, Feature, Fit};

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
    /// Only the default method has one.
    pub(crate) calibration: Option<Calibration>,
}

/// What gave an [`Order`] its scores.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Basis {
    /// The default method, with each expert's name and share. It also stands in for a learned
    /// method that has nothing to learn from yet.
    Experts(Vec<(&'static str, f64)>),
    /// A baseline.
    Rule,
    /// A fitted model.
    Model(Fit),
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
        Ok(Self { tests, features, rankers, ranking, basis, calibration: None })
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

    /// The number of tests that no earlier build has listed.
    pub fn new_tests(&self) -> usize {
        (0..self.tests.len()).filter(|&row| self.is_new(row)).count()
    }

    /// Whether no earlier build has listed the test in a row.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn is_new(&self, row: usize) -> bool {
        self.feature(row, Feature::Listings) == Some(0.0)
    }

    /// Each row's share of the suite's risk, whatever it costs to run.
    pub(crate) fn risk_shares(&self) -> Result<Vec<f64>, Error> {
        if self.tests.is_empty() {
            return Ok(Vec::new());
        }
        let risks = self.risk().checked_score(&self.features)?;
        let total: f64 = risks.iter().sum();
        let are_probabilities =
            self.basis == Basis::Rule || self.risk().scale() == Scale::Probability;
        if are_probabilities && total > 0.0 {
            return Ok(risks.into_iter().map(|risk| risk / total).collect());
        }
        // Any other score is taken for a logarithm.
        Ok(softmax(&risks))
    }

    /// Whether the method favours short tests.
    pub(crate) fn is_per_cost(&self) -> bool {
        self.rankers.per_cost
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

    pub(crate) fn names(&self) -> &[Arc<str>] {
        &self.tests
    }

    pub(crate) fn risk(&self) -> &dyn Ranker {
        &*self.rankers.risk
    }

    /// Whether the scores come from a fitted model that gives every test the same.
    pub fn has_constant_model(&self) -> bool {
        faultrank_rankers::Model::of(self.ranker()).is_some_and(|model| model.is_constant())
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
