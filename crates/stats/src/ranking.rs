//! Orders and scores, brought to one form: runs of tied rows, first to check first.

use std::ops::Range;

use crate::error::check_length;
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
        /// Pairs each row's item with a key that sorts into checking order.
        fn keyed<T>(
            ranking: &[Self],
            rows: usize,
            item: impl Fn(usize) -> T,
        ) -> Result<Vec<(u64, T)>, Error>;
    }
}

impl sealed::Keyed for usize {
    fn keyed<T>(
        order: &[Self],
        rows: usize,
        item: impl Fn(usize) -> T,
    ) -> Result<Vec<(u64, T)>, Error> {
        check_length("rows in the order", rows, order.len())?;
        check_distinct(order, rows)?;
        Ok(order.iter().enumerate().map(|(place, &row)| (place as u64, item(row))).collect())
    }
}

/// Marks the floats, which `usize` can never be.
trait Score: Copy + Into<f64> {}

impl Score for f64 {}
impl Score for f32 {}

impl<S: Score> sealed::Keyed for S {
    fn keyed<T>(
        scores: &[Self],
        rows: usize,
        item: impl Fn(usize) -> T,
    ) -> Result<Vec<(u64, T)>, Error> {
        check_length("scores", rows, scores.len())?;
        let scores = scores.iter().map(|&score| score.into());
        if let Some(row) = scores.clone().position(f64::is_nan) {
            return Err(Error::Value { what: "score", row, value: f64::NAN, expected: "a number" });
        }
        Ok(scores.enumerate().map(|(row, score)| (sort_key(-score), item(row))).collect())
    }
}

/// An integer that sorts as `value` does, and about twice as fast. The two zeros share one.
pub(crate) fn sort_key(value: f64) -> u64 {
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
        let mut entries = R::keyed(ranking, items.len(), |row| items[row])?;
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
