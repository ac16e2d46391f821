//! Stable sorting that is compiled once.
//!
//! The standard library's sort is compiled anew for every comparison that it is given. These sort
//! indices through a `dyn` comparison instead.

use std::cmp::Ordering;

/// The numbers below `count`, in the order that `compare` puts them.
pub(crate) fn sorted_indices(
    count: usize,
    compare: &dyn Fn(usize, usize) -> Ordering,
) -> Vec<usize> {
    let mut indices: Vec<usize> = (0..count).collect();
    indices.sort_by(|&a, &b| compare(a, b));
    indices
}

/// As [`slice::sort_by`].
pub(crate) fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let mut sources = sorted_indices(items.len(), &|a, b| compare(&items[a], &items[b]));
    // The item that belongs at `to` is at `sources[to]`. Each cycle of that permutation is followed
    // once, and a place that has its item is marked as its own source.
    for start in 0..items.len() {
        let mut to = start;
        while sources[to] != start {
            let from = std::mem::replace(&mut sources[to], to);
            items.swap(to, from);
            to = from;
        }
        sources[to] = to;
    }
}

/// As [`slice::sort_by_key`].
pub(crate) fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    sort_by(items, |a, b| key(a).cmp(&key(b)));
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;

    #[test]
    fn it_sorts_as_the_standard_library_does() {
        let mut rng = faultrank_core::seeded(1, 0);
        for count in 0..60 {
            let mut ours: Vec<(u8, u8)> =
                (0..count).map(|id| (rng.random_range(0..9), id)).collect();
            let mut expected = ours.clone();
            sort_by_key(&mut ours, |item| item.0);
            expected.sort_by_key(|item| item.0);
            assert_eq!(ours, expected);
        }
    }
}
