use std::fmt;

use serde::Serialize;

/// Something that puts an input above the others.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Reason {
    /// Such as "8 of its 10 nearest labelled inputs are coat".
    pub text: String,
    /// Its share of all that raises the input's score above the mean of the ranked inputs.
    pub share: f64,
}

/// A labelled input that is like a ranked one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LabelledNeighbour {
    /// Its row among the inputs.
    pub row: usize,
    /// Its true class.
    pub class: usize,
    /// Whether the classifier got it wrong.
    pub is_mistake: bool,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
