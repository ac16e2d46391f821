//! Reduces values to bytes, such that every split becomes "is the byte above this one?".

use std::collections::BTreeMap;

use fearless_simd::Simd;
use ndarray::{ArrayView2, Axis};

use super::TILE;
use super::value::{STRIP, Value};
use crate::{Rule, Split, Tree};

/// A byte can tell apart this many thresholds. A column with more has several bytes.
const THRESHOLDS_PER_CODE: usize = 255;

/// One byte for each row of a tile.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Codes(pub(super) [u8; TILE]);

impl Codes {
    pub(super) const ZERO: Self = Self([0; TILE]);
}

/// A split in terms of bytes: a row goes right if its byte in `codes` is above `limit`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Test {
    pub(super) codes: u32,
    pub(super) limit: u8,
}

/// What the splits that share bytes have in common.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Family {
    column: usize,
    missing_left: bool,
    kind: Kind,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    AtMost,
    NonZeroAtMost,
    OneOf(Box<[u32]>),
}

#[derive(Clone, Debug)]
struct Members {
    /// Any of them, to ask where an unusual value goes.
    example: Split,
    /// Their distinct thresholds, ascending.
    thresholds: Vec<f64>,
    /// The same rounded down, which `f32` values compare with exactly as with the originals.
    narrowed: Vec<f32>,
    /// Their column's position among [`Coder::columns`].
    slot: usize,
    /// Where their bytes start.
    first: usize,
}

/// Turns rows into [`Codes`].
#[derive(Clone, Debug)]
pub(super) struct Coder {
    families: BTreeMap<Family, Members>,
    /// The columns that any split uses, ascending.
    pub(super) columns: Vec<usize>,
    len: usize,
}

/// A split's family and threshold. A categorical split is put to a value of 0 (left) or 1 (right).
fn classify(split: &Split) -> (Family, f64) {
    let (kind, threshold) = match &split.rule {
        Rule::AtMost(threshold) => (Kind::AtMost, *threshold),
        Rule::NonZeroAtMost(threshold) => (Kind::NonZeroAtMost, *threshold),
        Rule::OneOf(categories) => (Kind::OneOf(categories.clone()), 0.5),
    };
    (Family { column: split.column, missing_left: split.missing_left, kind }, threshold)
}

impl Coder {
    pub(super) fn new(trees: &[Tree]) -> Self {
        let mut families = BTreeMap::new();
        for (split, _) in trees.iter().flat_map(Tree::splits) {
            let (family, threshold) = classify(split);
            let empty = || Members {
                example: split.clone(),
                thresholds: Vec::new(),
                narrowed: Vec::new(),
                slot: 0,
                first: 0,
            };
            families.entry(family).or_insert_with(empty).thresholds.push(threshold);
        }
        let mut columns: Vec<usize> = families.keys().map(|family| family.column).collect();
        columns.dedup();
        let mut len = 0;
        for (family, members) in &mut families {
            members.slot = columns.partition_point(|&column| column < family.column);
            members.thresholds.sort_unstable_by(f64::total_cmp);
            members.thresholds.dedup();
            members.narrowed =
                members.thresholds.iter().map(|&threshold| round_down(threshold)).collect();
            members.first = len;
            len += members.thresholds.len().div_ceil(THRESHOLDS_PER_CODE);
        }
        Self { families, columns, len }
    }

    /// The number of [`Codes`] for a tile.
    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// The test for a split of the trees that this was made from.
    pub(super) fn test(&self, split: &Split) -> Test {
        let (family, threshold) = classify(split);
        let members = &self.families[&family];
        let rank = members.thresholds.partition_point(|&other| other < threshold);
        Test {
            codes: (members.first + rank / THRESHOLDS_PER_CODE) as u32,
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
            for members in self.families.values() {
                let values = members.comparable(&read[members.slot]);
                let thresholds = T::thresholds(&members.thresholds, &members.narrowed);
                for (thresholds, codes) in
                    thresholds.chunks(THRESHOLDS_PER_CODE).zip(&mut codes[members.first..])
                {
                    codes.0.as_chunks_mut().0[strip] = T::count_below(simd, thresholds, &values);
                }
            }
        }
    }
}

impl Members {
    /// The values, with those that a comparison would send the wrong way replaced.
    #[inline(always)]
    fn comparable<T: Value>(&self, values: &[T; STRIP]) -> [T; STRIP] {
        let missing =
            T::from(if self.example.missing_left { f32::NEG_INFINITY } else { f32::INFINITY });
        let mut comparable = *values;
        match self.example.rule {
            Rule::AtMost(_) => {
                replace(
                    &mut comparable,
                    |value| if value.into().is_nan() { missing } else { value },
                )
            }
            Rule::NonZeroAtMost(_) => replace(&mut comparable, |value| {
                if Rule::is_zero_or_nan(value.into()) { missing } else { value }
            }),
            Rule::OneOf(_) => replace(&mut comparable, |value| {
                T::from(f32::from(!self.example.goes_left(value.into())))
            }),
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
