//! From scores to an order.

use std::cmp::Ordering;

use crate::Error;

/// Rows in the order to check them: highest score first.
#[derive(Clone, Debug, PartialEq)]
pub struct Ranking {
    scores: Vec<f64>,
    order: Vec<usize>,
}

impl Ranking {
    /// Orders rows by score. Tied rows keep their order.
    ///
    /// # Errors
    /// If a score is NaN.
    pub fn new(scores: Vec<f64>) -> Result<Self, Error> {
        Self::sorted(scores, |_, _| Ordering::Equal)
    }

    /// Orders rows by score, tied rows by ascending cost (a duration, say), and then as they came.
    ///
    /// # Errors
    /// If a score is NaN, or there is not one cost per score.
    pub fn cheapest_on_ties(scores: Vec<f64>, costs: &[f64]) -> Result<Self, Error> {
        Error::check_length("costs", scores.len(), costs.len())?;
        Self::sorted(scores, |a, b| costs[a].total_cmp(&costs[b]))
    }

    fn sorted(scores: Vec<f64>, on_tie: impl Fn(usize, usize) -> Ordering) -> Result<Self, Error> {
        Error::check_values("score", &scores, "a number", |score| !score.is_nan())?;
        // Adding zero turns −0 into +0, so that the two tie.
        let mut keyed: Vec<(f64, usize)> =
            scores.iter().map(|score| score + 0.0).zip(0..).collect();
        keyed.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| on_tie(a.1, b.1)));
        Ok(Self { scores, order: keyed.into_iter().map(|(_, row)| row).collect() })
    }

    /// The row numbers, first to check first.
    pub fn order(&self) -> &[usize] {
        &self.order
    }

    /// The scores, by row number.
    pub fn scores(&self) -> &[f64] {
        &self.scores
    }

    /// Each row's position in the order, from 0.
    pub fn positions(&self) -> Vec<usize> {
        let mut positions = vec![0; self.order.len()];
        for (position, &row) in self.order.iter().enumerate() {
            positions[row] = position;
        }
        positions
    }

    /// Each row number with its score, first to check first.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (usize, f64)> + '_ {
        self.order.iter().map(|&row| (row, self.scores[row]))
    }
}
