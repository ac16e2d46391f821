use serde::Serialize;

use crate::Figure;

/// A new value for one feature.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// The feature's name.
    pub name: String,
    /// The row's own value, or its category's code; NaN if it is missing.
    pub from: f64,
    /// The value in its place.
    pub to: f64,
    /// The names of those two values, where they are categories.
    pub categories: [Option<String>; 2],
}

impl Change {
    /// The two values as text. Numbers are in full, since a rounded one may lie on the wrong side of
    /// a threshold.
    pub fn value_texts(&self) -> [String; 2] {
        let [from, to] = self.categories.clone();
        [(self.from, from), (self.to, to)]
            .map(|(value, category)| category.unwrap_or_else(|| format!("{:#}", Figure(value))))
    }
}
