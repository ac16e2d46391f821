use std::fmt;

use serde::Serialize;

/// What [`Importances`](crate::Importances) measure. More always means more important.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Measure {
    /// The number of splits on the feature in a model's trees.
    Splits,
    /// Those splits' total reduction of the training loss.
    Gain,
    /// Those splits' total cover: the training rows, or Hessians, that reached them.
    Cover,
    /// The mean size of the feature's contributions.
    MeanContribution,
    /// The quality that is lost when the feature's values are shuffled.
    Permutation,
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Splits => "number of splits",
            Self::Gain => "total gain",
            Self::Cover => "total cover",
            Self::MeanContribution => "mean absolute contribution",
            Self::Permutation => "quality lost by shuffling",
        })
    }
}
