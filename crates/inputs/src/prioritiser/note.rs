use std::fmt;

use serde::{Deserialize, Serialize};

use crate::staged;

/// Something about a fit that its user should be told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Note {
    /// The default had too few mistakes or correct inputs to learn from, and ranks by margin.
    TooFewLabels {
        /// The number of labelled inputs.
        labelled: usize,
        /// The number of those that are misclassified.
        mistakes: usize,
    },
    /// The labelled inputs are all of one group, so the default could not cross-validate, and
    /// ranks by margin.
    OneGroup,
    /// The ranker found nothing to learn, and gives every input the same score.
    NoSplit,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MARGIN: &str = "ranked by the margin metric, which is not a probability";
        match *self {
            Self::TooFewLabels { labelled: 0, .. } => write!(f, "no labels, so {MARGIN}"),
            Self::TooFewLabels { labelled, mistakes } => write!(
                f,
                "{mistakes} of {labelled} labelled inputs are misclassified, so {MARGIN}; learning needs {} mistakes and as many correct inputs",
                staged::FEWEST_OF_A_KIND
            ),
            Self::OneGroup => write!(f, "the labelled inputs are all of one group, so {MARGIN}"),
            Self::NoSplit => f.write_str("the ranker made no split, so all inputs tie; label more, or use the default method"),
        }
    }
}
