//! Break Down's rules for ordering the features.

use std::fmt;

use serde::Serialize;

/// The order in which Break Down fixes the features. Ties go by column.
///
/// A feature's *effect* is the change in the background's mean score when it alone is fixed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Order {
    /// By descending size of the effect, whichever its sign.
    #[default]
    Magnitude,
    /// From the most positive effect to the most negative, as dalex does in Python.
    SignedEffect,
    /// As the columns stand.
    Column,
}

impl Order {
    /// The columns in order, given each one's effect.
    pub(crate) fn sequence(self, effects: &[f64]) -> Vec<usize> {
        let key = |column: usize| match self {
            Self::Magnitude => effects[column].abs(),
            // Adding zero turns −0 into +0, so that the two tie.
            Self::SignedEffect => effects[column] + 0.0,
            Self::Column => 0.0,
        };
        let mut sequence: Vec<usize> = (0..effects.len()).collect();
        sequence.sort_by(|&a, &b| key(b).total_cmp(&key(a)));
        sequence
    }
}

impl fmt::Display for Order {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Magnitude => "largest effect first",
            Self::SignedEffect => "most positive effect first",
            Self::Column => "in column order",
        })
    }
}
