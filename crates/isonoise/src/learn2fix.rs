//! Learn2Fix's loop, which grows a labelled suite from one failing input (Böhme,
//! Geethal and Pham, *Human-In-The-Loop Automatic Program Repair*, 2020).

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use faultrank_core::{Progress, SeededRng, seeded};
use rand::Rng;

use crate::dialogue::{Asker, converse};
use crate::exchange::question_about;
use crate::program::required_output;
use crate::{
    Arithmetic, Ending, Error, Label, Labeller, Mutator, Number, Oracle, OracleLearner, Program,
    Question, Suite, Test, TreeLearner,
};

/// The committee has two oracles for each of this many mutants.
const COMMITTEE_MUTANTS: usize = 10;

/// How many runs in a row may give no output, and how many questions in a row no label.
const PATIENCE: usize = 50;

/// Learn2Fix: learns an oracle from one failing input, asking mostly about likely failures.
///
/// It mutates the trusted test (half the time) or any test labelled failing, and runs the program
/// on the mutant. It asks for a label if the oracle says fail, if over 90% of more than 10 labels
/// are failing, or if at least half of a committee says fail. The committee is 20 oracles: each of
/// 10 fresh mutants is added to the suite once as passing and once as failing.
///
/// ```
/// use faultrank_core::Silent;
/// use faultrank_isonoise::{Error, FailureCondition, Learn2Fix, Number, Reference};
///
/// let buggy = |inputs: &[Number]| Some(inputs[0]);
/// let correct = |inputs: &[Number]| Some(inputs[0].to_whole()?.checked_abs()?.into());
///
/// let mut suite = Learn2Fix::start(&buggy, &[Number::from(-4)])?;
/// Learn2Fix::default().extend(&mut suite, &buggy, &mut Reference(&correct), |_| Ok(()), &Silent)?;
/// assert!(FailureCondition::learn(&suite).to_string().starts_with("fails if x0 <= "));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Learn2Fix<'a> {
    /// The number of labels to gather, besides the trusted test's. The paper's is 20.
    pub budget: usize,
    /// How many mutants to try for each question before giving up; 2,000 by default.
    pub attempts: usize,
    /// The most time to spend searching, not counting the labeller's. The paper's is 10 minutes.
    /// Only a run that reaches it depends on the machine.
    pub time_limit: Duration,
    /// Seeds the mutants.
    pub seed: u64,
    /// Trains the oracles.
    pub learner: &'a dyn OracleLearner,
    /// Makes the mutants.
    pub mutator: &'a dyn Mutator,
}

impl Default for Learn2Fix<'_> {
    fn default() -> Self {
        Self {
            budget: 20,
            attempts: 2000,
            time_limit: Duration::from_secs(600),
            seed: 0,
            learner: &TreeLearner,
            mutator: &Arithmetic,
        }
    }
}

impl Learn2Fix<'_> {
    /// The suite that holds just the trusted failing test.
    ///
    /// # Errors
    /// If the program gives no number for these inputs.
    pub fn start(program: &dyn Program, failing: &[Number]) -> Result<Suite, Error> {
        let output = required_output(program, "program", failing)?;
        Suite::new([(Test::new(failing.iter().copied(), output), Label::Fail)], 0)
    }

    /// Adds tests to a suite, calling `save` after each label. A suite that was cut short carries
    /// on where it stopped. Inputs on which the program crashes or hangs are passed over, and 50
    /// of them in a row end the search.
    ///
    /// # Errors
    /// If the program cannot be run, `progress` cancels, or the learner, labeller or `save` fails.
    /// The labels so far stay in the suite.
    pub fn extend(
        &self,
        suite: &mut Suite,
        program: &dyn Program,
        labeller: &mut dyn Labeller,
        mut save: impl FnMut(&Suite) -> Result<(), Error>,
        progress: &dyn Progress,
    ) -> Result<Ending, Error> {
        let mut search = Search {
            settings: self,
            suite,
            program,
            save: &mut save,
            progress,
            pending: None,
            unlabelled: Vec::new(),
            time_left: self.time_limit,
            runs_without_output: 0,
        };
        converse(&mut search, labeller)
    }
}

struct Search<'a> {
    settings: &'a Learn2Fix<'a>,
    suite: &'a mut Suite,
    program: &'a dyn Program,
    save: &'a mut dyn FnMut(&Suite) -> Result<(), Error>,
    progress: &'a dyn Progress,
    pending: Option<Test>,
    /// The tests on which the labeller had no opinion, each with the row that it would have taken.
    unlabelled: Vec<(usize, Test)>,
    time_left: Duration,
    runs_without_output: usize,
}

impl Search<'_> {
    /// The next test to ask about, or why there is none.
    fn find(&mut self) -> Result<Result<Test, Ending>, Error> {
        let (row, started) = (self.suite.tests().len(), Instant::now());
        let unsure = self.unlabelled.iter().filter(|(at, _)| *at == row).count();
        // A stream for each question, so that resuming asks what an unbroken run would have.
        let rng = &mut seeded(self.settings.seed, ((unsure as u64) << 32) + row as u64);
        let known = self.suite.tests().iter().chain(self.unlabelled.iter().map(|(_, test)| test));
        let mut seen: BTreeSet<Vec<Number>> = known.map(|test| test.inputs().to_vec()).collect();
        let oracle = self.settings.learner.train(&self.suite.examples())?;
        let committee = self.committee(rng, started)?;

        for attempt in 0..self.settings.attempts {
            if unsure >= PATIENCE || self.runs_without_output >= PATIENCE {
                return Ok(Err(Ending::NoResponse));
            }
            if started.elapsed() >= self.time_left {
                return Ok(Err(Ending::OutOfTime));
            }
            self.progress.report("looking for a test", attempt, self.settings.attempts)?;
            let inputs = self.mutant(rng);
            if seen.insert(inputs.clone())
                && let Some(test) = self.run(inputs)?
                && self.is_worth_asking(&test, &*oracle, &committee)?
            {
                self.time_left = self.time_left.saturating_sub(started.elapsed());
                return Ok(Ok(test));
            }
        }
        Ok(Err(Ending::Settled))
    }

    fn failing_rows(&self) -> Vec<usize> {
        let labels = self.suite.labels();
        (0..labels.len()).filter(|&row| labels[row].is_fail()).collect()
    }

    fn mutant(&self, rng: &mut SeededRng) -> Vec<Number> {
        let failing = self.failing_rows();
        let any = failing[rng.random_range(0..failing.len())];
        let parent = if rng.random() { self.suite.trusted() } else { any };
        let mut inputs = self.suite.tests()[parent].inputs().to_vec();
        self.settings.mutator.mutate(&mut inputs, rng);
        inputs
    }

    fn run(&mut self, inputs: Vec<Number>) -> Result<Option<Test>, Error> {
        let output = self.program.run(&inputs)?;
        self.runs_without_output = if output.is_some() { 0 } else { self.runs_without_output + 1 };
        Ok(output.map(|output| Test::new(inputs, output)))
    }

    fn committee(
        &mut self,
        rng: &mut SeededRng,
        started: Instant,
    ) -> Result<Vec<Box<dyn Oracle>>, Error> {
        let mut members = Vec::new();
        while members.len() < 2 * COMMITTEE_MUTANTS
            && self.runs_without_output < PATIENCE
            && started.elapsed() < self.time_left
        {
            let Some(mutant) = self.run(self.mutant(rng))? else { continue };
            for label in [Label::Pass, Label::Fail] {
                let mut examples = self.suite.examples();
                examples.push((&mutant, label));
                members.push(self.settings.learner.train(&examples)?);
            }
        }
        Ok(members)
    }

    fn is_worth_asking(
        &self,
        test: &Test,
        oracle: &dyn Oracle,
        committee: &[Box<dyn Oracle>],
    ) -> Result<bool, Error> {
        let labels = self.suite.labels().len();
        let lacks_passes = labels > 10 && 10 * self.failing_rows().len() > 9 * labels;
        if lacks_passes || oracle.predict(test)?.is_fail() {
            return Ok(true);
        }
        let votes = committee.iter().map(|member| Ok(usize::from(member.predict(test)?.is_fail())));
        Ok(2 * votes.sum::<Result<usize, Error>>()? >= committee.len())
    }
}

impl Asker for Search<'_> {
    fn next(&mut self) -> Result<Result<Question, Ending>, Error> {
        let row = self.suite.tests().len();
        if row > self.settings.budget {
            return Ok(Err(Ending::BudgetSpent));
        }
        let found = match self.pending.take() {
            Some(test) => Ok(test),
            None => self.find()?,
        };
        self.pending = found.clone().ok();
        Ok(found.map(|test| Question { row, test, label: None, chance_wrong: None }))
    }

    fn earlier(&self, steps: usize) -> Option<Question> {
        let rows = (0..self.suite.tests().len()).filter(|&row| row != self.suite.trusted());
        rows.rev().nth(steps - 1).map(|row| question_about(self.suite, row))
    }

    fn record(&mut self, question: Question, label: Option<Label>) -> Result<(), Error> {
        self.pending = None;
        match label {
            Some(label) if question.label.is_some() => self.suite.relabel(question.row, label)?,
            Some(label) => self.suite.push(question.test, label)?,
            None => self.unlabelled.push((question.row, question.test)),
        }
        (self.save)(self.suite)
    }
}
