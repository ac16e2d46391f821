//! Row-major matrices a row at a time, and the arithmetic of such rows.
//!
//! These work on slices. ndarray's general versions compile a loop for every layout, at every use.

use std::ops::Range;

use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView2, NdFloat, aview1};

use crate::parallel;

/// The rows that one task works on, so that what it computes for them stays in the cache.
pub(crate) const CHUNK: usize = 256;

/// All the values of a row-major matrix.
pub(crate) fn values<T>(matrix: &Array2<T>) -> &[T] {
    matrix.as_slice().expect("the matrix is row-major")
}

pub(crate) fn values_mut<T>(matrix: &mut Array2<T>) -> &mut [T] {
    matrix.as_slice_mut().expect("the matrix is row-major")
}

pub(crate) fn row<T>(matrix: &Array2<T>, row: usize) -> &[T] {
    let width = matrix.ncols();
    &values(matrix)[row * width..][..width]
}

pub(crate) fn row_mut<T>(matrix: &mut Array2<T>, row: usize) -> &mut [T] {
    let width = matrix.ncols();
    &mut values_mut(matrix)[row * width..][..width]
}

/// A copy of one column.
pub(crate) fn column<T: Copy>(matrix: &Array2<T>, column: usize) -> Vec<T> {
    values(matrix).iter().skip(column).step_by(matrix.ncols()).copied().collect()
}

pub(crate) fn from_values<T>(rows: usize, width: usize, values: Vec<T>) -> Array2<T> {
    Array2::from_shape_vec((rows, width), values).expect("there is a value for each cell")
}

/// The values at these positions of a list.
pub(crate) fn pick<T: Copy>(values: &[T], positions: &[usize]) -> Vec<T> {
    positions.iter().map(|&position| values[position]).collect()
}

/// A copy of these rows.
pub(crate) fn select_rows<T: Copy>(matrix: &Array2<T>, rows: &[usize]) -> Array2<T> {
    let mut selected = Vec::with_capacity(rows.len() * matrix.ncols());
    for &index in rows {
        selected.extend_from_slice(row(matrix, index));
    }
    from_values(rows.len(), matrix.ncols(), selected)
}

/// A copy of these columns.
pub(crate) fn select_columns(matrix: &Array2<f64>, columns: &[usize]) -> Array2<f64> {
    let mut selected = Vec::with_capacity(matrix.nrows() * columns.len());
    for index in 0..matrix.nrows() {
        selected.extend(pick(row(matrix, index), columns));
    }
    from_values(matrix.nrows(), columns.len(), selected)
}

/// Two matrices with the same rows, as one.
pub(crate) fn side_by_side(left: &Array2<f64>, right: &Array2<f64>) -> Array2<f64> {
    let width = left.ncols() + right.ncols();
    let mut joined = Vec::with_capacity(left.nrows() * width);
    for index in 0..left.nrows() {
        joined.extend_from_slice(row(left, index));
        joined.extend_from_slice(row(right, index));
    }
    from_values(left.nrows(), width, joined)
}

/// A matrix that `make` gives a [`CHUNK`] of rows at a time, on all threads.
pub(crate) fn from_chunks(
    rows: usize,
    width: usize,
    make: &(dyn Fn(Range<usize>) -> Array2<f32> + Sync),
) -> Array2<f32> {
    let mut matrix = Array2::zeros((rows, width));
    parallel::for_each_chunk(values_mut(&mut matrix), CHUNK * width, &|number, chunk| {
        let first = number * CHUNK;
        chunk.copy_from_slice(values(&make(first..first + chunk.len() / width)));
    });
    matrix
}

/// The row-major product of two matrices.
pub(crate) fn product<T: NdFloat>(left: ArrayView2<'_, T>, right: ArrayView2<'_, T>) -> Array2<T> {
    let mut product = Array2::zeros((left.nrows(), right.ncols()));
    general_mat_mul(T::one(), &left, &right, T::zero(), &mut product);
    product
}

/// A copy in double precision.
pub(crate) fn widened(matrix: &Array2<f32>) -> Array2<f64> {
    let wide = values(matrix).iter().map(|&value| f64::from(value)).collect();
    from_values(matrix.nrows(), matrix.ncols(), wide)
}

/// A row-major copy in single precision.
pub(crate) fn narrowed(matrix: &Array2<f64>) -> Array2<f32> {
    let matrix = matrix.as_standard_layout();
    let wide = matrix.as_slice().unwrap_or_default();
    from_values(matrix.nrows(), matrix.ncols(), wide.iter().map(|&value| value as f32).collect())
}

/// Adds `factor` times `other` to `sum`.
pub(crate) fn add_scaled<T: NdFloat>(sum: &mut [T], factor: T, other: &[T]) {
    for (sum, &value) in sum.iter_mut().zip(other) {
        *sum += factor * value;
    }
}

pub(crate) fn dot<T: NdFloat>(first: &[T], second: &[T]) -> T {
    aview1(first).dot(&aview1(second))
}

/// Gives a vector a length of 1, unless it is 0.
pub(crate) fn normalise<T: NdFloat>(vector: &mut [T]) {
    let factor = dot(vector, vector).sqrt().max(T::min_positive_value()).recip();
    for value in vector {
        *value *= factor;
    }
}

/// Turns logits into probabilities, and gives the logarithm of the sum of their exponentials.
pub(crate) fn softmax(logits: &mut [f64]) -> f64 {
    let highest = logits.iter().copied().fold(f64::MIN, f64::max);
    let mut total = 0.0;
    for logit in logits.iter_mut() {
        *logit = (*logit - highest).exp();
        total += *logit;
    }
    for logit in logits {
        *logit /= total;
    }
    highest + total.ln()
}
