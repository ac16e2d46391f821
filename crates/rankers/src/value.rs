//! The two steps of binning and scoring that depend on the input's precision: reading rows as
//! columns, and placing values among thresholds.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, f64x8, i32x16, i64x8, u8x64};
use ndarray::ArrayView2;

/// The rows that are reduced to bytes together.
pub(crate) const STRIP: usize = 128;

/// Thresholds are followed by this many infinities, so that a search may read past their end.
const PADDING: usize = 48;

/// Ascending thresholds, in both precisions.
#[derive(Clone, Debug)]
pub(crate) struct Thresholds {
    exact: Vec<f64>,
    /// The same rounded down, which `f32` values compare with exactly as with the originals.
    narrowed: Vec<f32>,
}

impl Thresholds {
    pub(crate) fn new(mut exact: Vec<f64>) -> Self {
        let mut narrowed: Vec<f32> = exact.iter().copied().map(round_down).collect();
        exact.extend([f64::INFINITY; PADDING]);
        narrowed.extend([f32::INFINITY; PADDING]);
        Self { exact, narrowed }
    }

    pub(crate) fn as_slice(&self) -> &[f64] {
        &self.exact[..self.exact.len() - PADDING]
    }

    /// For each value, how many thresholds are below it. None is below NaN.
    #[inline(always)]
    pub(crate) fn count_below<S: Simd, T: Value>(
        &self,
        simd: S,
        values: &[T; STRIP],
    ) -> [u32; STRIP] {
        let padded = T::padded(self);
        if const { has_wide_lookups::<S>() } {
            T::count_by_search(simd, padded, values)
        } else {
            T::count_by_scan(simd, &padded[..padded.len() - PADDING], values)
        }
    }
}

/// The largest `f32` that does not exceed `value`; never +∞, which stands for missing.
fn round_down(value: f64) -> f32 {
    let nearest = value as f32;
    if f64::from(nearest) > value { nearest.next_down() } else { nearest }
}

/// Whether vectors have 64 bytes. Only such processors look up a table of two vectors in one step.
pub(crate) const fn has_wide_lookups<S: Simd>() -> bool {
    S::u8s::LEN == 64
}

/// Copies the `wanted` columns of at most [`STRIP`] rows.
#[inline(never)]
pub(crate) fn read_columns<T: Value>(
    rows: ArrayView2<'_, T>,
    wanted: &[usize],
    columns: &mut [[T; STRIP]],
) {
    dispatch!(Level::new(), simd => T::read_columns(simd, rows, wanted, columns));
}

/// `f32` or `f64`.
pub(crate) trait Value: Copy + From<f32> + Into<f64> + radsort::Key + Send + Sync {
    fn padded(thresholds: &Thresholds) -> &[Self];

    /// Compares each value with every threshold.
    fn count_by_scan<S: Simd>(simd: S, thresholds: &[Self], values: &[Self; STRIP])
    -> [u32; STRIP];

    /// Makes a binary search in each group of thresholds that fits two vectors.
    fn count_by_search<S: Simd>(simd: S, padded: &[Self], values: &[Self; STRIP]) -> [u32; STRIP];

    /// See [`read_columns`].
    fn read_columns<S: Simd>(
        simd: S,
        rows: ArrayView2<'_, Self>,
        wanted: &[usize],
        columns: &mut [[Self; STRIP]],
    );
}

macro_rules! kernels {
    (native: $native:ident, $native_ints:ident; wide: $floats:ident, $ints:ident, $lanes:literal) => {
        #[inline(always)]
        fn count_by_scan<S: Simd>(
            simd: S,
            thresholds: &[Self],
            values: &[Self; STRIP],
        ) -> [u32; STRIP] {
            // Four vectors of values and four of counts stay in registers.
            let lanes = S::$native::LEN;
            let mut all_counts = [0; STRIP];
            for (values, to) in values.chunks(4 * lanes).zip(all_counts.chunks_mut(4 * lanes)) {
                let mut counts = [S::$native_ints::splat(simd, 0); 4];
                for &threshold in thresholds {
                    for (count, values) in counts.iter_mut().zip(values.chunks_exact(lanes)) {
                        // A true lane of a mask is −1.
                        *count -=
                            S::$native::from_slice(simd, values).simd_gt(threshold).to_vector();
                    }
                }
                for (count, to) in counts.iter().zip(to.chunks_exact_mut(lanes)) {
                    count.store_slice(to);
                }
            }
            let mut narrow = [0; STRIP];
            for (narrow, count) in narrow.iter_mut().zip(all_counts) {
                *narrow = count as u32;
            }
            narrow
        }

        #[inline(always)]
        fn count_by_search<S: Simd>(
            simd: S,
            padded: &[Self],
            values: &[Self; STRIP],
        ) -> [u32; STRIP] {
            const GROUP: usize = 2 * $lanes - 1;
            const WIDTH: usize = 64 / $lanes;
            // Lookups go by bytes, so each lane holds the positions of one threshold's bytes.
            let first: $ints<S> = u8x64::from_fn(simd, |byte| (byte % WIDTH) as u8).bitcast();
            let mut counts = [$ints::splat(simd, 0); STRIP / $lanes];
            let count = padded.len() - PADDING;
            for start in (0..count).step_by(GROUP) {
                let mut positions = [first; STRIP / $lanes];
                for level in (0..=GROUP.min(count - start).ilog2()).rev() {
                    let step = 1 << level;
                    let table = &padded[start + step - 1..][..2 * $lanes];
                    let low = $floats::from_slice(simd, &table[..$lanes]);
                    let high = $floats::from_slice(simd, &table[$lanes..]);
                    let advance: $ints<S> = u8x64::splat(simd, (step * WIDTH) as u8).bitcast();
                    for (position, values) in positions.iter_mut().zip(values.as_chunks().0) {
                        let probe = low.concat_swizzle_dyn(high, position.to_bytes());
                        let passes = $floats::load_array_ref(simd, values).simd_gt(probe);
                        *position = passes.select(*position + advance, *position);
                    }
                }
                for (count, position) in counts.iter_mut().zip(positions) {
                    *count += (position & 0xff) >> WIDTH.ilog2();
                }
            }
            let mut narrow = [0; STRIP];
            for (narrow, counts) in narrow.as_chunks_mut::<$lanes>().0.iter_mut().zip(counts) {
                for (narrow, count) in narrow.iter_mut().zip(counts.to_array()) {
                    *narrow = count as u32;
                }
            }
            narrow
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
    fn padded(thresholds: &Thresholds) -> &[f32] {
        &thresholds.narrowed
    }

    kernels!(native: f32s, i32s; wide: f32x16, i32x16, 16);
}

impl Value for f64 {
    fn padded(thresholds: &Thresholds) -> &[f64] {
        &thresholds.exact
    }

    kernels!(native: f64s, i64s; wide: f64x8, i64x8, 8);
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// A processor uses only one of the two ways, so both are called here.
    fn by_both_ways<T: Value>(thresholds: &Thresholds, values: &[T; STRIP]) -> [[u32; STRIP]; 2] {
        let padded = T::padded(thresholds);
        let unpadded = &padded[..padded.len() - PADDING];
        dispatch!(Level::new(), simd => {
            [T::count_by_scan(simd, unpadded, values), T::count_by_search(simd, padded, values)]
        })
    }

    proptest! {
        #![proptest_config(crate::testing::seeded_cases(64))]

        #[test]
        fn scanning_and_searching_count_as_a_plain_filter_does(
            mut exact in prop::collection::vec(prop_oneof![-9.0..9.0_f64, Just(1.0)], 0..300),
            values in prop::collection::vec(prop_oneof![-10.0..10.0_f32, Just(1.0), Just(f32::NAN)], STRIP),
        ) {
            exact.sort_by(f64::total_cmp);
            let values: [f32; STRIP] = values.try_into().unwrap();
            let expected = values.map(|value| exact.iter().filter(|&&t| t < value.into()).count() as u32);
            let thresholds = Thresholds::new(exact);
            prop_assert_eq!(by_both_ways(&thresholds, &values), [expected; 2]);
            prop_assert_eq!(by_both_ways(&thresholds, &values.map(f64::from)), [expected; 2]);
        }
    }
}
