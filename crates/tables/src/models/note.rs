use std::fmt;

use faultrank_rankers::import;
use serde::Serialize;

use crate::error::{listed, quoted};

/// Something to tell the user beside a model or its scores.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Note {
    /// About the model's file.
    Import(import::Note),
    /// So many `rows` hold a category that the model lacks.
    Unseen { column: String, rows: usize, example: String },
    /// A column of numbers was read as positions among the model's categories.
    Positions { column: String },
    /// The softmax of the scores is not the model's probabilities.
    NotLogits,
    /// These columns were trained as categories.
    Categorical { columns: Vec<String> },
    /// Groups were given to a ranker that has no use for them.
    GroupsUnused,
    /// The fit made no split.
    NoSplit,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Import(note) => note.fmt(f),
            Self::Unseen { column, rows, example } => write!(
                f,
                "{} has a category that the model has not seen, such as {}, in {rows} of its rows; \
                 those are scored as missing",
                quoted(column),
                quoted(example)
            ),
            Self::Positions { column } => write!(
                f,
                "{} holds numbers, which are read as positions among the model's categories",
                quoted(column)
            ),
            Self::NotLogits => f.write_str(
                "this model's raw scores are not logits; for `inputs rank`, add --probability",
            ),
            Self::Categorical { columns } => write!(f, "categorical features: {}", listed(columns)),
            Self::GroupsUnused => {
                f.write_str("only lambdamart uses groups; this ranker learns from all rows alike")
            }
            Self::NoSplit => f.write_str(
                "the fit made no split, so every row gets the same score; add rows, or features \
                 that vary with the target",
            ),
        }
    }
}
