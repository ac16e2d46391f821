//! The linear part of a model.

use serde::{Deserialize, Serialize};

/// One column's linear part of a score.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Term {
    /// The column's position among the model's columns.
    pub column: usize,
    /// The value that adds nothing: the column's mean in training.
    pub centre: f64,
    /// What each unit above the centre adds.
    pub weight: f64,
    /// What a missing value adds.
    pub if_missing: f64,
}

impl Term {
    /// What a value adds to the score.
    #[inline]
    pub fn contribution(&self, value: f64) -> f64 {
        if value.is_nan() { self.if_missing } else { self.weight * (value - self.centre) }
    }
}
