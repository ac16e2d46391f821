//! Where linfa-logistic starts from.
//!
//! Its passes over the rows take one thread and a slow matrix product, and from zero it needs dozens.
//! On a tall table, a few threaded Newton steps leave it little to do.

use faultrank_core::algebra::{add_gram, solve};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};
use rayon::prelude::*;

use crate::Link;

/// Past this many regressors, a Newton step costs more than it saves.
const WIDEST: usize = 256;
/// The rows for each regressor that estimate the curvature well enough.
const SAMPLE_PER_REGRESSOR: usize = 100;
const MOST_STEPS: usize = 20;

/// A penalised logistic regression. Its weights are one for each column, and then the intercept.
#[derive(Clone, Copy)]
pub(super) struct Problem<'a> {
    pub(super) design: ArrayView2<'a, f64>,
    pub(super) is_positive: &'a [bool],
    pub(super) l2: f64,
}

impl Problem<'_> {
    /// Weights whose gradient is shorter than `tolerance`, or as near as steps keep helping.
    pub(super) fn start(self, tolerance: f64) -> Array1<f64> {
        let mut weights = Array1::zeros(self.design.ncols() + 1);
        if self.design.ncols() > WIDEST {
            return weights;
        }
        let length = |gradient: &Array1<f64>| gradient.dot(gradient).sqrt();
        let mut gradient = self.gradient(&weights);
        for _ in 0..MOST_STEPS {
            let step = solve(self.curvature(&weights), gradient.view().insert_axis(Axis(1)));
            let next = &weights - &step.column(0);
            let next_gradient = self.gradient(&next);
            let has_helped = length(&next_gradient) < length(&gradient);
            if has_helped {
                (weights, gradient) = (next, next_gradient);
            }
            if !has_helped || length(&gradient) < tolerance {
                break;
            }
        }
        weights
    }

    fn gradient(self, weights: &Array1<f64>) -> Array1<f64> {
        const CHUNK: usize = 1024;
        let of_chunk = |(rows, is_positive): (ArrayView2<'_, f64>, &[bool])| {
            let mut errors = chances(rows, weights);
            errors.iter_mut().zip(is_positive).for_each(|(error, &is)| *error -= f64::from(is));
            let of_columns = rows.columns().into_iter().map(|column| column.dot(&errors));
            of_columns.chain([errors.sum()]).collect::<Array1<f64>>()
        };
        let chunks = self.design.axis_chunks_iter(Axis(0), CHUNK).into_par_iter();
        let parts: Vec<_> = chunks.zip(self.is_positive.par_chunks(CHUNK)).map(of_chunk).collect();
        parts.iter().fold(self.penalties() * weights, |sum, part| sum + part)
    }

    /// The lower triangle of the Hessian, estimated from evenly spaced rows.
    fn curvature(self, weights: &Array1<f64>) -> Array2<f64> {
        let stride = (self.design.nrows() / (SAMPLE_PER_REGRESSOR * weights.len())).max(1);
        let rows = self.design.slice(s![..;stride, ..]);
        let mut sample = Array2::ones((weights.len(), rows.nrows())).reversed_axes();
        sample.slice_mut(s![.., ..-1]).assign(&rows);
        let spreads = chances(sample.slice(s![.., ..-1]), weights).mapv(|p| (p * (1.0 - p)).sqrt());
        sample *= &spreads.insert_axis(Axis(1));
        let mut hessian = Array2::from_diag(&self.penalties());
        add_gram(stride as f64, sample.view(), hessian.view_mut());
        hessian
    }

    fn penalties(self) -> Array1<f64> {
        std::iter::repeat_n(self.l2, self.design.ncols()).chain([0.0]).collect()
    }
}

/// Each row's probability of being positive.
fn chances(rows: ArrayView2<'_, f64>, weights: &Array1<f64>) -> Array1<f64> {
    let mut scores = Array1::from_elem(rows.nrows(), weights[rows.ncols()]);
    let add = |(column, &weight): (ArrayView1<'_, f64>, &f64)| scores.scaled_add(weight, &column);
    rows.columns().into_iter().zip(weights).for_each(add);
    scores.mapv_into(|score| Link::LOG_ODDS.probability(score).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use linfa::traits::Fit;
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
