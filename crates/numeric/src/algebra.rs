//! Symmetric positive definite systems, by Cholesky's method.
//!
//! A · x = b is solved by factoring A = L · Lᵀ with L lower triangular, and substituting twice. Each
//! routine halves its matrix and recurses, so that nearly all the work is ndarray's matrix product
//! (Gustavson, *Recursion Leads to Automatic Variable Blocking for Dense Linear-Algebra
//! Algorithms*, 1997).

use ndarray::linalg::general_mat_mul;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, ArrayViewMut2, Axis, s};

/// Solves `matrix · x = right` for a symmetric positive definite matrix, reading only its lower
/// triangle. A direction in which the matrix is singular gets 0.
pub fn solve(mut matrix: Array2<f64>, right: ArrayView2<'_, f64>) -> Array2<f64> {
    cholesky(matrix.view_mut());
    let mut x = right.to_owned();
    substitute(matrix.view(), x.view_mut());
    // Read backwards, the transposed factor is lower triangular too.
    substitute(matrix.t().slice_move(s![..;-1, ..;-1]), x.slice_mut(s![..;-1, ..]));
    x
}

/// [`solve`] for one right side.
pub fn solve_vector(matrix: Array2<f64>, right: ArrayView1<'_, f64>) -> Array1<f64> {
    solve(matrix, right.insert_axis(Axis(1))).remove_axis(Axis(1))
}

/// Replaces the lower triangle by L, where L · Lᵀ is the matrix.
fn cholesky(mut matrix: ArrayViewMut2<'_, f64>) {
    if matrix.nrows() <= 1 {
        // Dividing by an infinite pivot gives a singular direction its 0.
        matrix.mapv_inplace(|pivot| if pivot > 0.0 { pivot.sqrt() } else { f64::INFINITY });
        return;
    }
    let half = matrix.nrows() / 2;
    let (mut first, mut below, mut second) =
        matrix.multi_slice_mut((s![..half, ..half], s![half.., ..half], s![half.., half..]));
    cholesky(first.view_mut());
    let mut beside = below.t().as_standard_layout().into_owned();
    substitute(first.view(), beside.view_mut());
    below.assign(&beside.t());
    add_gram(-1.0, beside.view(), second.view_mut());
    cholesky(second);
}

/// Replaces `x` by L⁻¹ · x.
fn substitute(lower: ArrayView2<'_, f64>, mut x: ArrayViewMut2<'_, f64>) {
    /// Up to this size, a loop over the rows is quicker than a matrix product.
    const DIRECT: usize = 16;
    if lower.nrows() <= DIRECT {
        for row in 0..lower.nrows() {
            let (solved, mut rest) = x.view_mut().split_at(Axis(0), row);
            let mut current = rest.row_mut(0);
            for (earlier, &factor) in solved.rows().into_iter().zip(lower.row(row)) {
                current.scaled_add(-factor, &earlier);
            }
            current *= lower[(row, row)].recip();
        }
        return;
    }
    let half = lower.nrows() / 2;
    let (mut first, mut second) = x.split_at(Axis(0), half);
    substitute(lower.slice(s![..half, ..half]), first.view_mut());
    general_mat_mul(-1.0, &lower.slice(s![half.., ..half]), &first, 1.0, &mut second);
    substitute(lower.slice(s![half.., half..]), second);
}

/// Adds `factor` · rowsᵀ · rows to the lower triangle of `sum`. The upper one is not kept up.
pub fn add_gram(factor: f64, rows: ArrayView2<'_, f64>, mut sum: ArrayViewMut2<'_, f64>) {
    /// Up to this size, computing both triangles is quicker than splitting the work.
    const DIRECT: usize = 192;
    if rows.ncols() <= DIRECT {
        return general_mat_mul(factor, &rows.t(), &rows, 1.0, &mut sum);
    }
    let half = rows.ncols() / 2;
    let (left, right) = rows.split_at(Axis(1), half);
    let (first, mut below, second) =
        sum.multi_slice_mut((s![..half, ..half], s![half.., ..half], s![half.., half..]));
    rayon::join(
        || general_mat_mul(factor, &right.t(), &left, 1.0, &mut below),
        || rayon::join(|| add_gram(factor, left, first), || add_gram(factor, right, second)),
    );
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn the_solution_times_the_matrix_is_the_right_side() {
        let mut rng = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
        let mut random =
            |shape| Array2::from_shape_simple_fn(shape, || rng.random_range(-1.0..1.0));
        for size in [0, 1, 2, 17, 401] {
            let (rows, right) = (random((size + 5, size)), random((size, 3)));
            let mut lower = Array2::eye(size);
            add_gram(1.0, rows.view(), lower.view_mut());
            let error = (rows.t().dot(&rows) + Array2::<f64>::eye(size))
                .dot(&solve(lower, right.view()))
                - right;
            assert!(error.iter().all(|error| error.abs() < 1e-9), "size {size}");
        }
    }
}
