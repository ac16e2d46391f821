//! Reduces values to bytes, such that every split becomes a [`Test`] of one byte.

use std::collections::BTreeMap;
use std::ops::Range;

use fearless_simd::Simd;
use ndarray::{ArrayView2, Axis};

use super::sets::SetCoder;
use super::tile::{Codes, Test};
use super::value::{PADDING, STRIP, Value};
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

#[derive(Clone, Debug, Default)]
struct Members {
    /// Their distinct thresholds, ascending, and then [`PADDING`].
    thresholds: Vec<f64>,
    /// The same rounded down, which `f32` values compare with exactly as with the originals.
    narrowed: Vec<f32>,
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
        let mut families = BTreeMap::<Family, Members>::new();
        for (family, threshold) in splits().filter_map(classify) {
            families.entry(family).or_default().thresholds.push(threshold);
        }
        let mut columns: Vec<usize> = splits().map(|split| split.column).collect();
        columns.sort_unstable();
        columns.dedup();
        let mut len = 0;
        for (family, members) in &mut families {
            members.slot = columns.partition_point(|&column| column < family.column);
            members.thresholds.sort_unstable_by(f64::total_cmp);
            members.thresholds.dedup();
            members.narrowed = members.thresholds.iter().copied().map(round_down).collect();
            let count = members.thresholds.len().div_ceil(THRESHOLDS_PER_CODE);
            members.codes = len..len + count;
            len += count;
            members.thresholds.extend([f64::INFINITY; PADDING]);
            members.narrowed.extend([f32::INFINITY; PADDING]);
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
        let rank = members.thresholds.partition_point(|&other| other < threshold);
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
            T::read_columns(simd, rows, places, read);
            for (family, members) in &self.families {
                let values = family.comparable(&read[members.slot]);
                let thresholds = T::thresholds(&members.thresholds, &members.narrowed);
                let counts = T::count_below(simd, thresholds, &values);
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

/// The largest `f32` that does not exceed `value`; never +∞, which stands for missing.
fn round_down(value: f64) -> f32 {
    let nearest = value as f32;
    if f64::from(nearest) > value { nearest.next_down() } else { nearest }
}
