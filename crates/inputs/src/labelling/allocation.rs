//! How a batch is shared out along the ranking.
//!
//! Neyman's allocation (1934) measures a total best: an input's chance follows √(p(1 − p)), where p is
//! its risk. A curve of that shape over an input's position x, from 0 at the top of the ranking to 1,
//! needs no calibrated p:
//!
//! | Goal | Relative chance |
//! | --- | --- |
//! | `accuracy` | 0.1 + exp(−2.7x) + s·x² |
//! | `both` | 0.1 + exp(−3x) + 1.2·exp(−15x) + s·x² |
//!
//! The floor of 0.1 bounds what one mistake at the bottom can add to an estimate. The last term serves
//! [`accept`](crate::accept), which takes a few hundred labels from the safe end. A small plan cannot
//! spare those and a large one has them anyway, so s is 0 but for a plan's 201st to 1,000th inputs.
//!
//! The constants were chosen on the subjects of `benches/run inputs`, whose parts `worth` and `risk`
//! measure them.

use std::ops::Range;

use super::plan::Goal;

/// The share of a batch for both goals that is taken from the top.
const TOP_SHARE: f64 = 0.45;
const FLOOR: f64 = 0.1;
/// The inputs of a plan for which s is not 0, and its value there.
const SAFE_END_INPUTS: Range<usize> = 200..1000;
const SAFE_END_WEIGHT: f64 = 0.65;

#[derive(Clone, Copy)]
pub(super) struct Allocation {
    goal: Goal,
    /// The mean of s over the batch.
    safe_end_weight: f64,
}

impl Allocation {
    /// For `count` new inputs, after `listed_before` in the plan's earlier batches.
    pub(super) fn new(goal: Goal, listed_before: usize, count: usize) -> Self {
        let first = listed_before.max(SAFE_END_INPUTS.start);
        let end = listed_before.saturating_add(count).min(SAFE_END_INPUTS.end);
        let share = end.saturating_sub(first) as f64 / count.max(1) as f64;
        Self { goal, safe_end_weight: SAFE_END_WEIGHT * share }
    }

    /// How many of `count` inputs are taken from the top, and not drawn.
    pub(super) fn taken_from_top(self, count: usize) -> usize {
        match self.goal {
            Goal::Both => (TOP_SHARE * count as f64) as usize,
            Goal::Mistakes => count,
            Goal::Accuracy => 0,
        }
    }

    /// The relative chance that the input at this position is drawn.
    pub(super) fn weight(self, position: f64) -> f64 {
        let towards_top = match self.goal {
            Goal::Accuracy => (-2.7 * position).exp(),
            Goal::Both | Goal::Mistakes => (-3.0 * position).exp() + 1.2 * (-15.0 * position).exp(),
        };
        FLOOR + towards_top + self.safe_end_weight * position * position
    }
}
