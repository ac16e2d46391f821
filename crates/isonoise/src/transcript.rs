//! What an exchange has established, and its saved form.

use std::fmt;

use faultrank_core::saved::{Format, Header};
use serde::{Deserialize, Serialize, Serializer};

use crate::{Error, Label, Suite};

const FORMAT: Format = Format { name: "faultrank-exchange", version: 1, oldest: 1 };

/// The reply to one question.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answer {
    /// The row that was asked about.
    pub row: usize,
    /// Its label on a second look; `None` if the person was unsure.
    pub label: Option<Label>,
}

/// A suite as it was given, and the answers about it so far. It is the whole state of an
/// [`Exchange`](crate::Exchange), and does not depend on the isolator.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transcript {
    given: Suite,
    answers: Vec<Answer>,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    #[serde(flatten)]
    header: Header,
    suite: Suite,
    answers: Vec<Answer>,
}

impl From<Suite> for Transcript {
    fn from(given: Suite) -> Self {
        Self { given, answers: Vec::new() }
    }
}

/// As the saved form of [`to_json`](Transcript::to_json).
impl Serialize for Transcript {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let header = FORMAT.header();
        let saved = Saved { header, suite: self.given.clone(), answers: self.answers.clone() };
        saved.serialize(serializer)
    }
}

impl fmt::Display for Transcript {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} asked, {} corrected", self.answers.len(), self.corrections().count())
    }
}

impl Transcript {
    /// The suite with its original labels.
    pub fn given(&self) -> &Suite {
        &self.given
    }

    /// The latest answer about each row that was asked about, in the order of asking.
    pub fn answers(&self) -> &[Answer] {
        &self.answers
    }

    /// The rows whose labels turned out to be wrong, in the order of asking.
    pub fn corrections(&self) -> impl Iterator<Item = usize> {
        let differs = |answer: &&Answer| answer.label == Some(!self.given.labels()[answer.row]);
        self.answers.iter().filter(differs).map(|answer| answer.row)
    }

    /// The suite with those labels put right. Train the final oracle on it.
    pub fn corrected(&self) -> Suite {
        let mut suite = self.given.clone();
        for row in self.corrections() {
            suite.relabel(row, !suite.labels()[row]).expect("`record` checked the row");
        }
        suite
    }

    /// For each row, whether its label is certain: it is the trusted test's, or it was answered.
    pub fn confirmed(&self) -> Vec<bool> {
        let mut confirmed = vec![false; self.given.tests().len()];
        for answer in &self.answers {
            confirmed[answer.row] = answer.label.is_some();
        }
        confirmed[self.given.trusted()] = true;
        confirmed
    }

    /// Stores an answer, and returns the one about the same row that it replaces.
    pub(crate) fn record(&mut self, answer: Answer) -> Result<Option<Answer>, Error> {
        self.given.check_row(answer.row)?;
        if answer.row == self.given.trusted() && answer.label == Some(Label::Pass) {
            return Err(Error::TrustedPasses { row: answer.row });
        }
        if let Some(earlier) = self.answers.iter_mut().find(|earlier| earlier.row == answer.row) {
            return Ok(Some(std::mem::replace(earlier, answer)));
        }
        self.answers.push(answer);
        Ok(None)
    }

    /// The saved form, which states its version. Numbers are strings, so that any JSON tool keeps
    /// them exact.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("every key is a string")
    }

    /// Reads the saved form.
    ///
    /// # Errors
    /// If it is something else, is damaged, or comes from a later release.
    pub fn from_json(json: &str) -> Result<Self, Error> {
        let saved: Saved = FORMAT.load_object(json)?;
        if saved.answers.len() > saved.suite.tests().len() {
            return Err(FORMAT.damaged("it has more answers than tests").into());
        }
        let mut transcript = Self::from(saved.suite);
        saved.answers.into_iter().try_for_each(|answer| transcript.record(answer).map(drop))?;
        Ok(transcript)
    }
}
