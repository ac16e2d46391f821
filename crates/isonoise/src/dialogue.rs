//! Questions, whoever answers them, and the loop between the two.

use std::fmt;

use serde::Serialize;

use crate::{Error, Label, Test};

/// How often a labeller may go back in one dialogue, so that every dialogue ends.
const MAX_STEPS_BACK: usize = 200;

/// Does this test pass or fail?
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Question {
    /// The test's row in the suite, or the row that it will take.
    pub row: usize,
    /// The test.
    pub test: Test,
    /// Its label at present, if it has one.
    pub label: Option<Label>,
    /// The probability that this label is wrong, if the isolator gives one.
    pub chance_wrong: Option<f64>,
}

/// What a [`Labeller`] says to a [`Question`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reply {
    /// The test's label.
    Label(Label),
    /// No opinion: the test stays as it is, and is not asked about again.
    Unsure,
    /// Ask the previous question again. Its answer stands until another is given. Going back more
    /// than 200 times ends the dialogue.
    Back,
    /// No more questions for now.
    Stop,
}

/// Whoever labels or relabels tests. A closure from `&Question` to [`Label`] is one.
pub trait Labeller {
    /// Replies to a question.
    ///
    /// # Errors
    /// If no reply can be had. The answers so far are kept.
    fn ask(&mut self, question: &Question) -> Result<Reply, Error>;
}

impl<F: FnMut(&Question) -> Label> Labeller for F {
    fn ask(&mut self, question: &Question) -> Result<Reply, Error> {
        Ok(Reply::Label(self(question)))
    }
}

/// Why the questions ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ending {
    /// Nothing more is worth asking.
    Settled,
    /// The budget of questions is used up.
    BudgetSpent,
    /// The labeller stopped.
    Stopped,
    /// The program gave no number, or the labeller no opinion, too many times.
    NoResponse,
    /// The search for tests took too long.
    OutOfTime,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Settled => "nothing more is worth asking",
            Self::BudgetSpent => "the budget of questions is used up",
            Self::Stopped => "stopped before the end",
            Self::NoResponse => "too many new tests had no output or no label",
            Self::OutOfTime => "the search for tests ran out of time",
        })
    }
}

/// The side of a dialogue that asks.
pub(crate) trait Asker {
    /// The next new question, or why there is none. It stays the same until something is recorded.
    fn next(&mut self) -> Result<Result<Question, Ending>, Error>;

    /// The question from `steps` answers ago, counting from 1.
    fn earlier(&self, steps: usize) -> Option<Question>;

    /// Stores an answer safely; `None` is no opinion.
    fn record(&mut self, question: Question, label: Option<Label>) -> Result<(), Error>;
}

/// Puts questions to a labeller until one of the two ends it.
pub(crate) fn converse(
    asker: &mut dyn Asker,
    labeller: &mut dyn Labeller,
) -> Result<Ending, Error> {
    // How far back the labeller is now, and how often it has gone back in all.
    let mut steps = 0;
    let mut times_back = 0;
    loop {
        let earlier = if steps > 0 { asker.earlier(steps) } else { None };
        let question = match earlier {
            Some(question) => question,
            None => match asker.next()? {
                Ok(question) => question,
                Err(ending) => return Ok(ending),
            },
        };
        match labeller.ask(&question)? {
            Reply::Back if times_back < MAX_STEPS_BACK => {
                steps += usize::from(asker.earlier(steps + 1).is_some());
                times_back += 1;
                continue;
            }
            Reply::Back | Reply::Stop => return Ok(Ending::Stopped),
            Reply::Label(label) => asker.record(question, Some(label))?,
            Reply::Unsure if steps == 0 => asker.record(question, None)?,
            Reply::Unsure => {}
        }
        steps = 0;
    }
}
