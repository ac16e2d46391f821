//! Sorting by keys. A sort is large to compile, so the crate has just this one.

/// The positions of the keys from lowest to highest. Ties keep their order.
pub(crate) fn ascending(keys: &[f64]) -> Vec<usize> {
    let mut keyed: Vec<(f64, usize)> = keys.iter().copied().zip(0..).collect();
    keyed.sort_by(|a, b| a.0.total_cmp(&b.0));
    keyed.into_iter().map(|(_, position)| position).collect()
}

/// The positions of the keys from highest to lowest. Ties keep their order.
pub(crate) fn descending(keys: &[f64]) -> Vec<usize> {
    let negated: Vec<f64> = keys.iter().map(|key| -key).collect();
    ascending(&negated)
}

/// The items from the lowest `key` to the highest. Ties keep their order.
pub(crate) fn sorted_by<T: Clone>(items: &[T], key: &dyn Fn(&T) -> f64) -> Vec<T> {
    let keys: Vec<f64> = items.iter().map(key).collect();
    ascending(&keys).into_iter().map(|position| items[position].clone()).collect()
}

/// The numbers from lowest to highest.
pub(crate) fn sorted(numbers: &[f64]) -> Vec<f64> {
    sorted_by(numbers, &|&number| number)
}
