//! What a review has established, and its saved form.

use std::collections::HashSet;
use std::fmt;

use faultrank_core::Columns;
use faultrank_core::saved::{Format, Header};
use serde::{Deserialize, Serialize};

use crate::audit::error::Error;
use crate::fnv::Fnv1a;
use crate::labels::Labels;

const FORMAT: Format = Format { name: "faultrank-review", version: 1, oldest: 1 };

/// A row's class on a second look.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// It is of this class, which may be its label.
    Class(usize),
    /// Its label is wrong, and no class is known to fit. It becomes unlabelled.
    NoClass,
    /// No opinion: the label stays, and is not asked about again.
    Unsure,
}

impl Verdict {
    /// The word for [`NoClass`](Self::NoClass). Tables use `none` for a missing value.
    pub const NO_CLASS: &str = "no_class";
    /// The word for [`Unsure`](Self::Unsure).
    pub const UNSURE: &str = "unsure";

    /// Reads a class as [`Labels::from_names`] does, or else one of the two words.
    ///
    /// # Errors
    /// If it is none of those.
    pub fn parse(text: &str, classes: &Columns) -> Result<Self, Error> {
        let class = Labels::from_names([text], classes).ok().and_then(|one| one.classes()[0]);
        let verdict = class.map(Self::Class).or_else(|| Self::of_word(text));
        verdict.ok_or_else(|| Error::UnknownVerdict { text: text.to_owned() })
    }

    /// Reads one of the two words, in any case and with a space or `-` for `_`.
    pub fn of_word(text: &str) -> Option<Self> {
        match text.trim().to_lowercase().replace([' ', '-'], "_").as_str() {
            Self::NO_CLASS => Some(Self::NoClass),
            Self::UNSURE => Some(Self::Unsure),
            _ => None,
        }
    }
}

/// The reply to one question.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Answer {
    /// The row that was asked about.
    pub row: usize,
    /// Its label before the review.
    pub given: usize,
    /// The reply.
    pub verdict: Verdict,
    /// Whether the row was drawn at random.
    pub is_random: bool,
}

impl Answer {
    /// Whether the label was wrong; `None` if the reviewer was unsure.
    pub fn was_wrong(&self) -> Option<bool> {
        (self.verdict != Verdict::Unsure).then_some(self.verdict != Verdict::Class(self.given))
    }

    /// The row's label after this answer.
    pub fn label(&self) -> Option<usize> {
        match self.verdict {
            Verdict::Class(class) => Some(class),
            Verdict::NoClass => None,
            Verdict::Unsure => Some(self.given),
        }
    }
}

/// The answers so far, and for each position the index of its answer.
#[derive(Clone, Copy)]
pub(super) struct Answered<'a> {
    pub(super) answers: &'a [Answer],
    pub(super) by_position: &'a [Option<usize>],
}

impl Answered<'_> {
    /// How many answers came before the first random one.
    pub(super) fn before_sample(&self) -> usize {
        self.answers.iter().position(|answer| answer.is_random).unwrap_or(self.answers.len())
    }
}

/// The answers of a review so far. With the audit, it is the whole state of a
/// [`Review`](super::Review).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReviewLog {
    #[serde(flatten)]
    header: Header,
    /// Of the classes and the labels before the review.
    fingerprint: String,
    /// Of the random questions. As text, so that any JSON tool keeps it exact.
    seed: String,
    answers: Vec<Answer>,
}

impl ReviewLog {
    pub(super) fn new(labels: &Labels, classes: &Columns, seed: u64) -> Self {
        Self {
            header: FORMAT.header(),
            fingerprint: fingerprint(labels, classes),
            seed: seed.to_string(),
            answers: Vec::new(),
        }
    }

    /// The latest answer about each row that was asked about, in the order of asking.
    pub fn answers(&self) -> &[Answer] {
        &self.answers
    }

    /// The answers that changed a label.
    pub fn corrections(&self) -> impl Iterator<Item = &Answer> {
        self.answers.iter().filter(|answer| answer.was_wrong() == Some(true))
    }

    /// The labels as they were before the review, from labels that may already hold its
    /// corrections. Audit these to resume it.
    ///
    /// # Errors
    /// If the review is about other labels or classes.
    pub fn original_labels(&self, labels: &Labels, classes: &Columns) -> Result<Labels, Error> {
        let given = self.answers.iter().map(|answer| (answer.row, Some(answer.given)));
        let original = relabelled(labels, classes, given).ok_or(Error::OtherLabels)?;
        if fingerprint(&original, classes) != self.fingerprint {
            return Err(Error::OtherLabels);
        }
        Ok(original)
    }

    /// The saved form, which states its version.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("every key is a string")
    }

    /// Reads the saved form.
    ///
    /// # Errors
    /// If it is something else, is damaged, or comes from a later release.
    pub fn from_json(json: &str) -> Result<Self, Error> {
        let log: Self = FORMAT.load_object(json)?;
        log.seed()?;
        let mut rows = HashSet::new();
        match log.answers.iter().find(|answer| !rows.insert(answer.row)) {
            Some(Answer { row, .. }) => {
                Err(FORMAT.damaged(format_args!("row {row} has two answers")).into())
            }
            None => Ok(log),
        }
    }

    pub(super) fn seed(&self) -> Result<u64, Error> {
        self.seed.parse().map_err(|_| FORMAT.damaged("its seed is no number").into())
    }

    pub(super) fn answers_mut(&mut self) -> &mut Vec<Answer> {
        &mut self.answers
    }
}

impl fmt::Display for ReviewLog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} asked, {} corrected", self.answers.len(), self.corrections().count())
    }
}

/// `labels` with some rows changed; `None` if there is no such row or class.
pub(super) fn relabelled(
    labels: &Labels,
    classes: &Columns,
    changes: impl Iterator<Item = (usize, Option<usize>)>,
) -> Option<Labels> {
    let mut changed = labels.classes().to_vec();
    for (row, class) in changes {
        *changed.get_mut(row)? = class;
    }
    Labels::from_options(changed, classes.len()).ok()
}

/// A hash of the classes' names and the labels. Saved reviews depend on it.
fn fingerprint(labels: &Labels, classes: &Columns) -> String {
    let mut hash = Fnv1a::new();
    for name in classes.names() {
        hash = hash.add(name.as_bytes()).add(&[0]);
    }
    for class in labels.classes() {
        hash = hash.add(&class.map_or(u32::MAX, |class| class as u32).to_le_bytes());
    }
    format!("{:016x}", hash.finish())
}
