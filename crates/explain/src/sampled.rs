//! Shapley values by sampling (Štrumbelj and Kononenko, 2014), for a ranker that only scores.
//!
//! A *walk* turns a background row into the explained row, a feature at a time in random order, and
//! credits each feature with its step in the score. Each background row starts equally many walks,
//! so the estimate adds up exactly. Each order is also walked in reverse, which cancels the error
//! from interactions between two features.

use faultrank_core::seeded;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2};
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::Error;
use crate::attribution::Attribution;
use crate::explained::{Explained, same};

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
    explained: &Explained<'_>,
    background: ArrayView2<'_, f64>,
    row: &[f64],
    sampling: Sampling,
) -> Result<Attribution, Error> {
    let count = background.nrows();
    let walker = Walker { explained, row, orders: sampling.orders.div_ceil(count).max(2) };
    let tasks = (0..count).into_par_iter().step_by(TASK_ROWS).map(|first| {
        let mut sum = Estimate::zeros(row.len());
        for at in first..count.min(first + TASK_ROWS) {
            sum.add(&walker.estimate(background.row(at), seeded(sampling.seed, at as u64))?);
        }
        Ok(sum)
    });
    let mut total = Estimate::zeros(row.len());
    for sum in tasks.collect::<Result<Vec<_>, Error>>()? {
        total.add(&sum);
    }
    let amounts = total.means / count as f64;
    // Orders that differ only by rounding agree.
    let noise = 1e-13 * amounts.iter().map(|amount| amount.abs()).sum::<f64>();
    let errors = total.variances.sqrt() / count as f64;
    let errors = errors.iter().map(|&error| if error > noise { error } else { 0.0 }).collect();
    Ok(Attribution { amounts: amounts.to_vec(), standard_errors: Some(errors), sequence: None })
}

/// Each feature's mean step and the variance of that mean, or sums of those over background rows.
struct Estimate {
    means: Array1<f64>,
    variances: Array1<f64>,
}

impl Estimate {
    fn zeros(width: usize) -> Self {
        Self { means: Array1::zeros(width), variances: Array1::zeros(width) }
    }

    fn add(&mut self, other: &Self) {
        self.means += &other.means;
        self.variances += &other.variances;
    }
}

struct Walker<'a> {
    explained: &'a Explained<'a>,
    row: &'a [f64],
    /// Orders for each background row.
    orders: usize,
}

impl Walker<'_> {
    /// The estimate from walks that begin at `start`.
    fn estimate(
        &self,
        start: ArrayView1<'_, f64>,
        mut random: impl rand::Rng,
    ) -> Result<Estimate, Error> {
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
        Ok(Estimate { means, variances })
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
        let mut changes = vec![None];
        changes.extend(order.iter().map(|&column| Some((column, self.row[column]))));
        changes.push(None);
        changes.extend(order.iter().map(|&column| Some((column, start[column]))));

        let (mut current, mut scores) = (start.to_owned(), Vec::with_capacity(changes.len()));
        for batch in changes.chunks(self.explained.batch_rows()) {
            let mut rows = Array2::zeros((batch.len(), start.len()));
            for (mut row, &change) in rows.rows_mut().into_iter().zip(batch) {
                if let Some((column, value)) = change {
                    current[column] = value;
                }
                row.assign(&current);
            }
            scores.extend(self.explained.score(rows.view())?);
        }
        Ok(scores)
    }
}
