//! What a search for slices finds.

use std::fmt;

use faultrank_stats::Interval;
use serde::Serialize;

use crate::note::Note;

/// The result of [`slices`](crate::slices).
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Slices {
    /// The slices that fail more often than the other inputs, the most certain first.
    pub found: Vec<Slice>,
    /// The number of slices that were looked at, for which the tests and intervals are corrected.
    pub examined: usize,
    /// The share of all the inputs that are misclassified.
    pub error_rate: f64,
    /// What the user should be told.
    pub notes: Vec<Note>,
}

/// A kind of input that fails.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Slice {
    /// What defines it.
    pub kind: SliceKind,
    /// In words, such as `camera = rear` or `coat taken for shirt`.
    pub description: String,
    /// The number of inputs in it, labelled or not. For a confusion, those with its prediction.
    pub size: usize,
    /// The number of labels that its figures rest on.
    pub labelled: usize,
    /// The share of it that is misclassified; for a confusion, in that very way. The intervals of
    /// all the slices examined hold together with 95% confidence.
    pub error_rate: Interval,
    /// The rows of a few of its mistakes.
    pub examples: Vec<usize>,
}

/// What defines a [`Slice`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SliceKind {
    /// A predicted class.
    Class,
    /// A predicted class, and the true class of many of its mistakes.
    Confusion,
    /// A value, or a range of values, of one of the user's columns.
    Column,
    /// A word in one of the user's columns.
    Word,
    /// A cluster of embeddings.
    Cluster,
}

/// A slice before it is tested. Nothing about it depends on the outcomes.
pub(super) struct CandidateSlice {
    pub(super) kind: SliceKind,
    /// Slices from one source, such as a column, may overlap and so repeat each other.
    pub(super) source: usize,
    pub(super) description: String,
    pub(super) size: usize,
    /// Its positions among the labelled inputs.
    pub(super) members: Vec<usize>,
}

impl fmt::Display for SliceKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Class => "class",
            Self::Confusion => "confusion",
            Self::Column => "column",
            Self::Word => "word",
            Self::Cluster => "cluster",
        })
    }
}

impl fmt::Display for Slice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Interval { estimate, low, high } = self.error_rate;
        let [estimate, low, high] = [estimate, low, high].map(|share| 100.0 * share);
        write!(
            f,
            "{}: {estimate:.0}% ({low:.0}% to {high:.0}%) of {} inputs",
            self.description, self.size
        )
    }
}

impl Slices {
    /// How many were found, of how many, in one line.
    pub fn summary(&self) -> String {
        let (examined, percent) = (self.examined, 100.0 * self.error_rate);
        match self.found.len() {
            0 => format!(
                "none of {examined} kinds of input clearly fails more often than the overall {percent:.1}%; more labels can show smaller differences"
            ),
            _ => format!(
                "{examined} kinds of input were examined; these fail more often than the overall {percent:.1}%"
            ),
        }
    }
}

impl fmt::Display for Slices {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.summary())?;
        self.found.iter().try_for_each(|slice| write!(f, "\n  {slice}"))
    }
}
