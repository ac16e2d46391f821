//! Features' values, for the pictures that show them.

use faultrank_explain::{Explanation, Figure};

use crate::format::{number, shortened};

/// The most characters of a category's name beside a bar.
const NAME_LENGTH: usize = 24;

/// A feature's value: its category's name, its number, or `missing`.
pub(super) fn value_text(value: f64, category: Option<&str>) -> String {
    match category {
        Some(name) => shortened(name, NAME_LENGTH),
        None if value.is_nan() => Figure(value).to_string(),
        None => number(value),
    }
}

/// What one row holds in a feature, and what that adds to its score.
#[derive(Clone, Debug)]
pub(super) struct Point {
    /// NaN if it is missing or a category.
    pub(super) number: f64,
    pub(super) category: Option<String>,
    pub(super) amount: f64,
}

/// One feature's points in up to `limit` evenly spaced explanations.
pub(super) fn points(explanations: &[Explanation], feature: &str, limit: usize) -> Vec<Point> {
    let shown = explanations.len().min(limit);
    let sample = (0..shown).map(|step| &explanations[step * explanations.len() / shown]);
    let points = sample.filter_map(|explanation| {
        let part = explanation.contribution(explanation.columns().index(feature).ok()?);
        let number = part.value.filter(|_| part.category.is_none()).unwrap_or(f64::NAN);
        Some(Point { number, category: part.category.map(String::from), amount: part.amount })
    });
    points.collect()
}
