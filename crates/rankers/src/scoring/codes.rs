//! Reduces values to bytes, such that every split becomes a [`Test`] of one byte.

use std::collections::BTreeMap;
use std::ops::Range;

use fearless_simd::Simd;
use ndarray::{ArrayView2, Axis};

use super::sets::SetCoder;
use super::tile::{Codes, Test};
use crate::value::{STRIP, Thresholds, Value, read_columns};
use crate::{Rule, Split, Tree};

/// A byte can tell apart this many thresholds. A column with more has several bytes.
const THRESHOLDS_PER_CODE: usize = 255;

/// What the numeric splits that share bytes have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Family {
    column: usize,
    missing_left: bool,
    zero_is_missing: bool,
}

#[derive(Clone, Debug)]
struct Members {
    /// Their distinct thresholds.
    thresholds: Thresholds,
    /// Their column's position among [`Coder::columns`].
    slot: usize,
    /// Where their bytes are among a tile's.
    codes: Range<usize>,
}

/// Turns rows into [`Codes`].
#[derive(Clone, Debug)]
pub(super) struct Coder {
    families: BTreeMap<Family, Members>,
    sets: SetCoder,
    /// The columns that any split uses, ascending.
    pub(super) columns: Vec<usize>,
    len: usize,
}

/// A numeric split's family and threshold.
fn classify(split: &Split) -> Option<(Family, f64)> {
    let (zero_is_missing, threshold) = match split.rule {
        Rule::AtMost(threshold) => (false, threshold),
        Rule::NonZeroAtMost(threshold) => (true, threshold),
        Rule::OneOf(_) => return None,
    };
    let Split { column, missing_left, .. } = *split;
    Some((Family { column, missing_left, zero_is_missing }, threshold))
}

impl Coder {
    pub(super) fn new(trees: &[Tree]) -> Self {
        let splits = || trees.iter().flat_map(Tree::splits).map(|(split, _)| split);
        let mut by_family = BTreeMap::<Family, Vec<f64>>::new();
        for (family, threshold) in splits().filter_map(classify) {
            by_family.entry(family).or_default().push(threshold);
        }
        let mut columns: Vec<usize> = splits().map(|split| split.column).collect();
        columns.sort_unstable();
        columns.dedup();
        let mut families = BTreeMap::new();
        let mut len = 0;
        for (family, mut thresholds) in by_family {
            thresholds.sort_unstable_by(f64::total_cmp);
            thresholds.dedup();
            let slot = columns.partition_point(|&column| column < family.column);
            let codes = len..len + thresholds.len().div_ceil(THRESHOLDS_PER_CODE);
            len = codes.end;
            families
                .insert(family, Members { thresholds: Thresholds::new(thresholds), slot, codes });
        }
        let sets = SetCoder::new(splits(), &columns, len);
        Self { families, len: len + sets.len(), sets, columns }
    }

    /// The number of [`Codes`] for a tile.
    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// The test for a split of the trees that this was made from.
    pub(super) fn test(&self, split: &Split) -> Test {
        let Some((family, threshold)) = classify(split) else { return self.sets.test(split) };
        let members = &self.families[&family];
        let rank = members.thresholds.as_slice().partition_point(|&other| other < threshold);
        Test {
            codes: (members.codes.start + rank / THRESHOLDS_PER_CODE) as u32,
            mask: u8::MAX,
            limit: (rank % THRESHOLDS_PER_CODE) as u8,
        }
    }

    /// `places` says where in the tile each of [`columns`](Self::columns) is, and `read` has room for them.
    #[inline(always)]
    pub(super) fn encode<S: Simd, T: Value>(
        &self,
        simd: S,
        tile: ArrayView2<'_, T>,
        places: &[usize],
        read: &mut [[T; STRIP]],
        codes: &mut [Codes],
    ) {
        for (strip, rows) in tile.axis_chunks_iter(Axis(0), STRIP).enumerate() {
            read_columns(rows, places, read);
            for (family, members) in &self.families {
                let values = family.comparable(&read[members.slot]);
                let counts = members.thresholds.count_below(simd, &values);
                for (index, codes) in codes[members.codes.clone()].iter_mut().enumerate() {
                    let in_earlier_codes = (index * THRESHOLDS_PER_CODE) as u32;
                    let bytes: &mut [u8; STRIP] = &mut codes.0.as_chunks_mut().0[strip];
                    for (byte, count) in bytes.iter_mut().zip(counts) {
                        *byte = count.saturating_sub(in_earlier_codes).min(u8::MAX.into()) as u8;
                    }
                }
            }
            self.sets.encode(read, strip, codes);
        }
    }
}

impl Family {
    /// The values, with those that a comparison would send the wrong way replaced.
    #[inline(always)]
    fn comparable<T: Value>(&self, values: &[T; STRIP]) -> [T; STRIP] {
        let missing = T::from(if self.missing_left { f32::NEG_INFINITY } else { f32::INFINITY });
        let mut comparable = *values;
        if self.zero_is_missing {
            replace(&mut comparable, |x| if Rule::is_zero_or_nan(x.into()) { missing } else { x });
        } else {
            replace(&mut comparable, |x| if x.into().is_nan() { missing } else { x });
        }
        comparable
    }
}

#[inline(always)]
fn replace<T: Copy>(values: &mut [T; STRIP], with: impl Fn(T) -> T) {
    for value in values {
        *value = with(*value);
    }
}
