//! Turns each column into one byte a row, so that a split search tries at most 255 thresholds.

use faultrank_core::{Columns, Error, Features, MatrixView, seeded};
use fearless_simd::{Level, Simd, dispatch};
use ndarray::{ArrayView2, Axis, s};
use rayon::prelude::*;

use crate::value::{STRIP, Thresholds, Value, has_wide_lookups, read_columns};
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

fn bin_matrix<T: Value>(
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
    let binned = bands.into_par_iter().map(|band| bin_band(values, band, sample, min_rows));
    binned.collect::<Vec<_>>().into_iter().flatten().collect()
}

/// Bins the neighbouring columns at `positions`.
fn bin_band<T: Value>(
    values: ArrayView2<'_, T>,
    positions: &[usize],
    sample: &[usize],
    min_rows: usize,
) -> Vec<BinnedColumn> {
    let band = values.slice(s![.., positions[0]..positions[0] + positions.len()]);
    let sampled = sample_values(band, sample).into_iter();
    let thresholds: Vec<_> = sampled.map(|values| thresholds(values, min_rows)).collect();
    let bins = assign(values, positions, &thresholds);
    let columns = positions.iter().zip(thresholds).zip(bins);
    columns
        .filter_map(|((&position, thresholds), bins)| BinnedColumn::new(position, thresholds, bins))
        .collect()
}

/// Each column's values in the `sample` rows, but for the missing ones.
fn sample_values<T: Value>(band: ArrayView2<'_, T>, sample: &[usize]) -> Vec<Vec<T>> {
    let mut sampled = vec![Vec::new(); band.ncols()];
    for values in &mut sampled {
        values.reserve_exact(sample.len());
    }
    // A few rows at a time, so that they stay in the first-level cache for the next column.
    for rows in sample.chunks(STRIP) {
        for (values, column) in sampled.iter_mut().zip(band.columns()) {
            values.extend(rows.iter().map(|&row| column[row]));
        }
    }
    for values in &mut sampled {
        values.retain(|&value| !value.into().is_nan());
    }
    sampled
}

/// Thresholds that share rows out evenly, giving a very common value a bin to itself.
fn thresholds<T: Value>(mut values: Vec<T>, min_rows: usize) -> Vec<f64> {
    radsort::sort(&mut values);
    let runs = values.chunk_by(|&a, &b| a.into() == b.into());
    let runs: Vec<(f64, usize)> = runs.map(|run| (run[0].into(), run.len())).collect();
    let crowded = runs.len() > VALUE_BINS;
    let is_common =
        |count: usize| crowded && count * VALUE_BINS >= values.len() && count >= min_rows;
    let mut common_left = 0;
    let mut other_rows_left = values.len();
    for &(_, count) in runs.iter().filter(|&&(_, count)| is_common(count)) {
        common_left += 1;
        other_rows_left -= count;
    }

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
            thresholds.push(between(value, next));
            in_bin = 0;
        }
    }
    thresholds
}

/// A threshold that is at least `low` and below `high`, even if they are neighbouring floats.
fn between(low: f64, high: f64) -> f64 {
    let middle = low.midpoint(high);
    // Adding zero turns −0 into +0.
    if middle < high { middle + 0.0 } else { low + 0.0 }
}

/// The bins of the columns at `positions`.
fn assign<T: Value>(
    values: ArrayView2<'_, T>,
    positions: &[usize],
    thresholds: &[Vec<f64>],
) -> Vec<Vec<u8>> {
    let tables: Vec<_> = thresholds.iter().map(|thresholds| BinTable::new(thresholds)).collect();
    let mut all_bins = vec![vec![MISSING; values.nrows()]; positions.len()];
    let mut columns = vec![[T::from(0.0); STRIP]; positions.len()];
    for (strip, rows) in values.axis_chunks_iter(Axis(0), STRIP).enumerate() {
        read_columns(rows, positions, &mut columns);
        for ((column, table), bins) in columns.iter().zip(&tables).zip(&mut all_bins) {
            let counts = dispatch!(Level::new(), simd => table.count_below(simd, column));
            for ((bin, count), &value) in bins[strip * STRIP..].iter_mut().zip(counts).zip(column) {
                *bin = if value.into().is_nan() { MISSING } else { count as u8 + 1 };
            }
        }
    }
    all_bins
}

/// A column's thresholds, laid out for searching.
struct BinTable {
    thresholds: Thresholds,
    /// The same, filled up with infinities.
    full: [f64; 256],
}

impl BinTable {
    fn new(thresholds: &[f64]) -> Self {
        let mut full = [f64::INFINITY; 256];
        full[..thresholds.len()].copy_from_slice(thresholds);
        Self { thresholds: Thresholds::new(thresholds.to_vec()), full }
    }

    /// Narrow vectors would have to try all of some 250 thresholds, so they make way for a plain search.
    #[inline(always)]
    fn count_below<S: Simd, T: Value>(&self, simd: S, values: &[T; STRIP]) -> [u32; STRIP] {
        if const { has_wide_lookups::<S>() } {
            self.thresholds.count_below(simd, values)
        } else {
            self.search(values)
        }
    }

    /// Makes eight binary searches in step, so that each one's loads overlap the others'.
    fn search<T: Value>(&self, values: &[T; STRIP]) -> [u32; STRIP] {
        let mut all_counts = [0; STRIP];
        for (counts, values) in all_counts.as_chunks_mut().0.iter_mut().zip(values.as_chunks().0) {
            let values: [f64; 8] = values.map(Into::into);
            let mut below = [0_u8; 8];
            for step in [128, 64, 32, 16, 8, 4, 2, 1] {
                for (below, value) in below.iter_mut().zip(values) {
                    let passed = self.full[usize::from(*below | (step - 1))] < value;
                    *below = std::hint::select_unpredictable(passed, *below | step, *below);
                }
            }
            *counts = below.map(u32::from);
        }
        all_counts
    }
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
