use std::fmt;

use serde::{Deserialize, Serialize};

/// A kind of feature. The paper concatenates the first four, in this order.
///
/// A prioritiser's columns are called `family.name`, such as `prediction.cat` or `embedding.17`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Family {
    /// How a clip's frames change: the paper's TF.
    Temporal,
    /// A vector that describes the input: the paper's EF.
    Embedding,
    /// The classifier's probabilities: the paper's PF.
    Prediction,
    /// The six uncertainty scores: the paper's UF.
    Uncertainty,
    /// Any other features that the caller has.
    Own,
    /// How much the passes of an ensemble, or of Monte Carlo dropout, disagree.
    Ensemble,
    /// What the default method works out from the labelled inputs.
    Learned,
}

impl Family {
    pub(crate) const ALL: [Self; 7] = [
        Self::Temporal,
        Self::Embedding,
        Self::Prediction,
        Self::Uncertainty,
        Self::Own,
        Self::Ensemble,
        Self::Learned,
    ];

    /// The prefix of its columns.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Temporal => "temporal",
            Self::Embedding => "embedding",
            Self::Prediction => "prediction",
            Self::Uncertainty => "uncertainty",
            Self::Own => "own",
            Self::Ensemble => "ensemble",
            Self::Learned => "learned",
        }
    }

    /// The family of one of a prioritiser's columns.
    pub fn of_column(column: &str) -> Option<Self> {
        Self::named(column.split_once('.')?.0)
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|family| family.name() == name)
    }

    pub(crate) fn column(self, name: impl fmt::Display) -> String {
        format!("{self}.{name}")
    }
}

impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
