//! What a user should know about an imported model.

use std::fmt;

use serde::Serialize;

/// Something to tell the user about an imported model.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's text describes its fields")]
pub enum Note {
    /// The file records an early stop, and the trees after its best round are left out.
    StoppedEarly { used: usize, trees: usize },
    /// The user chose the rounds.
    ChosenRounds { used: usize, trees: usize },
    /// The model has categorical splits, and was given their codes and no data frame.
    CategoriesAreCodes { column: String },
    /// No tree has a split.
    Constant,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::StoppedEarly { used, trees } => write!(
                f,
                "using {used} of {trees} trees, up to the best round of an early stop; \
                 `--rounds all` uses every tree, as `Booster.predict` does"
            ),
            Self::ChosenRounds { used, trees } => write!(f, "using {used} of {trees} trees"),
            Self::CategoriesAreCodes { column } => write!(
                f,
                "the model names no categories for `{column}`, so that column must hold the codes \
                 that it was trained on"
            ),
            Self::Constant => {
                f.write_str("this model has no split, so every row gets the same score")
            }
        }
    }
}
