//! The paper's Algorithms 1 and 2.

use std::cmp::Reverse;

use faultrank_core::{SeededRng, seeded};
use rayon::prelude::*;

use crate::{
    Arithmetic, Error, Isolator, Label, Mutator, Oracle, OracleLearner, Program, Suite, Suspect,
    Test, Transcript, TreeLearner,
};

/// The largest N, which bounds memory.
const MAX_MUTANTS: usize = 100_000;

/// ISONOISE, from "Isolating Noisy Labelled Test Cases in Human-in-the-Loop Oracle Learning".
///
/// Tests whose [disagreement](Self::disagreements) exceeds D are set aside, and an intermediate
/// oracle is trained on the rest. Those that it calls failing, or labels differently, are asked
/// about, by descending disagreement and then by row. A correction starts a new pass.
///
/// Unlike Algorithm 1 as printed, it ends after any pass without a correction, and never repeats
/// a question.
#[derive(Clone, Copy)]
pub struct Isonoise<'a> {
    /// D: the disagreement that a suspect exceeds. The paper's is 15.
    pub threshold: usize,
    /// N: the number of mutants, and so of oracles, per test. The paper's is 20.
    pub mutants: usize,
    /// Seeds the mutants.
    pub seed: u64,
    /// Trains the oracles.
    pub learner: &'a dyn OracleLearner,
    /// Makes the mutants.
    pub mutator: &'a dyn Mutator,
    /// Gives the mutants their outputs. Without it, an output is mutated like any other number.
    /// So are those of a test's remaining mutants, once the program has crashed or hung on one.
    pub program: Option<&'a dyn Program>,
}

impl Default for Isonoise<'_> {
    fn default() -> Self {
        let (learner, mutator) = (&TreeLearner, &Arithmetic);
        Self { threshold: 15, mutants: 20, seed: 0, learner, mutator, program: None }
    }
}

impl Isonoise<'_> {
    /// The most tests that it takes. Every pass trains N oracles for each test, so its time grows
    /// with the square of their number.
    pub const MAX_TESTS: usize = 2000;

    /// Algorithm 2 for each row: how many of N oracles contradict the test's label. Each oracle is
    /// trained with the test replaced by a mutant, which the whole suite's oracle labels. Higher
    /// is more suspect. The trusted test scores 0.
    ///
    /// # Errors
    /// If N is not from 1 to 100,000, there are over [`MAX_TESTS`](Self::MAX_TESTS) tests, or the
    /// learner or program fails.
    pub fn disagreements(&self, suite: &Suite) -> Result<Vec<usize>, Error> {
        let is_valid = (1..=MAX_MUTANTS).contains(&self.mutants);
        let mutants = self.mutants as f64;
        faultrank_core::Error::check_setting("mutants", mutants, "from 1 to 100,000", is_valid)?;
        if suite.tests().len() > Self::MAX_TESTS {
            return Err(Error::TooManyForIsonoise {
                limit: Self::MAX_TESTS,
                found: suite.tests().len(),
            });
        }

        let examples = suite.examples();
        let oracle = self.learner.train(&examples)?;
        // Each pass must draw new mutants. It has different labels, so they serve as its seed.
        let pass = hash_of(suite.labels());
        let score = |row: usize| {
            if row == suite.trusted() {
                return Ok(0);
            }
            let mut others = examples.clone();
            let (test, label) = others.remove(row);
            let mutants =
                self.mutants(test, &*oracle, &mut seeded(self.seed, pass + row as u64))?;
            let predictions = self.learner.predict_with_each(&others, &mutants, test)?;
            Ok(predictions.iter().filter(|&&predicted| predicted != label).count())
        };
        (0..examples.len()).into_par_iter().map(score).collect()
    }

    fn mutants(
        &self,
        test: &Test,
        oracle: &dyn Oracle,
        rng: &mut SeededRng,
    ) -> Result<Vec<(Test, Label)>, Error> {
        let mut program = self.program;
        let width = test.inputs().len();
        let mut mutants = Vec::with_capacity(self.mutants);
        for _ in 0..self.mutants {
            let mut mutant = test.clone();
            let (inputs, output) = mutant.values_mut().split_at_mut(width);
            self.mutator.mutate(inputs, rng);
            let real_output = match program {
                Some(program) => program.run(inputs)?,
                None => None,
            };
            match real_output {
                Some(real) => output[0] = real,
                None => {
                    program = None;
                    self.mutator.mutate(output, rng);
                }
            }
            let label = oracle.predict(&mutant)?;
            mutants.push((mutant, label));
        }
        Ok(mutants)
    }
}

/// A multiplicative hash, below 2⁶³ so that a row's number can be added to it.
fn hash_of(labels: &[Label]) -> u64 {
    /// 2⁶⁴ over the golden ratio.
    const MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;
    let mut hash = 0_u64;
    for label in labels {
        hash = (hash + u64::from(label.is_fail()) + 1).wrapping_mul(MULTIPLIER) >> 1;
    }
    hash
}

impl Isolator for Isonoise<'_> {
    fn suspects(&self, transcript: &Transcript) -> Result<Vec<Suspect>, Error> {
        let suite = transcript.corrected();
        let scores = self.disagreements(&suite)?;
        let (threshold, is_valid) = (self.threshold as f64, self.threshold < self.mutants);
        let expected = "below the number of mutants, or nothing can be suspected";
        faultrank_core::Error::check_setting("threshold", threshold, expected, is_valid)?;

        let examples = suite.examples();
        let (mut suspected, others): (Vec<usize>, Vec<usize>) =
            (0..scores.len()).partition(|&row| scores[row] > self.threshold);
        suspected.sort_by_key(|&row| Reverse(scores[row]));
        let others: Vec<_> = others.into_iter().map(|row| examples[row]).collect();
        let intermediate = self.learner.train(&others)?;

        let mut suspects = Vec::new();
        for row in suspected {
            let (test, label) = examples[row];
            let predicted = intermediate.predict(test)?;
            if predicted.is_fail() || predicted != label {
                suspects.push(Suspect { row, chance_wrong: None });
            }
        }
        Ok(suspects)
    }

    fn uses_confirmations(&self) -> bool {
        false
    }
}
