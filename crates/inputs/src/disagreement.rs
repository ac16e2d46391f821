//! The measures of disagreement among several passes over the same inputs.

use faultrank_uncertainty::{
    Error, Probabilities, mutual_information, predictive_entropy, variation_ratio,
};
use serde::{Deserialize, Serialize};

/// A measure of how much an ensemble's members, or dropout's passes, disagree. Higher is less sure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Disagreement {
    /// See [`variation_ratio`].
    VariationRatio,
    /// See [`predictive_entropy`].
    PredictiveEntropy,
    /// See [`mutual_information`].
    MutualInformation,
}

impl Disagreement {
    /// Every measure, in the order of the `ensemble` family's columns.
    pub const ALL: [Self; 3] =
        [Self::VariationRatio, Self::PredictiveEntropy, Self::MutualInformation];

    /// Its name as a method and as a column.
    pub const fn name(self) -> &'static str {
        match self {
            Self::VariationRatio => "variation_ratio",
            Self::PredictiveEntropy => "predictive_entropy",
            Self::MutualInformation => "mutual_information",
        }
    }

    pub(crate) fn of(self, passes: &[Probabilities<'_>]) -> Result<Vec<f64>, Error> {
        match self {
            Self::VariationRatio => variation_ratio(passes),
            Self::PredictiveEntropy => predictive_entropy(passes),
            Self::MutualInformation => mutual_information(passes),
        }
    }
}
