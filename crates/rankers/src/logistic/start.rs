//! Where linfa-logistic starts from.
//!
//! Its passes over the rows take one thread and a slow matrix product, and from zero it needs dozens.
//! On a tall table, a few threaded Newton steps leave it little to do. They minimise the same loss,
//! Σ log_loss(w · x + b, y) + ½ l2 |w|².

use faultrank_numeric::{Derivatives, Newton, add_gram, log_loss, sigmoid};
use ndarray::{Array1, Array2, ArrayView2, Axis, ShapeBuilder, Zip, s};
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
        let sample = Sample::of(self.design);
        newton.minimise(zeros, &|weights| self.derivatives(weights, &sample))
    }

    fn derivatives(self, weights: &Array1<f64>, sample: &Sample) -> Derivatives {
        let penalties = std::iter::repeat_n(self.l2, self.design.ncols()).chain([0.0]).collect();
        let mut sum = Derivatives::of_prior(weights, &Array1::zeros(weights.len()), &penalties);
        let chunks = self.design.axis_chunks_iter(Axis(0), ROWS_IN_CHUNK).into_par_iter();
        let chunks = chunks.zip(self.is_positive.par_chunks(ROWS_IN_CHUNK));
        let (parts, ()): (Vec<_>, _) = rayon::join(
            || chunks.map(|(rows, outcomes)| loss_and_gradient(rows, outcomes, weights)).collect(),
            || sample.add_hessian(weights, &mut sum.hessian),
        );
        // Summed in order, so that the number of threads changes nothing.
        for (loss, gradient) in parts {
            sum.loss += loss;
            sum.gradient += &gradient;
        }
        sum
    }
}

/// Evenly spaced rows of the design, from which the Hessian is estimated.
struct Sample {
    /// Its last column is 1, for the intercept.
    rows: Array2<f64>,
    /// How many rows of the design each stands for.
    stride: usize,
}

impl Sample {
    fn of(design: ArrayView2<'_, f64>) -> Self {
        let weights = design.ncols() + 1;
        let stride = (design.nrows() / (SAMPLE_PER_REGRESSOR * weights)).max(1);
        let taken = design.slice(s![..;stride, ..]);
        let mut rows = Array2::ones((taken.nrows(), weights).f());
        rows.slice_mut(s![.., ..-1]).assign(&taken);
        Self { rows, stride }
    }

    /// Adds Σ p(1 − p) x xᵀ.
    fn add_hessian(&self, weights: &Array1<f64>, hessian: &mut Array2<f64>) {
        let probabilities = log_odds(self.rows.slice(s![.., ..-1]), weights).mapv_into(sigmoid);
        let deviations = probabilities.mapv_into(|p| (p * (1.0 - p)).sqrt());
        let mut scaled = self.rows.clone();
        for mut column in scaled.columns_mut() {
            column *= &deviations;
        }
        add_gram(self.stride as f64, scaled.view(), hessian.view_mut());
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
    // Reading four columns at a time hides most of the wait for memory.
    let in_fours = rows.ncols() / 4 * 4;
    for first in (0..in_fours).step_by(4) {
        let [a, b, c, d] = [0, 1, 2, 3].map(|offset| rows.column(first + offset));
        let w = [0, 1, 2, 3].map(|offset| weights[first + offset]);
        Zip::from(&mut log_odds).and(a).and(b).and(c).and(d).for_each(|sum, a, b, c, d| {
            *sum += w[0] * a + w[1] * b + w[2] * c + w[3] * d;
        });
    }
    for column in in_fours..rows.ncols() {
        log_odds.scaled_add(weights[column], &rows.column(column));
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
        let design = Array2::from_shape_simple_fn((3000, 5), || rng.random_range(-1.0..1.0));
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
