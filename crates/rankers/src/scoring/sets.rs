//! Reduces categories to bits: one for each distinct set, which says whether the row goes right.
//!
//! A table holds every category's bits, so one look-up answers 64 splits for a row.

use std::collections::{BTreeMap, HashMap};

use super::tile::{Codes, Test};
use crate::value::{STRIP, Value};
use crate::{Rule, Split};

/// The sets in one table, whose bits for a category fill a cache line. Each table lists only the
/// categories in its own sets, so memory grows with the model and not with sets × categories.
const SETS_PER_TABLE: usize = 512;

/// The entries of a table that stand for no listed category.
const UNLISTED: u32 = 0;
const MISSING: u32 = 1;

/// The codes that go left, and whether a missing value does.
type Set = (Box<[u32]>, bool);

#[derive(Clone, Debug)]
pub(super) struct SetCoder {
    tables: Vec<Table>,
    /// By column and set.
    tests: HashMap<(usize, Set), Test>,
}

#[derive(Clone, Debug)]
struct Table {
    /// The column's position among those that are read.
    slot: usize,
    /// Where its bytes start among a tile's, and how many there are.
    first: usize,
    len: usize,
    entry_of: Lookup,
    /// For each entry, a bit for each set.
    entries: Vec<Bits>,
}

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Bits([u64; SETS_PER_TABLE / 64]);

/// Finds the entry of a category's code.
#[derive(Clone, Debug)]
enum Lookup {
    /// By code.
    Direct(Vec<u32>),
    /// The listed codes, ascending, for when they are far apart.
    Search(Vec<u32>),
}

fn set_of(split: &Split) -> Option<Set> {
    let Rule::OneOf(codes) = &split.rule else { return None };
    Some((codes.clone(), split.missing_left))
}

impl SetCoder {
    /// `columns` are those that are read, ascending. A tile's bytes before `first` are taken.
    pub(super) fn new<'a>(
        splits: impl Iterator<Item = &'a Split>,
        columns: &[usize],
        mut first: usize,
    ) -> Self {
        // In order of first use, so that consecutive trees read the same bytes.
        let mut by_column = BTreeMap::<usize, Vec<Set>>::new();
        let mut seen = std::collections::HashSet::new();
        for split in splits {
            if let Some(set) = set_of(split)
                && seen.insert((split.column, set.clone()))
            {
                by_column.entry(split.column).or_default().push(set);
            }
        }
        let (mut tables, mut tests) = (Vec::new(), HashMap::new());
        for (column, sets) in by_column {
            let slot = columns.partition_point(|&other| other < column);
            for sets in sets.chunks(SETS_PER_TABLE) {
                for (bit, set) in sets.iter().enumerate() {
                    let test =
                        Test { codes: (first + bit / 8) as u32, mask: 1 << (bit % 8), limit: 0 };
                    tests.insert((column, set.clone()), test);
                }
                let table = Table::new(slot, first, sets);
                first += table.len;
                tables.push(table);
            }
        }
        Self { tables, tests }
    }

    /// The number of [`Codes`] that it fills.
    pub(super) fn len(&self) -> usize {
        self.tables.iter().map(|table| table.len).sum()
    }

    /// The test for one of the categorical splits that this was made from.
    pub(super) fn test(&self, split: &Split) -> Test {
        self.tests[&(split.column, set_of(split).expect("the split is categorical"))]
    }

    /// Fills one strip of a tile from the columns that were `read`.
    #[inline(always)]
    pub(super) fn encode<T: Value>(&self, read: &[[T; STRIP]], strip: usize, codes: &mut [Codes]) {
        for table in &self.tables {
            // A word for each row, so that each byte of them is cut out for all rows at once.
            let mut words = [[0_u64; STRIP]; SETS_PER_TABLE / 64];
            let used_words = table.len.div_ceil(8);
            for (row, &value) in read[table.slot].iter().enumerate() {
                let bits = &table.entries[table.entry_of.value(value.into()) as usize];
                for (words, &word) in words[..used_words].iter_mut().zip(&bits.0) {
                    words[row] = word;
                }
            }
            for (byte, codes) in codes[table.first..][..table.len].iter_mut().enumerate() {
                let bytes: &mut [u8; STRIP] = &mut codes.0.as_chunks_mut().0[strip];
                for (to, word) in bytes.iter_mut().zip(&words[byte / 8]) {
                    *to = (word >> (byte % 8 * 8)) as u8;
                }
            }
        }
    }
}

impl Table {
    fn new(slot: usize, first: usize, sets: &[Set]) -> Self {
        let mut listed: Vec<u32> = sets.iter().flat_map(|(codes, _)| codes).copied().collect();
        listed.sort_unstable();
        listed.dedup();
        // Everything goes right until a set says otherwise.
        let mut entries = vec![Bits([u64::MAX; _]); listed.len() + 2];
        let entry_of = Lookup::new(listed);
        for (bit, (codes, missing_left)) in sets.iter().enumerate() {
            let members = codes.iter().map(|&code| entry_of.code(code));
            for entry in members.chain(missing_left.then_some(MISSING)) {
                entries[entry as usize].0[bit / 64] &= !(1 << (bit % 64));
            }
        }
        Self { slot, first, len: sets.len().div_ceil(8), entry_of, entries }
    }
}

impl Lookup {
    fn new(listed: Vec<u32>) -> Self {
        let span = listed.last().map_or(0, |&last| (last as usize).saturating_add(1));
        if span > 256 * (listed.len() + 16) {
            return Self::Search(listed);
        }
        let mut entries = vec![UNLISTED; span];
        for (entry, code) in (MISSING + 1..).zip(listed) {
            entries[code as usize] = entry;
        }
        Self::Direct(entries)
    }

    #[inline(always)]
    fn code(&self, code: u32) -> u32 {
        match self {
            Self::Direct(entries) => entries.get(code as usize).copied().unwrap_or(UNLISTED),
            Self::Search(listed) => {
                listed.binary_search(&code).map_or(UNLISTED, |at| MISSING + 1 + at as u32)
            }
        }
    }

    /// Reads a value as [`Split::goes_left`] does.
    #[inline(always)]
    fn value(&self, value: f64) -> u32 {
        let entry = u32::try_from(value as i64).map_or(UNLISTED, |code| self.code(code));
        if value.is_nan() { MISSING } else { entry }
    }
}
