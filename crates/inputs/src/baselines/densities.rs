//! Baselines that model the density of each class.

use faultrank_core::{Matrix, Progress};
use faultrank_numeric::solve;
use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView2, s};

use super::reference::{Reference, centred, column_means};
use crate::error::Error;
use crate::matrices::{self, CHUNK, dot, product, select_columns};
use crate::{parallel, sorting};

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
        let own = reference.select(&|own| own == class);
        let Some((mean, covariance)) = moments(&own, 0) else {
            return vec![f64::MAX; queries.nrows()];
        };
        let queries = centred(&queries, &mean);
        let solved = solve(covariance, queries.t());
        (0..queries.nrows()).map(|row| queries.row(row).dot(&solved.column(row))).collect()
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
        let own = reference.select(&|own| own == class);
        let columns = most_varied_columns(&own);
        surprise(&select_columns(&own, &columns), &select_columns(&queries, &columns))
            .unwrap_or_else(|| vec![f64::MAX; queries.nrows()])
    })
}

fn most_varied_columns(points: &Array2<f64>) -> Vec<usize> {
    if points.nrows() < 2 {
        return Vec::new();
    }
    let deviations = centred(points, &column_means(points));
    let mut scatters = Vec::with_capacity(points.ncols());
    for column in 0..points.ncols() {
        let values = matrices::column(&deviations, column);
        let is_constant = values.iter().all(|&value| value == values[0]);
        scatters.push(if is_constant { 0.0 } else { dot(&values, &values) });
    }
    let mut columns = sorting::descending(&scatters);
    columns.retain(|&column| scatters[column] > 0.0);
    columns.truncate(MOST_COLUMNS);
    columns
}

/// −ln of the points' kernel density at each query.
///
/// With P the inverse of the bandwidth, a query q gets exp(qᵀPx − ½xᵀPx − ½qᵀPq) from each point x.
fn surprise(points: &Array2<f64>, queries: &Array2<f64>) -> Option<Vec<f64>> {
    let (mean, mut bandwidth) = moments(points, 1)?;
    let (count, width) = (points.nrows() as f64, points.ncols() as f64);
    let scotts_factor = count.powf(-2.0 / (width + 4.0));
    for value in matrices::values_mut(&mut bandwidth) {
        *value *= scotts_factor;
    }
    let log_normaliser =
        count.ln() + (width * std::f64::consts::TAU.ln() + log_determinant(bandwidth.view())) / 2.0;
    let precision = solve(bandwidth, Array2::eye(points.ncols()).view());
    let points = centred(points, &mean);
    let point_terms = row_products(&product(points.view(), precision.view()), &points);

    Some(parallel::flat_map_chunks(queries.nrows(), CHUNK, &|rows| {
        let queries = centred(&matrices::select_rows(queries, &Vec::from_iter(rows)), &mean);
        let transformed = product(queries.view(), precision.view());
        let mut exponents = product(transformed.view(), points.t());
        let mut surprises = Vec::with_capacity(queries.nrows());
        for (row, query_term) in row_products(&transformed, &queries).into_iter().enumerate() {
            let exponents = matrices::row_mut(&mut exponents, row);
            matrices::add_scaled(exponents, -0.5, &point_terms);
            let log_sum = matrices::softmax(exponents);
            surprises.push(log_normaliser + query_term / 2.0 - log_sum);
        }
        surprises
    }))
}

/// The mean, and the covariance with so many degrees of freedom `lost`. `None` if nothing varies.
fn moments(points: &Array2<f64>, lost: usize) -> Option<(Vec<f64>, Array2<f64>)> {
    if points.nrows() <= lost || points.is_empty() {
        return None;
    }
    let mean = column_means(points);
    let deviations = centred(points, &mean);
    let mut covariance = product(deviations.t(), deviations.view());
    for value in matrices::values_mut(&mut covariance) {
        *value /= (points.nrows() - lost) as f64;
    }
    let ridge = RIDGE * covariance.diag().sum() / points.ncols() as f64;
    for column in 0..points.ncols() {
        covariance[(column, column)] += ridge;
    }
    (ridge > 0.0).then_some((mean, covariance))
}

/// By halves: the determinant of a block times that of its Schur complement.
fn log_determinant(matrix: ArrayView2<'_, f64>) -> f64 {
    if matrix.nrows() == 1 {
        return matrix[(0, 0)].ln();
    }
    let half = matrix.nrows() / 2;
    let first = matrix.slice(s![..half, ..half]);
    let beside = matrix.slice(s![..half, half..]);
    let mut complement = matrix.slice(s![half.., half..]).to_owned();
    let solved = solve(first.to_owned(), beside);
    general_mat_mul(-1.0, &beside.t(), &solved.view(), 1.0, &mut complement);
    log_determinant(first) + log_determinant(complement.view())
}

/// The dot product of each row with the same row of the other matrix.
fn row_products(first: &Array2<f64>, second: &Array2<f64>) -> Vec<f64> {
    (0..first.nrows())
        .map(|row| dot(matrices::row(first, row), matrices::row(second, row)))
        .collect()
}
