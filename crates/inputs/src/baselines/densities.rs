//! Baselines that model the density of each class.

use faultrank_core::{Matrix, Progress};
use faultrank_numeric::solve;
use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use rayon::prelude::*;

use super::reference::Reference;
use crate::error::Error;

/// The share of the mean variance that is added to each, so that dead units and small classes
/// leave a covariance that can be inverted.
const RIDGE: f64 = 1e-6;
/// The columns that [`lsa`] keeps, as dnn-tip does.
const MOST_COLUMNS: usize = 300;

/// Mahalanobis surprise adequacy (Kim, Ju, Feldt and Yoo, 2020). Higher is more suspect.
///
/// It is the squared distance (x − μ)ᵀS⁻¹(x − μ), with the mean and covariance of the references
/// of the predicted class.
///
/// # Errors
/// If the shapes differ, a value is not finite, or `progress` cancels.
pub fn mahalanobis<'a>(
    reference: &Reference,
    embeddings: impl Into<Matrix<'a>>,
    predicted: &[usize],
    progress: &dyn Progress,
) -> Result<Vec<f64>, Error> {
    reference.score_by_class(embeddings.into(), predicted, progress, &|class, queries| {
        let own = reference.select(|own| own == class);
        let Some((mean, covariance)) = moments(&own, 0) else {
            return vec![f64::MAX; queries.nrows()];
        };
        let centred = &queries - &mean;
        (solve(covariance, centred.t()).reversed_axes() * centred).sum_axis(Axis(1)).to_vec()
    })
}

/// Likelihood-based surprise adequacy (Kim, Feldt and Yoo, 2019). Higher is more suspect.
///
/// It is −ln of a Gaussian kernel density estimate with Scott's bandwidth, from the references of
/// the predicted class, in the 300 columns in which they vary most.
///
/// # Errors
/// As [`mahalanobis`].
pub fn lsa<'a>(
    reference: &Reference,
    embeddings: impl Into<Matrix<'a>>,
    predicted: &[usize],
    progress: &dyn Progress,
) -> Result<Vec<f64>, Error> {
    reference.score_by_class(embeddings.into(), predicted, progress, &|class, queries| {
        let own = reference.select(|own| own == class);
        let columns = most_varied_columns(&own);
        surprise(&own.select(Axis(1), &columns), &queries.select(Axis(1), &columns))
            .unwrap_or_else(|| vec![f64::MAX; queries.nrows()])
    })
}

fn most_varied_columns(points: &Array2<f64>) -> Vec<usize> {
    if points.nrows() < 2 {
        return Vec::new();
    }
    let variances = points.var_axis(Axis(0), 0.0);
    let mut columns: Vec<usize> =
        (0..variances.len()).filter(|&own| variances[own] > 0.0).collect();
    columns.sort_by(|&a, &b| variances[b].total_cmp(&variances[a]));
    columns.truncate(MOST_COLUMNS);
    columns
}

/// −ln of the points' kernel density at each query.
fn surprise(points: &Array2<f64>, queries: &Array2<f64>) -> Option<Vec<f64>> {
    let (mean, covariance) = moments(points, 1)?;
    let (count, width) = (points.nrows() as f64, points.ncols() as f64);
    let bandwidth = covariance * count.powf(-2.0 / (width + 4.0));
    let log_normaliser =
        count.ln() + (width * std::f64::consts::TAU.ln() + log_determinant(bandwidth.view())) / 2.0;
    let precision = solve(bandwidth, Array2::eye(points.ncols()).view());
    let points = points - &mean;
    let point_lengths = (points.dot(&precision) * &points).sum_axis(Axis(1));

    let chunks = queries.axis_chunks_iter(Axis(0), 256).into_par_iter();
    let by_chunk = chunks.map(|queries| {
        let queries = &queries - &mean;
        let whitened = queries.dot(&precision);
        let lengths = (&whitened * &queries).sum_axis(Axis(1));
        let exponents = whitened.dot(&points.t()) - &point_lengths / 2.0;
        let rows = exponents.rows().into_iter().zip(lengths);
        rows.map(|(exponents, length)| log_normaliser + length / 2.0 - log_sum_exp(exponents))
            .collect()
    });
    Some(by_chunk.collect::<Vec<Vec<f64>>>().concat())
}

/// The mean, and the covariance with so many degrees of freedom `lost`. `None` if nothing varies.
fn moments(points: &Array2<f64>, lost: usize) -> Option<(Array1<f64>, Array2<f64>)> {
    let mean = points.mean_axis(Axis(0))?;
    let centred = points - &mean;
    let mut covariance = centred.t().dot(&centred) / (points.nrows() - lost) as f64;
    let ridge = RIDGE * covariance.diag().mean()?;
    covariance.diag_mut().mapv_inplace(|variance| variance + ridge);
    (ridge > 0.0).then_some((mean, covariance))
}

/// By halves: the determinant of a block times that of its Schur complement.
fn log_determinant(matrix: ArrayView2<'_, f64>) -> f64 {
    if matrix.nrows() == 1 {
        return matrix[(0, 0)].ln();
    }
    let half = matrix.nrows() / 2;
    let (first, beside) = (matrix.slice(s![..half, ..half]), matrix.slice(s![..half, half..]));
    let complement =
        &matrix.slice(s![half.., half..]) - beside.t().dot(&solve(first.to_owned(), beside));
    log_determinant(first) + log_determinant(complement.view())
}

fn log_sum_exp(values: ndarray::ArrayView1<'_, f64>) -> f64 {
    let highest = values.fold(f64::MIN, |highest, &value| highest.max(value));
    highest + values.iter().map(|value| (value - highest).exp()).sum::<f64>().ln()
}
