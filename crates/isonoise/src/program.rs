//! The program under test, and a correct one that labels its tests.

use crate::{Error, Label, Labeller, Number, Question, Reply, Test};

/// A program with numeric inputs and one numeric output. A closure from `&[Number]` to
/// `Option<Number>` is one, and `faultrank-io` runs executables.
pub trait Program: Sync {
    /// The output, or `None` if the program crashes, hangs or gives no number for these inputs.
    ///
    /// # Errors
    /// If it cannot be run at all.
    fn run(&self, inputs: &[Number]) -> Result<Option<Number>, Error>;
}

impl<F: Fn(&[Number]) -> Option<Number> + Sync> Program for F {
    fn run(&self, inputs: &[Number]) -> Result<Option<Number>, Error> {
        Ok(self(inputs))
    }
}

/// Runs a program on inputs that must give an output.
pub(crate) fn required_output(
    program: &dyn Program,
    role: &'static str,
    inputs: &[Number],
) -> Result<Number, Error> {
    program.run(inputs)?.ok_or_else(|| Error::NoOutput { program: role, inputs: spelled(inputs) })
}

fn spelled(inputs: &[Number]) -> String {
    inputs.iter().map(Number::to_string).collect::<Vec<_>>().join(" ")
}

/// Labels by a correct program: a test fails if its output differs at all from that program's.
/// It is unsure of a test for which that program gives no number.
#[derive(Clone, Copy)]
pub struct Reference<'a>(pub &'a dyn Program);

impl Reference<'_> {
    /// Checks that a test fails, before it is trusted to.
    ///
    /// # Errors
    /// If the reference gives the same output, or none.
    pub fn check_fails(&self, test: &Test) -> Result<(), Error> {
        let output = required_output(self.0, "reference", test.inputs())?;
        if output == test.output() {
            return Err(Error::NotFailing { inputs: spelled(test.inputs()), output });
        }
        Ok(())
    }
}

impl Labeller for Reference<'_> {
    fn ask(&mut self, question: &Question) -> Result<Reply, Error> {
        let expected = self.0.run(question.test.inputs())?;
        let label = expected.map(|expected| Label::failing_if(expected != question.test.output()));
        Ok(label.map_or(Reply::Unsure, Reply::Label))
    }
}
