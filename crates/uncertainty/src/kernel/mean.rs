//! The weighted sum of several row-major matrices, with a weight for each row of each.

use fearless_simd::Level;

use super::dispatch::vectorised;
use crate::Float;

const LANES: usize = 8;

/// Whole rows of one matrix, and a weight for each.
pub(crate) struct WeightedRows<'a, T> {
    pub(crate) values: &'a [T],
    pub(crate) weights: Vec<f64>,
}

/// Fills `sums` with Σ weight · value over the matrices. A negative value counts as 0.
pub(crate) fn sum_rows<T: Float>(matrices: &[WeightedRows<'_, T>], width: usize, sums: &mut [f64]) {
    vectorised!(Level::new(), _simd => sum_each_row(matrices, width, sums));
}

#[inline(always)]
fn sum_each_row<T: Float>(matrices: &[WeightedRows<'_, T>], width: usize, sums: &mut [f64]) {
    for row in 0..sums.len() / width {
        let end = (row + 1) * width;
        for start in (row * width..end).step_by(LANES) {
            // A vector may run on into the next row, whose own sums then overwrite that part.
            match sums.get_mut(start..start + LANES) {
                Some(place) => place.copy_from_slice(&sum_at::<T, LANES>(matrices, row, start)),
                None => (start..end).for_each(|at| [sums[at]] = sum_at(matrices, row, at)),
            }
        }
    }
}

/// The sums of `N` values from `start` on, with the weights of `row`.
#[inline(always)]
fn sum_at<T: Float, const N: usize>(
    matrices: &[WeightedRows<'_, T>],
    row: usize,
    start: usize,
) -> [f64; N] {
    let mut sums = [0.0; N];
    for WeightedRows { values, weights } in matrices {
        let weight = weights[row];
        for (sum, &value) in sums.iter_mut().zip(&values[start..start + N]) {
            let value: f64 = value.into();
            *sum += weight * if value > 0.0 { value } else { 0.0 };
        }
    }
    sums
}
