//! Orders and scores, brought to one form: runs of tied rows, first to check first.

use std::ops::Range;

use crate::error::{check_each, check_length};
use crate::{Error, Undefined};

/// The element of a ranking. A slice of `usize` is an **order**: every row number once, first to
/// check first. A slice of `f64` or `f32` is a **score** for each row, and the highest goes first.
///
/// A metric refuses a ranking of the wrong length, an order that repeats a row or names an unknown
/// one, and a NaN score.
pub trait OrderOrScore: sealed::Keyed {}

impl OrderOrScore for usize {}
impl OrderOrScore for f64 {}
impl OrderOrScore for f32 {}

mod sealed {
    use crate::Error;

    pub trait Keyed: Sized {
        /// Checks the ranking, and pairs each row number with a key that sorts into checking order.
        fn keyed(
            ranking: &[Self],
            rows: usize,
        ) -> Result<impl Iterator<Item = (u64, usize)> + Clone, Error>;
    }
}

impl sealed::Keyed for usize {
    fn keyed(
        order: &[Self],
        rows: usize,
    ) -> Result<impl Iterator<Item = (u64, usize)> + Clone, Error> {
        check_length("rows in the order", rows, order.len())?;
        check_distinct(order, rows)?;
        Ok(order.iter().enumerate().map(|(position, &row)| (position as u64, row)))
    }
}

/// Marks the floats, which `usize` can never be.
trait Score: Copy + Into<f64> {}

impl Score for f64 {}
impl Score for f32 {}

impl<S: Score> sealed::Keyed for S {
    fn keyed(
        scores: &[Self],
        rows: usize,
    ) -> Result<impl Iterator<Item = (u64, usize)> + Clone, Error> {
        check_length("scores", rows, scores.len())?;
        check_each("score", scores, "a number", |score| !score.is_nan())?;
        Ok(scores.iter().enumerate().map(|(row, &score)| (sort_key(-score.into()), row)))
    }
}

/// An integer that sorts as `value` does, and about twice as fast. The two zeros share one.
pub(crate) fn sort_key(value: f64) -> u64 {
    // Adding 0 turns −0 into 0. The bits of negative numbers sort backwards, so they are inverted.
    let bits = (value + 0.0).to_bits();
    if bits >> 63 == 0 { bits | 1 << 63 } else { !bits }
}

/// Checks that `order` names only known rows, and none twice.
pub(crate) fn check_distinct(order: &[usize], rows: usize) -> Result<(), Error> {
    let mut seen = vec![false; rows];
    for &row in order {
        let seen = seen.get_mut(row).ok_or(Error::UnknownRow { row, rows })?;
        if std::mem::replace(seen, true) {
            return Err(Error::RepeatedRow { row });
        }
    }
    Ok(())
}

/// The number of faults, if there are any.
pub(crate) fn count_faults(faults: &[bool]) -> Result<f64, Undefined> {
    match faults.iter().filter(|&&fault| fault).count() {
        0 => Err(Undefined::NoFaults),
        count => Ok(count as f64),
    }
}

/// The sum, over the faults, of the rows that come after each, with those tied to it (itself
/// included) counting half. It is exact.
pub(crate) fn rows_after_faults<R: OrderOrScore>(
    faults: &[bool],
    ranking: &[R],
) -> Result<f64, Error> {
    let keyed = R::keyed(ranking, faults.len())?;
    let index = FaultIndex::new(faults, keyed.clone());
    let doubled: u128 = keyed.map(|(key, _)| index.doubled_count_before(key) as u128).sum();
    Ok(doubled as f64 / 2.0)
}

/// As [`rows_after_faults`], but each row counts for its cost.
pub(crate) fn cost_after_faults<R: OrderOrScore>(
    faults: &[bool],
    costs: &[f64],
    ranking: &[R],
) -> Result<f64, Error> {
    let keyed = R::keyed(ranking, faults.len())?;
    let index = FaultIndex::new(faults, keyed.clone());
    let doubled: f64 =
        keyed.map(|(key, row)| costs[row] * index.doubled_count_before(key) as f64).sum();
    Ok(doubled / 2.0)
}

/// The faults' sort keys, in which any row can look up how many faults precede it.
///
/// APFD, APFDc and ROC AUC need no more than that, and run in inner loops. So only the faults are
/// sorted. Buckets of equal width, mostly empty, leave each search next to nothing to do.
struct FaultIndex {
    sorted: Vec<u64>,
    /// A key's bucket is its distance from the first key, shifted right by this.
    shift: u32,
    /// Where each bucket starts in `sorted`, and then where the last one ends.
    starts: Vec<usize>,
}

impl FaultIndex {
    const MAX_BUCKETS: usize = 1 << 18;

    fn new(faults: &[bool], keyed: impl Iterator<Item = (u64, usize)>) -> Self {
        Self::of_keys(keyed.filter(|&(_, row)| faults[row]).map(|(key, _)| key).collect())
    }

    fn of_keys(mut sorted: Vec<u64>) -> Self {
        sorted.sort_unstable();
        let (Some(&first), Some(&last)) = (sorted.first(), sorted.last()) else {
            return Self { sorted, shift: 0, starts: Vec::new() };
        };
        let buckets = (4 * sorted.len()).next_power_of_two().min(Self::MAX_BUCKETS);
        let shift = ((last - first) | 1).ilog2().saturating_sub(buckets.ilog2() - 1);
        let bucket = |key: u64| ((key - first) >> shift) as usize;
        let mut starts = vec![0; bucket(last) + 2];
        for &key in &sorted {
            starts[bucket(key) + 1] += 1;
        }
        for next in 1..starts.len() {
            starts[next] += starts[next - 1];
        }
        Self { sorted, shift, starts }
    }

    /// Twice the number of faults before a key, plus the number that tie with it.
    #[inline(always)]
    fn doubled_count_before(&self, key: u64) -> usize {
        let (Some(&first), Some(&last)) = (self.sorted.first(), self.sorted.last()) else {
            return 0;
        };
        if !(first..=last).contains(&key) {
            return 2 * self.sorted.len() * usize::from(key > last);
        }
        let bucket = ((key - first) >> self.shift) as usize;
        let start = self.starts[bucket];
        let near = &self.sorted[start..self.starts[bucket + 1]];
        2 * start
            + near.partition_point(|&fault| fault < key)
            + near.partition_point(|&fault| fault <= key)
    }
}

/// An item for each row, in checking order.
pub(crate) struct Ranked<T>(Vec<(u64, T)>);

impl<T: Copy> Ranked<T> {
    pub(crate) fn new<R: OrderOrScore>(items: &[T], ranking: &[R]) -> Result<Self, Error> {
        Self::first(usize::MAX, items, ranking)
    }

    /// Only the ties that start within the first `count` positions, which spares most of the sort.
    pub(crate) fn first<R: OrderOrScore>(
        count: usize,
        items: &[T],
        ranking: &[R],
    ) -> Result<Self, Error> {
        let keyed = R::keyed(ranking, items.len())?;
        let mut entries: Vec<_> = keyed.map(|(key, row)| (key, items[row])).collect();
        if count < entries.len() {
            let (_, &mut (cut, _), _) = entries.select_nth_unstable_by_key(count, |entry| entry.0);
            entries.retain(|entry| entry.0 <= cut);
        }
        entries.sort_unstable_by_key(|entry| entry.0);
        Ok(Self(entries))
    }

    /// Each run of tied rows. In an order, each row is a run of its own.
    pub(crate) fn ties(&self) -> impl Iterator<Item = Tie<'_, T>> {
        self.0.chunk_by(|a, b| a.0 == b.0).scan(0, |next, entries| {
            let start = std::mem::replace(next, *next + entries.len());
            Some(Tie { start, entries })
        })
    }
}

/// Rows that share a score.
pub(crate) struct Tie<'a, T> {
    start: usize,
    entries: &'a [(u64, T)],
}

impl<T: Copy> Tie<'_, T> {
    /// The positions that the rows share, from 0.
    pub(crate) fn positions(&self) -> Range<usize> {
        self.start..self.start + self.entries.len()
    }

    /// Those of the positions that are among the first `count` of the ranking.
    pub(crate) fn positions_within(&self, count: usize) -> Range<usize> {
        self.start..self.positions().end.min(count)
    }

    pub(crate) fn size(&self) -> f64 {
        self.entries.len() as f64
    }

    pub(crate) fn sum(&self, value: impl Fn(T) -> f64) -> f64 {
        self.entries.iter().map(|entry| value(entry.1)).sum()
    }
}

impl Tie<'_, bool> {
    pub(crate) fn faults(&self) -> f64 {
        self.sum(f64::from)
    }
}
