//! Break Down's ordering rules, and the method itself for a ranker that only scores.

use std::fmt;

use ndarray::ArrayView2;
use rayon::prelude::*;

use crate::Error;
use crate::explainer::Shares;
use crate::subject::{Subject, mean, same};

/// The order in which Break Down fixes the features. Ties go by column.
///
/// A feature's *effect* is the change in the background's mean score when it alone is fixed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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

/// Break Down of one row by its definition. `scores` are the background's.
pub(crate) fn rescoring(
    subject: &Subject<'_>,
    background: ArrayView2<'_, f64>,
    scores: &[f64],
    row: &[f64],
    order: Order,
) -> Result<Shares, Error> {
    // Row by row, so that a column that changes nothing contributes exactly 0.
    let change = |from: &[f64], to: &[f64]| mean(from.iter().zip(to).map(|(from, to)| to - from));
    let is_fixed = |column: usize| background.column(column).iter().all(|&v| same(v, row[column]));
    let effect = |trial: &mut ndarray::Array2<f64>, column: usize| {
        if order == Order::Column || is_fixed(column) {
            return Ok(0.0);
        }
        trial.column_mut(column).fill(row[column]);
        let fixed = subject.score(trial.view());
        trial.column_mut(column).assign(&background.column(column));
        Ok(change(scores, &fixed?))
    };
    let effects = (0..row.len()).into_par_iter().map_init(|| background.to_owned(), effect);
    let sequence = order.sequence(&effects.collect::<Result<Vec<f64>, Error>>()?);

    let (mut trial, mut before) = (background.to_owned(), scores.to_vec());
    let mut amounts = vec![0.0; row.len()];
    for &column in sequence.iter().filter(|&&column| !is_fixed(column)) {
        trial.column_mut(column).fill(row[column]);
        let after = subject.score(trial.view())?;
        amounts[column] = change(&before, &after);
        before = after;
    }
    Ok(Shares { amounts, sequence: Some(sequence), ..Shares::default() })
}
