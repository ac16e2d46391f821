//! Gives each common category of a column a bin, and holds what boosting and forests share in
//! searching for a set of them.

use faultrank_core::{Categories, Features};
use rayon::prelude::*;

use crate::{Rule, Split};

/// The bin of missing values and of rare categories. It goes right at every split, as an unseen
/// category does.
pub(crate) const OTHER: u16 = 0;
/// The most bins in a column, such that four columns' bins can be numbered in 16 bits.
pub(crate) const MAX_BINS: usize = 1 << 14;

/// A categorical column that can be split, with each row's bin.
pub(crate) struct CategoryColumn {
    /// Its position among the features.
    position: usize,
    /// Bin `b` holds the category with the code `codes[b - 1]`.
    codes: Vec<u32>,
    pub(crate) bins: Vec<u16>,
}

/// Bins every categorical column that is not constant. A category needs `min_rows` rows for a bin.
pub(crate) fn bin(features: &Features<'_>, min_rows: usize) -> Vec<CategoryColumn> {
    let columns: Vec<_> = features.columns().categorical().collect();
    let binned = columns.into_par_iter().filter_map(|(position, categories)| {
        CategoryColumn::new(position, categories, &features.column(position), min_rows)
    });
    binned.collect()
}

/// The codes that occur at least `min_rows` times, the commonest first, and at most `limit` of them.
pub(crate) fn commonest(
    categories: &Categories,
    values: &[f64],
    min_rows: usize,
    limit: usize,
) -> Vec<u32> {
    let mut counts = vec![0; categories.names().len()];
    for code in values.iter().filter_map(|&value| categories.position(value)) {
        counts[code] += 1;
    }
    let mut codes: Vec<u32> = (0..counts.len() as u32).collect();
    codes.retain(|&code| counts[code as usize] >= min_rows.max(1));
    codes.sort_by_key(|&code| std::cmp::Reverse(counts[code as usize]));
    codes.truncate(limit);
    codes
}

impl CategoryColumn {
    /// `None` if all rows are in one bin.
    fn new(
        position: usize,
        categories: &Categories,
        values: &[f64],
        min_rows: usize,
    ) -> Option<Self> {
        let codes = commonest(categories, values, min_rows, MAX_BINS - 1);
        let mut bin_of_code = vec![OTHER; categories.names().len()];
        for (bin, &code) in (1..).zip(&codes) {
            bin_of_code[code as usize] = bin;
        }
        let bin_of = |&value: &f64| categories.position(value).map_or(OTHER, |at| bin_of_code[at]);
        let bins: Vec<u16> = values.iter().map(bin_of).collect();
        bins.iter().any(|&bin| bin != bins[0]).then_some(Self { position, codes, bins })
    }

    /// One more than its highest bin.
    pub(crate) fn height(&self) -> usize {
        self.codes.len() + 1
    }

    /// The split on codes that sends these bins left.
    pub(crate) fn split(&self, left_bins: &[u16], left: usize, right: usize) -> Split {
        let mut codes: Box<[u32]> =
            left_bins.iter().map(|&bin| self.codes[usize::from(bin) - 1]).collect();
        codes.sort_unstable();
        Split { column: self.position, rule: Rule::OneOf(codes), missing_left: false, left, right }
    }

    /// For each bin, whether it is one of `left_bins`.
    pub(crate) fn membership(&self, left_bins: &[u16]) -> Vec<bool> {
        let mut is_left = vec![false; self.height()];
        for &bin in left_bins {
            is_left[usize::from(bin)] = true;
        }
        is_left
    }
}

/// A bin and the value to sort it by, packed so that they compare as one integer. Ties go by bin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct RankedBin(i64);

impl RankedBin {
    #[inline(always)]
    pub(crate) fn new(value: f32, bin: u16) -> Self {
        // Flipping a negative float's lower bits makes integer order agree with float order.
        let bits = value.to_bits().cast_signed();
        let ordered = bits ^ ((bits >> 31) & i32::MAX);
        Self((i64::from(ordered) << 16) | i64::from(bin))
    }

    pub(crate) fn bin(self) -> u16 {
        self.0 as u16
    }
}

/// The lowest bins, ascending, and the highest, descending: half of all on each side, up to `limit`.
///
/// A set only ever starts from one end of the order, so the middle is left unsorted.
pub(crate) fn both_ends(ranked: &mut [RankedBin], limit: usize) -> [Vec<u16>; 2] {
    let count = limit.min(ranked.len().div_ceil(2));
    let first_high = ranked.len() - count;
    if first_high > 2 * count {
        let (low, _, rest) = ranked.select_nth_unstable(count);
        low.sort_unstable();
        rest.select_nth_unstable(rest.len() - count - 1).2.sort_unstable();
    } else {
        ranked.sort_unstable();
    }
    [
        ranked[..count].iter().map(|ranked| ranked.bin()).collect(),
        ranked[first_high..].iter().rev().map(|ranked| ranked.bin()).collect(),
    ]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded_cases(128))]

        #[test]
        fn both_ends_agree_with_a_full_sort(
            values in prop::collection::vec(prop_oneof![Just(1.0_f32), -9.0..9.0_f32], 0..90),
            limit in 1..20_usize,
        ) {
            let mut sorted: Vec<u16> = (0..values.len() as u16).collect();
            sorted.sort_by(|&a, &b| values[usize::from(a)].total_cmp(&values[usize::from(b)]));
            let count = limit.min(values.len().div_ceil(2));
            let mut ranked: Vec<_> = (0..).zip(&values).map(|(bin, &value)| RankedBin::new(value, bin)).collect();
            let [low, high] = both_ends(&mut ranked, limit);
            prop_assert_eq!(&low[..], &sorted[..count]);
            sorted.reverse();
            prop_assert_eq!(&high[..], &sorted[..count]);
        }
    }
}
