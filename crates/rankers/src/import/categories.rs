//! Columns that were trained as pandas categories.
//!
//! The tools' splits hold a category's position in pandas' list, while a user's table holds the
//! category itself. Where categories are numbers, mixing the two up would go unnoticed.

use std::collections::HashMap;

use super::ImportError;
use crate::Rule;

/// The number behind each position, for the columns where the two differ.
#[derive(Default)]
pub(super) struct Categories(HashMap<usize, Vec<u32>>);

impl Categories {
    /// Whether a list of categories is anything but 0, 1, 2, ….
    pub(super) fn differ_from_positions(numbers: &[f64]) -> bool {
        numbers.iter().zip(0..).any(|(&number, position)| number != f64::from(position))
    }

    pub(super) fn insert(
        &mut self,
        tool: &'static str,
        column: usize,
        numbers: &[f64],
    ) -> Result<(), ImportError> {
        let code = |&number: &f64| {
            let what = || format!("the category {number}, or any outside 0, 1, 2, … 2³² − 1,");
            Some(number as u32)
                .filter(|&code| f64::from(code) == number)
                .ok_or_else(|| ImportError::Unsupported { tool, what: what() })
        };
        if Self::differ_from_positions(numbers) {
            self.0.insert(column, numbers.iter().map(code).collect::<Result<_, _>>()?);
        }
        Ok(())
    }

    /// The rule that sends the categories at these positions left.
    pub(super) fn rule(&self, column: usize, positions: impl Iterator<Item = u32>) -> Rule {
        let mut codes: Vec<u32> = match self.0.get(&column) {
            Some(numbers) => positions.filter_map(|at| numbers.get(at as usize).copied()).collect(),
            None => positions.collect(),
        };
        codes.sort_unstable();
        Rule::OneOf(codes.into())
    }
}
