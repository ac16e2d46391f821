//! The dialogue about a suite's tests.

use std::io::{self, Write};

use faultrank::Columns;
use faultrank::isonoise::{Error, Labeller, Question, Reply};

use super::prompt::{Key, ask};
use crate::terminal::harmless;

const HELP: &str = "Type p if the output is right and the test passes, or f if it is wrong and the \
                    test fails.\nu: unsure, skip it   b: back to the previous question   q: quit";

/// Asks on standard error and reads standard input.
///
/// It shows neither a test's first label nor how doubtful that is, so that a second look is a
/// fresh one.
pub(super) struct Person<'a> {
    inputs: Columns,
    heading: &'a dyn Fn(usize) -> String,
    has_seen_help: bool,
}

impl<'a> Person<'a> {
    /// `heading` introduces the question about a row.
    pub(super) fn new(inputs: Columns, heading: &'a dyn Fn(usize) -> String) -> Self {
        Self { inputs, heading, has_seen_help: false }
    }

    fn converse(&mut self, question: &Question) -> io::Result<Reply> {
        let mut screen = io::stderr();
        if !std::mem::replace(&mut self.has_seen_help, true) {
            writeln!(screen, "{HELP}")?;
        }
        let inputs = self.inputs.names().zip(question.test.inputs());
        let inputs: Vec<_> = inputs.map(|(name, value)| format!("{name} = {value}")).collect();
        let (heading, output) = ((self.heading)(question.row), question.test.output());
        let test = format!("{heading}:  {}  ->  output {output}", inputs.join(", "));
        writeln!(screen, "\n{}", harmless(&test))?;

        let understand = |text: &str| match Key::of(text) {
            Some(Key::Unsure) => Some(Reply::Unsure),
            Some(Key::Back) => Some(Reply::Back),
            Some(Key::Quit) => Some(Reply::Stop),
            None => text.parse().ok().map(Reply::Label),
        };
        Ok(ask("pass or fail? [p/f/u/b/q]", HELP, understand)?.unwrap_or(Reply::Stop))
    }
}

impl Labeller for Person<'_> {
    fn ask(&mut self, question: &Question) -> Result<Reply, Error> {
        self.converse(question).map_err(Error::custom)
    }
}
