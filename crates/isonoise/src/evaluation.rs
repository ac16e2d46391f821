//! The paper's measures of an isolator.

use std::collections::BTreeMap;
use std::fmt;
use std::iter::Sum;
use std::sync::atomic::{AtomicUsize, Ordering};

use faultrank_core::Progress;
use rayon::prelude::*;
use serde::Serialize;

use crate::{Error, Exchange, Isolator, Label, Question, Suite};

/// A suite whose true labels are known.
#[derive(Clone, Debug, PartialEq)]
pub struct Trial {
    subject: String,
    noise: f64,
    suite: Suite,
    truth: Vec<Label>,
}

impl Trial {
    /// `subject` names the program, and `noise` is the share of labels that were meant to be
    /// wrong. They only group the results: an isolator sees neither.
    ///
    /// # Errors
    /// If `noise` is outside 0 to 1, there is not one true label per test, or the trusted test
    /// really passes.
    pub fn new(
        subject: impl Into<String>,
        noise: f64,
        suite: Suite,
        truth: Vec<Label>,
    ) -> Result<Self, Error> {
        Self::check_noise(noise)?;
        faultrank_core::Error::check_length("true labels", suite.labels().len(), truth.len())?;
        if !truth[suite.trusted()].is_fail() {
            return Err(Error::TrustedPasses { row: suite.trusted() });
        }
        Ok(Self { subject: subject.into(), noise, suite, truth })
    }

    pub(crate) fn check_noise(noise: f64) -> Result<(), faultrank_core::Error> {
        let is_valid = (0.0..=1.0).contains(&noise);
        faultrank_core::Error::check_setting("noise", noise, "a share from 0 to 1", is_valid)
    }

    /// The program's name.
    pub fn subject(&self) -> &str {
        &self.subject
    }

    /// The share of labels that were meant to be wrong.
    pub fn noise(&self) -> f64 {
        self.noise
    }

    /// The suite, with its mistakes.
    pub fn suite(&self) -> &Suite {
        &self.suite
    }

    /// The true labels, by row.
    pub fn truth(&self) -> &[Label] {
        &self.truth
    }

    /// Checks the suite, answering every question truthfully.
    ///
    /// # Errors
    /// If the isolator fails.
    pub fn run(&self, isolator: &dyn Isolator) -> Result<Counts, Error> {
        let mut exchange = Exchange::new(self.suite.clone(), isolator);
        exchange.run(&mut |question: &Question| self.truth[question.row], |_| Ok(()))?;
        let transcript = exchange.transcript();

        let rows = 0..self.truth.len();
        let wrong = rows.filter(|&row| self.truth[row] != self.suite.labels()[row]);
        let by_truth = |rows: Vec<usize>| {
            let failing = rows.iter().filter(|&&row| self.truth[row].is_fail()).count();
            (failing, rows.len() - failing)
        };
        let (wrong_failing, wrong_passing) = by_truth(wrong.collect());
        let (found_failing, found_passing) = by_truth(transcript.corrections().collect());
        Ok(Counts {
            suites: 1,
            labels: self.truth.len() - 1,
            questions: transcript.answers().len(),
            wrong_failing,
            wrong_passing,
            found_failing,
            found_passing,
        })
    }
}

/// Totals over some trials. A share is `None` if there is nothing to divide by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    /// The number of suites.
    pub suites: usize,
    /// Their labels, without the trusted ones.
    pub labels: usize,
    /// The questions asked.
    pub questions: usize,
    /// Failing tests that were labelled as passing: the paper's Failing-Incorrect.
    pub wrong_failing: usize,
    /// Passing tests that were labelled as failing: the paper's Passing-Incorrect.
    pub wrong_passing: usize,
    /// How many of `wrong_failing` were corrected.
    pub found_failing: usize,
    /// How many of `wrong_passing` were corrected.
    pub found_passing: usize,
}

impl Counts {
    /// The number of wrong labels.
    pub fn wrong(&self) -> usize {
        self.wrong_failing + self.wrong_passing
    }

    /// The number of corrections.
    pub fn found(&self) -> usize {
        self.found_failing + self.found_passing
    }

    /// Corrections ÷ wrong labels: the paper's overall accuracy. Higher is better.
    pub fn share_found(&self) -> Option<f64> {
        ratio(self.found(), self.wrong())
    }

    /// The same among tests that really fail.
    pub fn share_found_failing(&self) -> Option<f64> {
        ratio(self.found_failing, self.wrong_failing)
    }

    /// The same among tests that really pass.
    pub fn share_found_passing(&self) -> Option<f64> {
        ratio(self.found_passing, self.wrong_passing)
    }

    /// Questions ÷ suites. Lower is better.
    pub fn questions_per_suite(&self) -> Option<f64> {
        ratio(self.questions, self.suites)
    }

    /// Corrections ÷ questions. Higher is better.
    pub fn hit_rate(&self) -> Option<f64> {
        ratio(self.found(), self.questions)
    }

    /// Wrong labels ÷ labels: the hit rate of asking at random.
    pub fn random_hit_rate(&self) -> Option<f64> {
        ratio(self.wrong(), self.labels)
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (found, wrong) = (self.found(), self.wrong());
        let Self { questions, suites, .. } = self;
        write!(f, "found {found} of {wrong} wrong labels in {suites} suites, asking {questions}")
    }
}

fn ratio(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

impl Sum for Counts {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), |a, b| Self {
            suites: a.suites + b.suites,
            labels: a.labels + b.labels,
            questions: a.questions + b.questions,
            wrong_failing: a.wrong_failing + b.wrong_failing,
            wrong_passing: a.wrong_passing + b.wrong_passing,
            found_failing: a.found_failing + b.found_failing,
            found_passing: a.found_passing + b.found_passing,
        })
    }
}

/// How one method did at one noise level.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Level {
    /// The method's name.
    pub method: String,
    /// The noise level.
    pub noise: f64,
    /// Each subject's name and its trials' counts, by name and then in the order given.
    pub subjects: Vec<(String, Vec<Counts>)>,
}

impl Level {
    /// The counts of all its trials together.
    pub fn total(&self) -> Counts {
        self.subjects.iter().flat_map(|(_, runs)| runs).copied().sum()
    }

    /// The counts behind a box plot: one per subject, as in the paper, or one per trial if there
    /// is a single subject.
    pub fn points(&self) -> Vec<Counts> {
        match self.subjects.as_slice() {
            [(_, runs)] => runs.clone(),
            subjects => subjects.iter().map(|(_, runs)| runs.iter().copied().sum()).collect(),
        }
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at noise {}: {}", self.method, self.noise, self.total())
    }
}

/// The result of [`evaluate`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Evaluation {
    /// By method, in the order given, and then by ascending noise.
    pub levels: Vec<Level>,
}

impl Evaluation {
    /// A method's counts over all the noise levels above 0.
    pub fn noisy(&self, method: &str) -> Counts {
        let levels = self.levels.iter().filter(|level| level.method == method && level.noise > 0.0);
        levels.map(Level::total).sum()
    }
}

/// A line for each level.
impl fmt::Display for Evaluation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<String> = self.levels.iter().map(Level::to_string).collect();
        f.write_str(&lines.join("\n"))
    }
}

/// Runs each named isolator on each trial, with truthful answers and no budget.
///
/// # Errors
/// If there are no trials, an isolator fails, or `progress` cancels.
pub fn evaluate(
    trials: &[Trial],
    methods: &[(&str, &dyn Isolator)],
    progress: &dyn Progress,
) -> Result<Evaluation, Error> {
    if trials.is_empty() {
        return Err(faultrank_core::Error::Empty { what: "suites to evaluate on" }.into());
    }
    let (done, total) = (AtomicUsize::new(0), trials.len() * methods.len());
    let mut levels = Vec::new();
    for &(method, isolator) in methods {
        let run = |trial: &Trial| {
            let counts = trial.run(isolator)?;
            progress.report("checking suites", done.fetch_add(1, Ordering::Relaxed) + 1, total)?;
            Ok(counts)
        };
        let counts: Vec<Counts> = trials.par_iter().map(run).collect::<Result<_, Error>>()?;

        // The bits of numbers that are not negative sort as the numbers do.
        let mut by_noise: BTreeMap<u64, BTreeMap<String, Vec<Counts>>> = BTreeMap::new();
        for (trial, counts) in trials.iter().zip(counts) {
            let subjects = by_noise.entry(trial.noise.abs().to_bits()).or_default();
            subjects.entry(trial.subject.clone()).or_default().push(counts);
        }
        levels.extend(by_noise.into_iter().map(|(noise, subjects)| Level {
            method: method.to_owned(),
            noise: f64::from_bits(noise),
            subjects: subjects.into_iter().collect(),
        }));
    }
    Ok(Evaluation { levels })
}
