//! The two steps of scoring that depend on the input's precision.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, f64x8, i32x16, i64x8};
use ndarray::ArrayView2;

/// The rows whose counts stay in registers.
pub(super) const STRIP: usize = 64;

/// `f32` or `f64`.
pub(crate) trait Value: Copy + From<f32> + Into<f64> + Send + Sync {
    fn thresholds<'a>(exact: &'a [f64], narrowed: &'a [f32]) -> &'a [Self];

    /// For each value, how many thresholds are below it.
    fn count_below<S: Simd>(simd: S, thresholds: &[Self], values: &[Self; STRIP]) -> [u8; STRIP];

    /// Copies the `wanted` columns of at most [`STRIP`] rows.
    fn read_columns<S: Simd>(
        simd: S,
        rows: ArrayView2<'_, Self>,
        wanted: &[usize],
        columns: &mut [[Self; STRIP]],
    );
}

macro_rules! kernels {
    ($floats:ident, $counts:ident, $lanes:literal) => {
        #[inline(always)]
        fn count_below<S: Simd>(
            simd: S,
            thresholds: &[Self],
            values: &[Self; STRIP],
        ) -> [u8; STRIP] {
            let mut counts = [$counts::splat(simd, 0); STRIP / $lanes];
            let mut passed = $counts::splat(simd, 0);
            for &threshold in thresholds {
                passed += 1;
                for (count, values) in counts.iter_mut().zip(values.as_chunks::<$lanes>().0) {
                    *count = $floats::load_array_ref(simd, values)
                        .simd_gt(threshold)
                        .select(passed, *count);
                }
            }
            let mut bytes = [0; STRIP];
            for (bytes, counts) in bytes.as_chunks_mut::<$lanes>().0.iter_mut().zip(counts) {
                for (byte, count) in bytes.iter_mut().zip(counts.to_array()) {
                    *byte = count as u8;
                }
            }
            bytes
        }

        #[inline(always)]
        fn read_columns<S: Simd>(
            simd: S,
            rows: ArrayView2<'_, Self>,
            wanted: &[usize],
            columns: &mut [[Self; STRIP]],
        ) {
            let width = rows.ncols();
            let Some(flat) = rows.to_slice().filter(|_| rows.nrows() == STRIP && width >= $lanes)
            else {
                return read_one_by_one(rows, wanted, columns);
            };
            // Row-major values are turned round a square at a time, in registers.
            for (part, rows) in flat.chunks_exact($lanes * width).enumerate() {
                let (mut square, mut held) = ([$floats::splat(simd, 0.0); $lanes], 0..0);
                for (&wanted, column) in wanted.iter().zip(&mut *columns) {
                    if !held.contains(&wanted) {
                        let first = wanted.min(width - $lanes);
                        held = first..first + $lanes;
                        square = transposed(simd, rows, width, first);
                    }
                    square[wanted - held.start].store_array(&mut column.as_chunks_mut().0[part]);
                }
            }
        }
    };
}

impl Value for f32 {
    fn thresholds<'a>(_: &'a [f64], narrowed: &'a [f32]) -> &'a [f32] {
        narrowed
    }

    kernels!(f32x16, i32x16, 16);
}

impl Value for f64 {
    fn thresholds<'a>(exact: &'a [f64], _: &'a [f32]) -> &'a [f64] {
        exact
    }

    kernels!(f64x8, i64x8, 8);
}

/// The `N` columns from `first` on, of `N` rows that are `width` long.
#[inline(always)]
fn transposed<S: Simd, V: SimdBase<S>, const N: usize>(
    simd: S,
    rows: &[V::Element],
    width: usize,
    first: usize,
) -> [V; N] {
    let mut square = [V::from_slice(simd, &rows[..N]); N];
    for (row, vector) in square.iter_mut().enumerate() {
        *vector = V::from_slice(simd, &rows[row * width + first..][..N]);
    }
    for _ in 0..N.ilog2() {
        let before = square;
        for index in 0..N / 2 {
            (square[2 * index], square[2 * index + 1]) =
                before[index].interleave(before[index + N / 2]);
        }
    }
    square
}

#[inline(never)]
fn read_one_by_one<T: Copy>(rows: ArrayView2<'_, T>, wanted: &[usize], columns: &mut [[T; STRIP]]) {
    for (&wanted, column) in wanted.iter().zip(columns) {
        ndarray::Zip::from(&mut column[..rows.nrows()])
            .and(rows.column(wanted))
            .for_each(|to, &from| *to = from);
    }
}
