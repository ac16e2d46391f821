//! Seeded samples of rows, which keep the cost of a step from growing with the inputs.

use faultrank_core::seeded;

/// Any sample serves these steps alike, so none depends on the user's seed.
const SEED: u64 = 0x5a3d;

/// Up to `most` of the numbers below `count`, in random order.
pub(crate) fn sample(count: usize, most: usize) -> Vec<usize> {
    rand::seq::index::sample(&mut seeded(SEED, 0), count, count.min(most)).into_vec()
}

/// Up to `most` of these rows, in the order that they came in.
pub(crate) fn thinned(rows: &[usize], most: usize) -> Vec<usize> {
    if rows.len() <= most {
        return rows.to_vec();
    }
    let mut positions = sample(rows.len(), most);
    positions.sort_unstable();
    positions.into_iter().map(|position| rows[position]).collect()
}
