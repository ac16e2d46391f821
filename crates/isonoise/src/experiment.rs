//! Suites with known mistakes, made as in the paper.

use std::collections::BTreeSet;

use faultrank_core::{Progress, Silent, seeded};
use rand::RngCore;

use crate::{Error, Labeller, Learn2Fix, Number, Program, Question, Reference, Reply, Trial};

/// A labeller that inverts another's answers about some rows.
pub struct Careless<'a> {
    careful: &'a mut dyn Labeller,
    rows: BTreeSet<usize>,
}

impl<'a> Careless<'a> {
    /// Errs on `mistakes` of the rows from 1 to `budget`, chosen at random. A suite that ends
    /// early may have fewer.
    ///
    /// # Errors
    /// If there are more mistakes than rows, or more rows than a suite can hold.
    pub fn new(
        careful: &'a mut dyn Labeller,
        mistakes: usize,
        budget: usize,
        seed: u64,
    ) -> Result<Self, Error> {
        let check = faultrank_core::Error::check_setting;
        check("budget", budget as f64, "below 20,000", budget < crate::MAX_TESTS)?;
        check("mistakes", mistakes as f64, "at most the budget of questions", mistakes <= budget)?;
        let rows = rand::seq::index::sample(&mut seeded(seed, u64::MAX), budget, mistakes);
        Ok(Self { careful, rows: rows.into_iter().map(|row| row + 1).collect() })
    }

    /// Whether it errs on a row.
    pub fn errs_on(&self, row: usize) -> bool {
        self.rows.contains(&row)
    }
}

impl Labeller for Careless<'_> {
    fn ask(&mut self, question: &Question) -> Result<Reply, Error> {
        Ok(match self.careful.ask(question)? {
            Reply::Label(label) if self.errs_on(question.row) => Reply::Label(!label),
            reply => reply,
        })
    }
}

/// The paper's way to make [`Trial`]s: Learn2Fix, labelled by a correct program, with some of the
/// answers inverted.
#[derive(Clone)]
pub struct Experiment<'a> {
    /// The shares of Learn2Fix's budget that are answered wrongly: by default 0 and the paper's
    /// 0.05, 0.1 and 0.2. Each is rounded to a whole number of mistakes.
    pub noise_levels: Vec<f64>,
    /// The number of suites at each level. The paper's is 30.
    pub runs: usize,
    /// The loop that makes each suite. Its seed seeds the whole experiment.
    pub learning: Learn2Fix<'a>,
}

impl Default for Experiment<'_> {
    fn default() -> Self {
        Self { noise_levels: vec![0.0, 0.05, 0.1, 0.2], runs: 30, learning: Learn2Fix::default() }
    }
}

impl Experiment<'_> {
    /// The trials of one buggy program, which `subject` names.
    ///
    /// # Errors
    /// If a noise level is outside 0 to 1, the programs agree on `failing` or cannot be run, or
    /// `progress` cancels.
    pub fn trials(
        &self,
        subject: &str,
        program: &dyn Program,
        reference: &dyn Program,
        failing: &[Number],
        progress: &dyn Progress,
    ) -> Result<Vec<Trial>, Error> {
        let (start, mut reference) = (Learn2Fix::start(program, failing)?, Reference(reference));
        reference.check_fails(&start.tests()[0])?;
        let (budget, total) =
            (self.learning.budget, self.noise_levels.len().saturating_mul(self.runs));
        let mut trials = Vec::new();
        for &noise in self.noise_levels.iter().flat_map(|n| std::iter::repeat_n(n, self.runs)) {
            Trial::check_noise(noise)?;
            progress.report("making suites", trials.len(), total)?;
            let seed = seeded(self.learning.seed, trials.len() as u64).next_u64();
            let mistakes = (noise * budget as f64).round() as usize;
            let mut careless = Careless::new(&mut reference, mistakes, budget, seed)?;
            let (learning, mut suite) = (Learn2Fix { seed, ..self.learning }, start.clone());
            learning.extend(&mut suite, program, &mut careless, |_| Ok(()), &Silent)?;

            let labels = suite.labels().iter().enumerate();
            let truth =
                labels.map(|(row, &l)| if careless.errs_on(row) { !l } else { l }).collect();
            trials.push(Trial::new(subject, noise, suite, truth)?);
        }
        progress.report("making suites", total, total)?;
        Ok(trials)
    }
}
