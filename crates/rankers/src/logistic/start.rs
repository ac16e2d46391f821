//! Where linfa-logistic starts from.
//!
//! Its passes over the rows take one thread and a slow matrix product, and from zero it needs dozens.
//! On a tall table, a few threaded Newton steps leave it little to do. They minimise the same loss,
//! Σ log_loss(w · x + b, y) + ½ l2 |w|².

use faultrank_numeric::{Derivatives, Newton, add_gram, log_loss, sigmoid};
use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use rayon::prelude::*;

/// Past this many regressors, a Newton step costs more than it saves.
const MAX_REGRESSORS: usize = 256;
/// The rows for each regressor that estimate the Hessian well enough.
const SAMPLE_PER_REGRESSOR: usize = 100;
/// A thread takes this many rows at a time. They stay in its cache for the gradient's second pass.
const ROWS_IN_CHUNK: usize = 1024;

/// A penalised logistic regression. Its weights are one for each column, and then the intercept.
#[derive(Clone, Copy)]
pub(super) struct Problem<'a> {
    pub(super) design: ArrayView2<'a, f64>,
    pub(super) is_positive: &'a [bool],
    pub(super) l2: f64,
}

impl Problem<'_> {
    /// Weights whose gradient is shorter than `tolerance`, or as near as a few steps come.
    pub(super) fn start(self, tolerance: f64) -> Array1<f64> {
        let zeros = Array1::zeros(self.design.ncols() + 1);
        if self.design.ncols() > MAX_REGRESSORS {
            return zeros;
        }
        let newton = Newton { max_steps: 20, loss_tolerance: 0.0, gradient_tolerance: tolerance };
        newton.minimise(zeros, &|weights| self.derivatives(weights))
    }

    fn derivatives(self, weights: &Array1<f64>) -> Derivatives {
        let penalties = std::iter::repeat_n(self.l2, self.design.ncols()).chain([0.0]).collect();
        let mut sum = Derivatives::of_prior(weights, &Array1::zeros(weights.len()), &penalties);
        let chunks = self.design.axis_chunks_iter(Axis(0), ROWS_IN_CHUNK).into_par_iter();
        let chunks = chunks.zip(self.is_positive.par_chunks(ROWS_IN_CHUNK));
        let (parts, ()): (Vec<_>, _) = rayon::join(
            || chunks.map(|(rows, outcomes)| loss_and_gradient(rows, outcomes, weights)).collect(),
            || self.add_sampled_hessian(weights, &mut sum.hessian),
        );
        // Summed in order, so that the number of threads changes nothing.
        for (loss, gradient) in parts {
            sum.loss += loss;
            sum.gradient += &gradient;
        }
        sum
    }

    /// Adds Σ p(1 − p) x xᵀ, estimated from evenly spaced rows.
    fn add_sampled_hessian(self, weights: &Array1<f64>, hessian: &mut Array2<f64>) {
        let stride = (self.design.nrows() / (SAMPLE_PER_REGRESSOR * weights.len())).max(1);
        let rows = self.design.slice(s![..;stride, ..]);
        // The last column stays 1, for the intercept.
        let mut sample = Array2::ones((weights.len(), rows.nrows())).reversed_axes();
        sample.slice_mut(s![.., ..-1]).assign(&rows);
        let probabilities = log_odds(sample.slice(s![.., ..-1]), weights).mapv_into(sigmoid);
        sample *= &probabilities.mapv_into(|p| (p * (1.0 - p)).sqrt()).insert_axis(Axis(1));
        add_gram(stride as f64, sample.view(), hessian.view_mut());
    }
}

fn loss_and_gradient(
    rows: ArrayView2<'_, f64>,
    is_positive: &[bool],
    weights: &Array1<f64>,
) -> (f64, Array1<f64>) {
    let mut loss = 0.0;
    let mut residuals = Array1::zeros(rows.nrows());
    for (row, log_odds) in log_odds(rows, weights).into_iter().enumerate() {
        loss += log_loss(log_odds, is_positive[row]);
        residuals[row] = sigmoid(log_odds) - f64::from(is_positive[row]);
    }
    let by_column = rows.columns().into_iter().map(|column| column.dot(&residuals));
    (loss, by_column.chain([residuals.sum()]).collect())
}

/// Each row's log-odds of being positive. It goes down the columns, which are contiguous.
fn log_odds(rows: ArrayView2<'_, f64>, weights: &Array1<f64>) -> Array1<f64> {
    let intercept = weights[rows.ncols()];
    let mut log_odds = Array1::from_elem(rows.nrows(), intercept);
    for (column, &weight) in rows.columns().into_iter().zip(weights) {
        log_odds.scaled_add(weight, &column);
    }
    log_odds
}

#[cfg(test)]
mod tests {
    use linfa::traits::Fit;
    use ndarray::ArrayView1;
    use rand::Rng;

    use super::*;

    #[test]
    fn the_start_is_where_linfa_ends_from_zero() {
        let mut rng = faultrank_core::seeded(1, 0);
        let design = Array2::from_shape_simple_fn((3000, 4), || rng.random_range(-1.0..1.0));
        let noisy = |row: ArrayView1<'_, f64>| 2.0 * row[0] - row[2] > rng.random_range(-3.0..2.0);
        let is_positive: Vec<bool> = design.rows().into_iter().map(noisy).collect();
        let problem = Problem { design: design.view(), is_positive: &is_positive, l2: 5.0 };
        let start = problem.start(1e-6);

        let dataset = linfa::Dataset::new(design, Array1::from(is_positive));
        let plain = linfa_logistic::LogisticRegression::new().alpha(5.0).fit(&dataset).unwrap();
        assert!(plain.labels().pos.class);
        let expected = plain.params().iter().copied().chain([plain.intercept()]);
        assert!(start.iter().zip(expected).all(|(ours, plain)| (ours - plain).abs() < 1e-4));
    }
}
