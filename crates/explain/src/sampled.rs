//! Shapley values by sampling, for a ranker that only scores.
//!
//! A *walk* turns a background row into the explained row, a feature at a time in random order, and
//! credits each feature with its step in the score. Each background row starts equally many walks,
//! so the estimate adds up exactly. Each order is also walked in reverse, which cancels the error
//! from interactions between two features.

use faultrank_core::seeded;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::Error;
use crate::shares::Shares;
use crate::subject::{Subject, same};

/// Background rows per parallel task. It is fixed, so that sums do not depend on the threads.
const TASK_ROWS: usize = 16;

/// How much to sample for [`Explainer::sampled_shap`](crate::Explainer::sampled_shap).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampling {
    /// The least number of random orders of the features for each explained row; 256 by default.
    ///
    /// It is rounded up to give every background row the same number, and at least two. An order
    /// costs two scores per feature, and the error falls with the square root of their number.
    pub orders: usize,
    /// The seed of the random orders.
    pub seed: u64,
}

impl Default for Sampling {
    fn default() -> Self {
        Self { orders: 256, seed: 0 }
    }
}

pub(crate) fn explain(
    subject: &Subject<'_>,
    background: ArrayView2<'_, f64>,
    row: &[f64],
    sampling: Sampling,
) -> Result<Shares, Error> {
    let count = background.nrows();
    let walker = Walker { subject, row, orders: sampling.orders.div_ceil(count).max(2) };
    let task = |first: usize| {
        (first..count.min(first + TASK_ROWS)).try_fold(Array2::zeros((2, row.len())), |sum, at| {
            Ok(sum + walker.estimate(background.row(at), seeded(sampling.seed, at as u64))?)
        })
    };
    let tasks = (0..count).into_par_iter().step_by(TASK_ROWS).map(task);
    let sums = tasks.collect::<Result<Vec<Array2<f64>>, Error>>()?;
    let total = sums.into_iter().fold(Array2::zeros((2, row.len())), |total, sum| total + sum);
    let amounts: Vec<f64> = total.row(0).iter().map(|sum| sum / count as f64).collect();
    // Orders that differ only by rounding agree.
    let noise = 1e-13 * amounts.iter().map(|amount| amount.abs()).sum::<f64>();
    let errors = total.row(1).into_iter().map(|variance: &f64| variance.sqrt() / count as f64);
    let errors = errors.map(|error| if error > noise { error } else { 0.0 }).collect();
    Ok(Shares { amounts, standard_errors: Some(errors), ..Shares::default() })
}

struct Walker<'a> {
    subject: &'a Subject<'a>,
    row: &'a [f64],
    /// Orders for each background row.
    orders: usize,
}

impl Walker<'_> {
    /// Two rows: each feature's mean step from `start`, and the variance of that mean.
    fn estimate(
        &self,
        start: ArrayView1<'_, f64>,
        mut random: impl rand::Rng,
    ) -> Result<Array2<f64>, Error> {
        let width = self.row.len();
        let mut order: Vec<usize> =
            (0..width).filter(|&at| !same(start[at], self.row[at])).collect();
        let (mut means, mut squares) = (Array1::zeros(width), Array1::<f64>::zeros(width));
        for seen in 0..self.orders {
            order.shuffle(&mut random);
            // Welford's update, which stays exact when all orders agree.
            let deviation = self.there_and_reversed(start, &order)? - &means;
            means.scaled_add(1.0 / (seen + 1) as f64, &deviation);
            squares.scaled_add(seen as f64 / (seen + 1) as f64, &deviation.pow2());
        }
        let variances = squares / (self.orders as f64 * (self.orders - 1) as f64);
        Ok(ndarray::stack![Axis(0), means, variances])
    }

    /// Each feature's step, averaged over the walk in `order` and the walk in reverse.
    fn there_and_reversed(
        &self,
        start: ArrayView1<'_, f64>,
        order: &[usize],
    ) -> Result<Array1<f64>, Error> {
        let scores = self.scores_there_and_back(start, order)?;
        // The way back is the reversed walk from its end, so their steps line up.
        let (there, reversed) = scores.split_at(order.len() + 1);
        let mut steps = Array1::zeros(start.len());
        for (at, &column) in order.iter().enumerate() {
            steps[column] = (there[at + 1] - there[at]).midpoint(reversed[at] - reversed[at + 1]);
        }
        Ok(steps)
    }

    /// The score at each stop as the columns in `order` take the row's values, and then, in the same
    /// order, get back those of `start`. All the stops at once would take the square of the width.
    fn scores_there_and_back(
        &self,
        start: ArrayView1<'_, f64>,
        order: &[usize],
    ) -> Result<Vec<f64>, Error> {
        // Each way begins with a stop that changes nothing.
        let way = || [None].into_iter().chain(order.iter().copied().map(Some));
        let there = way().map(|column| column.map(|column| (column, self.row[column])));
        let back = way().map(|column| column.map(|column| (column, start[column])));
        let changes: Vec<Option<(usize, f64)>> = there.chain(back).collect();

        let (mut current, mut scores) = (start.to_owned(), Vec::with_capacity(changes.len()));
        for batch in changes.chunks(self.subject.batch_rows()) {
            let mut rows = Array2::zeros((batch.len(), start.len()));
            for (mut row, &change) in rows.rows_mut().into_iter().zip(batch) {
                if let Some((column, value)) = change {
                    current[column] = value;
                }
                row.assign(&current);
            }
            scores.extend(self.subject.score(rows.view())?);
        }
        Ok(scores)
    }
}
