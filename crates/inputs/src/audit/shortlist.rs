//! Each row's few plausible classes. Keeping only those makes the noise model's cost the same for
//! ten classes as for a thousand.

use faultrank_core::{Cancelled, Progress};
use faultrank_numeric::exp;
use ndarray::Array2;

use super::sources::Labelled;
use crate::parallel;

/// Slot 0 is the given label, and the last slot stands for all the classes that are not listed.
/// The slots between hold the likeliest other classes, likeliest first.
pub(super) const SLOTS: usize = 8;
pub(super) const REST: usize = SLOTS - 1;

/// The lowest probability that is told apart from 0.
const TINY: f32 = 1e-17;

/// One row's classes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shortlist {
    /// A slot that is not used has class 0.
    pub(super) classes: [u32; REST],
    /// ln p less the row's highest. For the rest, p is their mean.
    pub(super) logits: [f32; SLOTS],
}

/// A shortlist for each labelled row.
pub(super) struct Shortlists {
    pub(super) rows: Vec<Shortlist>,
    /// The number of classes that each slot stands for: 0 if it is not used.
    pub(super) sizes: [f32; SLOTS],
}

impl Shortlists {
    /// `probabilities` gives the rows at a range of positions, by class. They need not sum to 1.
    pub(super) fn new(
        labelled: &Labelled,
        probabilities: &(dyn Fn(std::ops::Range<usize>) -> Array2<f64> + Sync),
        progress: &dyn Progress,
    ) -> Result<Self, Cancelled> {
        const BLOCKS_PER_REPORT: usize = 256;
        let block = labelled.block_len();
        let blank = Shortlist { classes: [0; REST], logits: [0.0; SLOTS] };
        let mut rows = vec![blank; labelled.len()];
        for (step, rows) in rows.chunks_mut(block * BLOCKS_PER_REPORT).enumerate() {
            let done = step * block * BLOCKS_PER_REPORT;
            progress.report("scoring the labels", done, labelled.len())?;
            parallel::for_each_chunk(rows, block, &|index, rows| {
                let first = done + index * block;
                let matrix = probabilities(first..first + rows.len());
                for (offset, row) in rows.iter_mut().enumerate() {
                    let values = matrix.row(offset).to_slice().expect("the matrix is row-major");
                    *row = Shortlist::new(values, labelled.given[first + offset]);
                }
            });
        }
        let mut sizes = [0.0; SLOTS];
        sizes[..labelled.class_count.min(REST)].fill(1.0);
        sizes[REST] = labelled.class_count.saturating_sub(REST) as f32;
        raise_zeros(&mut rows);
        Ok(Self { rows, sizes })
    }

    /// Each slot's share of softmax(`power` · logits).
    #[inline]
    pub(super) fn softmax(&self, row: &Shortlist, power: f32) -> [f32; SLOTS] {
        let weights: [f32; SLOTS] =
            std::array::from_fn(|slot| self.sizes[slot] * exp(power * row.logits[slot]));
        let scale = weights.iter().sum::<f32>().recip();
        weights.map(|weight| weight * scale)
    }
}

impl Shortlist {
    fn new(probabilities: &[f64], given: usize) -> Self {
        let mut classes = [0; REST];
        let mut values = [-1.0; SLOTS];
        classes[0] = given as u32;
        values[0] = probabilities[given];
        let mut unlisted = 0.0;
        for (class, &value) in probabilities.iter().enumerate() {
            if class == given {
                continue;
            }
            if value <= values[REST - 1] {
                unlisted += value;
                continue;
            }
            unlisted += values[REST - 1].max(0.0);
            // An insertion sort, which pushes the least likely class off the list.
            let mut slot = REST - 1;
            while slot > 1 && values[slot - 1] < value {
                values[slot] = values[slot - 1];
                classes[slot] = classes[slot - 1];
                slot -= 1;
            }
            values[slot] = value;
            classes[slot] = class as u32;
        }
        values[REST] = unlisted / probabilities.len().saturating_sub(REST).max(1) as f64;
        let scale = values[0].max(values[1]).recip();
        let logit = |value: f64| match (value * scale) as f32 {
            ratio if value > 0.0 => ratio.max(TINY).ln(),
            _ => f32::NEG_INFINITY,
        };
        Self { classes, logits: values.map(logit) }
    }

    /// Whether no other class is likelier than the given label.
    pub(super) fn agrees(&self) -> bool {
        self.logits[0] >= self.logits[1]
    }
}

/// A probability of 0 comes from rounding, or from a forest's finite vote. It is taken for half of
/// the lowest that is not 0, and at most 1%.
fn raise_zeros(rows: &mut [Shortlist]) {
    let mut lowest = 0.02_f32.ln();
    for row in rows.iter() {
        for &logit in &row.logits {
            if logit < lowest && logit.is_finite() {
                lowest = logit;
            }
        }
    }
    let floor = lowest - std::f32::consts::LN_2;
    for row in rows {
        row.logits = row.logits.map(|logit| logit.max(floor));
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;

    #[test]
    fn a_shortlist_agrees_with_sorting_the_classes() {
        let mut rng = faultrank_core::seeded(1, 0);
        for count in [2, 3, 7, 8, 9, 40] {
            let values: Vec<f64> = (0..count).map(|_| rng.random_range(0.01..1.0)).collect();
            let given = rng.random_range(0..count);
            let mut order: Vec<usize> = (0..count).filter(|&class| class != given).collect();
            order.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
            order.insert(0, given);

            let shortlist = Shortlist::new(&values, given);
            let highest = values.iter().copied().fold(0.0, f64::max);
            let value = |slot: usize| f64::from(shortlist.logits[slot]).exp() * highest;
            for (slot, &class) in order.iter().enumerate().take(REST) {
                assert_eq!(shortlist.classes[slot] as usize, class);
                assert!((value(slot) - values[class]).abs() < 1e-6);
            }
            let rest: f64 = order.iter().skip(REST).map(|&class| values[class]).sum();
            assert!((value(REST) * count.saturating_sub(REST) as f64 - rest).abs() < 1e-5);
        }
    }
}
