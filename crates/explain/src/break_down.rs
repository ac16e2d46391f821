//! Break Down (Staniak and Biecek, 2018) for a ranker that only scores.
//!
//! The row's values replace the background's one column at a time. Each column contributes the
//! change that it makes to the background's mean score.

use ndarray::ArrayView2;
use rayon::prelude::*;

use crate::attribution::Attribution;
use crate::explained::{Explained, mean, same};
use crate::{Error, Order};

/// Break Down of one row by its definition. `scores` are the background's.
pub(crate) fn rescoring(
    explained: &Explained<'_>,
    background: ArrayView2<'_, f64>,
    scores: &[f64],
    row: &[f64],
    order: Order,
) -> Result<Attribution, Error> {
    // Row by row, so that a column that changes nothing contributes exactly 0.
    let change = |from: &[f64], to: &[f64]| mean(from.iter().zip(to).map(|(from, to)| to - from));
    let is_fixed = |column: usize| background.column(column).iter().all(|&v| same(v, row[column]));
    let effect = |trial: &mut ndarray::Array2<f64>, column: usize| {
        if order == Order::Column || is_fixed(column) {
            return Ok(0.0);
        }
        trial.column_mut(column).fill(row[column]);
        let fixed = explained.score(trial.view());
        trial.column_mut(column).assign(&background.column(column));
        Ok(change(scores, &fixed?))
    };
    let effects = (0..row.len()).into_par_iter().map_init(|| background.to_owned(), effect);
    let sequence = order.sequence(&effects.collect::<Result<Vec<f64>, Error>>()?);

    let (mut trial, mut before) = (background.to_owned(), scores.to_vec());
    let mut amounts = vec![0.0; row.len()];
    for &column in sequence.iter().filter(|&&column| !is_fixed(column)) {
        trial.column_mut(column).fill(row[column]);
        let after = explained.score(trial.view())?;
        amounts[column] = change(&before, &after);
        before = after;
    }
    Ok(Attribution { amounts, sequence: Some(sequence), ..Attribution::default() })
}
