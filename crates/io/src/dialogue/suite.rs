//! The dialogue about a suite's tests.

use std::io;

use faultrank_core::Columns;
use faultrank_isonoise::{Error, Labeller, Question, Reply};

use super::console::{Console, Key};

const HELP: &str = "Type p if the output is right and the test passes, or f if it is wrong and the \
                    test fails.\nu: unsure, skip it   b: back to the previous question   q: quit";

/// A person as a [`Labeller`] of tests.
///
/// It shows neither a test's first label nor how doubtful that is, so that a second look is a
/// fresh one.
pub struct SuiteDialogue<'a> {
    console: Console<'a>,
    inputs: Columns,
    heading: &'a dyn Fn(usize) -> String,
}

impl<'a> SuiteDialogue<'a> {
    /// `inputs` names a test's inputs, and `heading` introduces the question about a row.
    pub fn new(
        console: Console<'a>,
        inputs: Columns,
        heading: &'a dyn Fn(usize) -> String,
    ) -> Self {
        Self { console, inputs, heading }
    }

    fn converse(&mut self, question: &Question) -> io::Result<Reply> {
        let inputs = self.inputs.names().zip(question.test.inputs());
        let inputs: Vec<_> = inputs.map(|(name, value)| format!("{name} = {value}")).collect();
        let heading = (self.heading)(question.row);
        let output = question.test.output();
        self.console.start_question(HELP)?;
        self.console.show(&format!("{heading}:  {}  ->  output {output}", inputs.join(", ")))?;
        let reply = self.console.ask("pass or fail? [p/f/u/b/q]", HELP, parse_reply)?;
        Ok(reply.unwrap_or(Reply::Stop))
    }
}

fn parse_reply(text: &str) -> Option<Reply> {
    match Key::of(text) {
        Some(Key::Unsure) => Some(Reply::Unsure),
        Some(Key::Back) => Some(Reply::Back),
        Some(Key::Quit) => Some(Reply::Stop),
        None => text.parse().ok().map(Reply::Label),
    }
}

impl Labeller for SuiteDialogue<'_> {
    fn ask(&mut self, question: &Question) -> Result<Reply, Error> {
        self.converse(question).map_err(Error::custom)
    }
}
