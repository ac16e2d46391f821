//! The dialogue at the terminal.

use std::io::{self, BufRead, IsTerminal, Read, Write};

use faultrank::Columns;
use faultrank::isonoise::{Error, Labeller, Question, Reply};

use crate::terminal::harmless;

const HELP: &str = "Type p if the output is right and the test passes, or f if it is wrong and the \
                    test fails.\nu: unsure, skip it   b: back to the previous question   q: quit";

/// Replies that mean nothing, in a row, before input is taken to be a stray pipe.
const MAX_RETRIES: usize = 20;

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

        for _ in 0..MAX_RETRIES {
            write!(screen, "pass or fail? [p/f/u/b/q] ")?;
            let mut line = Vec::new();
            let is_end = io::stdin().lock().take(1024).read_until(b'\n', &mut line)? == 0;
            let word = String::from_utf8_lossy(&line).trim().to_lowercase();
            if is_end || !io::stdin().is_terminal() {
                writeln!(screen, "{}", harmless(&word))?;
            }
            match (word.as_str(), word.parse()) {
                _ if is_end => return Ok(Reply::Stop),
                (_, Ok(label)) => return Ok(Reply::Label(label)),
                ("u" | "unsure" | "s" | "skip", _) => return Ok(Reply::Unsure),
                ("b" | "back", _) => return Ok(Reply::Back),
                ("q" | "quit", _) => return Ok(Reply::Stop),
                _ => writeln!(screen, "{HELP}")?,
            }
        }
        Err(io::Error::other(format!("{MAX_RETRIES} replies in a row were not p, f, u, b or q")))
    }
}

impl Labeller for Person<'_> {
    fn ask(&mut self, question: &Question) -> Result<Reply, Error> {
        self.converse(question).map_err(Error::custom)
    }
}
