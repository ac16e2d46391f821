//! Seeded samples of rows, which keep the cost of a step from growing with the inputs.

use faultrank_core::seeded;

use crate::matrices::pick;

/// Any sample serves the steps that use this seed alike, so they do not depend on the user's.
const FIXED_SEED: u64 = 0x5a3d;

/// Up to `most` of the numbers below `count`, in random order.
pub(crate) fn sample(count: usize, most: usize) -> Vec<usize> {
    rand::seq::index::sample(&mut seeded(FIXED_SEED, 0), count, count.min(most)).into_vec()
}

/// Up to `most` of the numbers below `count`, ascending, by the user's seed.
pub(crate) fn sorted_sample(count: usize, most: usize, seed: u64) -> Vec<usize> {
    let mut sample =
        rand::seq::index::sample(&mut seeded(seed, 2), count, count.min(most)).into_vec();
    sample.sort_unstable();
    sample
}

/// Up to `most` of these rows, in the order that they came in.
pub(crate) fn thinned(rows: &[usize], most: usize) -> Vec<usize> {
    if rows.len() <= most {
        return rows.to_vec();
    }
    let mut positions = sample(rows.len(), most);
    positions.sort_unstable();
    pick(rows, &positions)
}
