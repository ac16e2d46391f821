//! `faultrank labels learn`.

use std::path::Path;

use anyhow::Result;
use faultrank::io::dialogue::SuiteDialogue;
use faultrank::io::{self, suite::resume_suite};
use faultrank::isonoise::{
    Careless, Error, FailureCondition, Labeller, Learn2Fix, Reference, Suite,
};
use faultrank::tables::suite::suite_records;
use faultrank::{Progress, Silent};

use super::options::{Inputs, Running};
use crate::{Context, OutputPath, terminal};

/// Where a person's labels go unless they say otherwise, so that an interrupt loses none.
const DEFAULT_OUT: &str = "learned-suite.csv";

#[derive(clap::Args)]
pub(crate) struct Learn {
    /// The program under test, run without a shell. It reads its inputs from standard input, or
    /// takes them in place of an argument `{}`, and prints one number
    #[arg(long, value_name = "CMD")]
    program: String,
    /// Inputs on which it is known to give the wrong output, such as "3 7"
    #[arg(long, value_name = "INPUT", allow_hyphen_values = true)]
    failing: Inputs,
    /// A correct program, to label the tests in place of you
    #[arg(long, value_name = "CMD")]
    reference: Option<String>,
    /// The number of labels to gather
    #[arg(long, value_name = "N", default_value_t = Learn2Fix::default().budget)]
    budget: usize,
    /// Invert this many of the reference's labels, for an experiment
    #[arg(long, value_name = "N", default_value_t = 0, requires = "reference")]
    mistakes: usize,
    /// Save the suite here after each label, and carry on from it if it exists [default without
    /// --reference: learned-suite.csv]
    #[arg(long, value_name = "FILE.csv")]
    out: Option<OutputPath>,
    #[command(flatten)]
    running: Running,
}

impl Learn {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let executable = |command: &String| self.running.executable(command, &self.failing.0);
        let program = executable(&self.program)?;
        let reference = self.reference.as_ref().map(executable).transpose()?;
        let mut suite = Learn2Fix::start(&program, &self.failing.0)?;
        let mut reference = reference.as_ref().map(|reference| Reference(reference));
        if let Some(reference) = reference {
            reference.check_fails(&suite.tests()[0])?;
        }

        let out = self.out.as_deref().or(reference.is_none().then_some(Path::new(DEFAULT_OUT)));
        if let Some(path) = out
            && let Some(saved) = resume_suite(path, &suite)?
        {
            suite = saved;
            context.note(format_args!(
                "carrying on from {}; remove it to start afresh",
                path.display()
            ));
        }
        let save = |suite: &Suite| match out {
            Some(path) => io::save(path, &suite_records(suite)).map_err(Error::custom),
            None => Ok(()),
        };

        let heading = |row| format!("Test {row} of {}", self.budget);
        let mut person = SuiteDialogue::new(terminal::console(), suite.inputs().clone(), &heading);
        let bar = context.progress();
        // A bar would draw over the questions.
        let (labeller, progress): (&mut dyn Labeller, &dyn Progress) = match &mut reference {
            Some(reference) => (reference, &bar),
            None => (&mut person, &Silent),
        };
        let mut labeller = Careless::new(labeller, self.mistakes, self.budget, context.seed)?;
        let learning =
            Learn2Fix { budget: self.budget, seed: context.seed, ..Learn2Fix::default() };
        // Before the first question, so that no answer is given that cannot be kept.
        save(&suite)?;
        let ending = learning.extend(&mut suite, &program, &mut labeller, save, progress)?;
        drop(bar);

        let place = out.map_or(String::new(), |path| format!(" in {}", path.display()));
        context.note(format_args!("{} tests{place}; {ending}", suite.tests().len()));
        let inverted = (0..suite.tests().len()).filter(|&row| labeller.errs_on(row));
        let inverted: Vec<_> = inverted.map(|row| row.to_string()).collect();
        if !inverted.is_empty() {
            context.note(format_args!("inverted the labels of rows {}", inverted.join(", ")));
        }
        context
            .note(format_args!("the oracle says that a test\n{}", FailureCondition::learn(&suite)));
        context.print(&suite_records(&suite))
    }
}
