//! Turns each column into one byte a row, so that a split search tries at most 255 thresholds.

use faultrank_core::{Columns, Error, Features, MatrixView, seeded};
use ndarray::{ArrayView2, Axis, s};
use rayon::prelude::*;

use crate::{Rule, Split};

/// The bin of missing values. Values take the bins from 1 up, in order.
pub(crate) const MISSING: u8 = 0;
/// The most rows that a tree learner takes. Beyond it, gradients would be rounded too coarsely.
const MAX_ROWS: usize = 100_000_000;
const VALUE_BINS: usize = 255;
/// Thresholds come from a sample of this many rows, as in LightGBM.
const SAMPLE_ROWS: usize = 200_000;

/// A column that can be split, with each row's bin.
pub(crate) struct BinnedColumn {
    /// Its position among the features.
    position: usize,
    /// Bin `b` holds the values above `thresholds[b - 2]` and up to `thresholds[b - 1]`.
    thresholds: Vec<f64>,
    has_missing: bool,
    /// The bin that holds at least four rows in five, if there is one.
    pub(crate) usual: Option<u8>,
    pub(crate) bins: Vec<u8>,
}

/// Where to divide a binned column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cut {
    /// The last bin that goes left.
    pub(crate) bin: u8,
    pub(crate) missing_left: bool,
}

impl Cut {
    #[inline(always)]
    pub(crate) fn goes_left(self, bin: u8) -> bool {
        // Subtracting 1 wraps the missing bin round to the far right.
        let shift = u8::from(!self.missing_left);
        bin.wrapping_sub(shift) <= self.bin - shift
    }
}

impl BinnedColumn {
    /// `None` if all rows are in one bin.
    fn new(position: usize, thresholds: Vec<f64>, bins: Vec<u8>) -> Option<Self> {
        // A bin that holds most rows holds the median of any fair sample.
        let mut sample: Vec<u8> = bins.iter().copied().step_by((bins.len() / 63).max(1)).collect();
        sample.sort_unstable();
        let median = sample[sample.len() / 2];
        let count: u32 = bins.iter().map(|&bin| u32::from(bin == median)).sum();
        let usual = (5 * count as usize >= 4 * bins.len()).then_some(median);
        let has_missing = bins.contains(&MISSING);
        ((count as usize) < bins.len()).then_some(Self {
            position,
            thresholds,
            has_missing,
            usual,
            bins,
        })
    }

    /// One more than its highest bin.
    pub(crate) fn height(&self) -> usize {
        self.thresholds.len() + 2
    }

    /// The split on raw values that divides the training rows as `cut` does.
    pub(crate) fn split(&self, cut: Cut, left: usize, right: usize) -> Split {
        let threshold = self.thresholds.get(usize::from(cut.bin) - 1).copied().unwrap_or(f64::MAX);
        // With no missing value to learn from, LightGBM reads one as zero.
        let missing_left = if self.has_missing { cut.missing_left } else { 0.0 <= threshold };
        Split { column: self.position, rule: Rule::AtMost(threshold), missing_left, left, right }
    }
}

/// Bins every numeric column that is not constant. A bin holds `min_rows` rows or more, but for the last.
pub(crate) fn bin(features: &Features<'_>, min_rows: usize) -> Result<Vec<BinnedColumn>, Error> {
    let rows = features.rows();
    Error::check_setting("rows", rows as f64, "at most 100,000,000", rows <= MAX_ROWS)?;
    let mut sample: Vec<usize> = match rows {
        ..=SAMPLE_ROWS => (0..rows).collect(),
        _ => rand::seq::index::sample(&mut seeded(0, 0), rows, SAMPLE_ROWS).into_vec(),
    };
    sample.sort_unstable();
    Ok(match features.values() {
        MatrixView::F32(values) => bin_matrix(values, features.columns(), &sample, min_rows),
        MatrixView::F64(values) => bin_matrix(values, features.columns(), &sample, min_rows),
    })
}

/// A float that sorts as an integer of its own width, which is several times quicker.
trait Sortable: Copy + Into<f64> + Send + Sync {
    type Key: Copy + Ord + Send;
    fn key(self) -> Self::Key;
    fn value(key: Self::Key) -> f64;
}

macro_rules! sortable {
    ($float:ty, $key:ty) => {
        impl Sortable for $float {
            type Key = $key;

            fn key(self) -> $key {
                // Adding zero turns −0 into +0.
                let bits = (self + 0.0).to_bits().cast_signed();
                if bits < 0 { bits ^ <$key>::MAX } else { bits }
            }

            fn value(key: $key) -> f64 {
                let bits = if key < 0 { key ^ <$key>::MAX } else { key };
                Self::from_bits(bits.cast_unsigned()).into()
            }
        }
    };
}
sortable!(f32, i32);
sortable!(f64, i64);

fn bin_matrix<T: Sortable>(
    values: ArrayView2<'_, T>,
    columns: &Columns,
    sample: &[usize],
    min_rows: usize,
) -> Vec<BinnedColumn> {
    // Neighbouring columns share cache lines, so they are read together.
    const BAND: usize = 8;
    let numeric: Vec<usize> =
        (0..values.ncols()).filter(|&column| columns.categories(column).is_none()).collect();
    let runs = numeric.chunk_by(|column, next| column + 1 == *next);
    let bands: Vec<&[usize]> = runs.flat_map(|run| run.chunks(BAND)).collect();
    let bands = bands.into_par_iter().flat_map_iter(|positions| {
        let first = positions[0];
        let band = values.slice(s![.., first..first + positions.len()]);
        let sampled = sample_keys(band, sample).into_iter();
        let thresholds: Vec<_> = sampled.map(|keys| thresholds::<T>(keys, min_rows)).collect();
        let bins = assign(band, &thresholds);
        (first..).zip(thresholds).zip(bins).filter_map(|((position, thresholds), bins)| {
            BinnedColumn::new(position, thresholds, bins)
        })
    });
    bands.collect()
}

/// Rows that are read a column at a time while they stay in the first-level cache.
const TILE: usize = 256;

fn sample_keys<T: Sortable>(band: ArrayView2<'_, T>, sample: &[usize]) -> Vec<Vec<T::Key>> {
    let mut keys: Vec<_> = (0..band.ncols()).map(|_| Vec::with_capacity(sample.len())).collect();
    for rows in sample.chunks(TILE) {
        for (keys, column) in keys.iter_mut().zip(band.columns()) {
            let values = rows.iter().map(|&row| column[row]);
            keys.extend(values.filter(|&value| !value.into().is_nan()).map(T::key));
        }
    }
    keys
}

/// Thresholds that share rows out evenly, giving a very common value a bin to itself.
fn thresholds<T: Sortable>(mut keys: Vec<T::Key>, min_rows: usize) -> Vec<f64> {
    keys.sort_unstable();
    let runs: Vec<(T::Key, usize)> =
        keys.chunk_by(|a, b| a == b).map(|run| (run[0], run.len())).collect();
    let crowded = runs.len() > VALUE_BINS;
    let is_common = |count: usize| crowded && count * VALUE_BINS >= keys.len() && count >= min_rows;
    let common = runs.iter().map(|run| run.1).filter(|&count| is_common(count));
    let (mut common_left, common_rows) =
        common.fold((0, 0), |(n, rows), count| (n + 1, rows + count));
    let mut other_rows_left = keys.len() - common_rows;

    let mut thresholds = Vec::new();
    let mut in_bin = 0;
    for pair in runs.windows(2) {
        let [(value, count), (next, next_count)] = [pair[0], pair[1]];
        in_bin += count;
        if is_common(count) {
            common_left -= 1;
        } else {
            other_rows_left -= count;
        }
        let bins_left = (VALUE_BINS - thresholds.len()).saturating_sub(common_left);
        let has_its_share = in_bin * bins_left >= other_rows_left + in_bin;
        let closes = !crowded || has_its_share || is_common(count) || is_common(next_count);
        if closes && in_bin >= min_rows && thresholds.len() < VALUE_BINS - 1 {
            thresholds.push(between(T::value(value), T::value(next)));
            in_bin = 0;
        }
    }
    thresholds
}

/// A threshold that is at least `low` and below `high`, even if they are neighbouring floats.
fn between(low: f64, high: f64) -> f64 {
    Some(low.midpoint(high)).filter(|&middle| middle < high).unwrap_or(low)
}

/// Each column's bins.
fn assign<T: Sortable>(band: ArrayView2<'_, T>, thresholds: &[Vec<f64>]) -> Vec<Vec<u8>> {
    let pad =
        |own: &Vec<f64>| std::array::from_fn(|i| own.get(i).copied().unwrap_or(f64::INFINITY));
    let tables: Vec<[f64; 256]> = thresholds.iter().map(pad).collect();
    let mut bins: Vec<Vec<u8>> = tables.iter().map(|_| Vec::with_capacity(band.nrows())).collect();
    let mut values = [0.0; TILE];
    for tile in band.axis_chunks_iter(Axis(0), TILE) {
        for ((column, table), bins) in tile.columns().into_iter().zip(&tables).zip(&mut bins) {
            ndarray::Zip::from(&mut values[..column.len()])
                .and(column)
                .for_each(|to, &from| *to = from.into());
            let end = bins.len() + column.len();
            for group in values[..column.len().next_multiple_of(8)].as_chunks().0 {
                bins.extend(search(table, group).into_iter().take(end - bins.len()));
            }
        }
    }
    bins
}

/// Eight binary searches in step, so that each one's loads overlap the others'.
#[inline]
fn search(table: &[f64; 256], values: &[f64; 8]) -> [u8; 8] {
    let mut below = [0_u8; 8];
    for step in [128, 64, 32, 16, 8, 4, 2, 1] {
        for (below, &value) in below.iter_mut().zip(values) {
            let passed = table[usize::from(*below | (step - 1))] < value;
            *below = std::hint::select_unpredictable(passed, *below | step, *below);
        }
    }
    std::array::from_fn(|i| if values[i].is_nan() { MISSING } else { below[i] + 1 })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn bin_one(values: &[f64], min_rows: usize) -> Option<BinnedColumn> {
        let features = Features::from_slice(values, Columns::unnamed(1)).unwrap();
        bin(&features, min_rows).unwrap().pop()
    }

    #[test]
    fn a_common_value_does_not_use_up_the_other_values_bins() {
        let values: Vec<f64> = (0..10_000).map(|i| f64::from((i - 9000).max(0))).collect();
        let column = bin_one(&values, 3).unwrap();
        assert_eq!(column.thresholds[0], 0.5);
        assert!(column.height() > 250);
    }

    #[test]
    fn constant_columns_are_left_out() {
        assert!(bin_one(&[2.0; 9], 1).is_none());
        assert!(bin_one(&[f64::NAN; 9], 1).is_none());
        assert!(bin_one(&[2.0, f64::NAN], 1).is_some());
    }

    proptest! {
        #![proptest_config(crate::testing::seeded_cases(48))]

        #[test]
        fn a_cut_and_its_split_divide_rows_alike(
            values in prop::collection::vec(prop_oneof![
                Just(f64::NAN), Just(-0.0), Just(1.0), Just(1_f64.next_up()), -9.0..9.0, prop::num::f64::NORMAL,
            ], 2..900),
            missing_left: bool,
        ) {
            let Some(column) = bin_one(&values, 1) else { return Ok(()) };
            for bin in 1..column.height() {
                let cut = Cut { bin: bin as u8, missing_left };
                let split = column.split(cut, 1, 2);
                for (&value, &bin) in values.iter().zip(&column.bins) {
                    prop_assert_eq!(cut.goes_left(bin), split.goes_left(value));
                }
            }
        }
    }
}
