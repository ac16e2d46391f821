use std::fmt;

use serde::{Deserialize, Serialize};

use crate::family::Family;

/// The plainest way in which two sets of inputs differ by more than chance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Difference {
    /// The classifier is less sure of the first set.
    LessSure,
    /// The classifier is surer of the first set.
    Surer,
    /// The predicted classes come in other proportions.
    Classes,
    /// The values of a feature family differ.
    Features(Family),
    /// The first set is all of one group, and the second is not.
    OneGroup,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LessSure => f.write_str("the classifier is less sure of them"),
            Self::Surer => f.write_str("the classifier is surer of them"),
            Self::Classes => f.write_str("their predicted classes come in other proportions"),
            Self::Features(family) => write!(f, "their {family} features differ"),
            Self::OneGroup => f.write_str("they are all of one group"),
        }
    }
}
