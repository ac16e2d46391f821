//! Questions, and whoever answers them.

use std::fmt;

use serde::Serialize;

use super::log::Verdict;
use crate::audit::error::Error;

/// What is this row's class?
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Question {
    /// The row.
    pub row: usize,
    /// Its label.
    pub given: usize,
    /// As [`Suspect::suggested`](crate::audit::Suspect::suggested).
    pub suggested: usize,
    /// Whether it was drawn at random, to estimate how many labels are wrong.
    pub is_random: bool,
}

/// What a [`Reviewer`] says to a [`Question`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reply {
    /// The answer.
    Verdict(Verdict),
    /// Ask the previous question again. Its answer stands unless another, not unsure, is given.
    Back,
    /// No more questions for now.
    Stop,
}

/// Whoever takes a second look. A closure from `&Question` to [`Verdict`] is one.
pub trait Reviewer {
    /// Replies to a question.
    ///
    /// # Errors
    /// If no reply can be had. The answers so far are kept.
    fn ask(&mut self, question: &Question) -> Result<Reply, Error>;
}

impl<F: FnMut(&Question) -> Verdict> Reviewer for F {
    fn ask(&mut self, question: &Question) -> Result<Reply, Error> {
        Ok(Reply::Verdict(self(question)))
    }
}

/// Why the questions ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ending {
    /// Corrections have become rare, or every label was asked about.
    Settled,
    /// The budget of questions is used up.
    BudgetSpent,
    /// The reviewer stopped.
    Stopped,
    /// The prepared answers have none for the next question.
    OutOfAnswers,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Settled => "nothing more is worth asking",
            Self::BudgetSpent => "the budget of questions is used up",
            Self::Stopped => "stopped before the end",
            Self::OutOfAnswers => "the answers ran out, and more labels are worth a look",
        })
    }
}
