//! The random questions, from which the number of wrong labels is estimated.
//!
//! Rows that were answered before the first random question are counted as they are. All the others
//! are shuffled once, and the sample is the start of that order. A row in it that has since been
//! answered as a suspect still counts, so the sample stays a simple random one.

use faultrank_core::seeded;
use faultrank_stats::{Interval, count_interval};
use rand::seq::SliceRandom;

use super::log::{Answer, Answered};

/// Every labelled row, in the order in which they would be drawn.
#[derive(Clone, Debug)]
pub(super) struct SpotCheck {
    /// Positions among the labelled rows. They do not depend on the audit's order.
    order: Vec<usize>,
}

impl SpotCheck {
    pub(super) fn new(labelled: usize, seed: u64) -> Self {
        let mut order: Vec<usize> = (0..labelled).collect();
        order.shuffle(&mut seeded(seed, 4));
        Self { order }
    }

    /// The next position to ask about, if there is one.
    pub(super) fn next(&self, answered: Answered<'_>) -> Option<usize> {
        self.order.iter().copied().find(|&position| answered.by_position[position].is_none())
    }

    /// The answers in the sample, which ends with the last random one.
    pub(super) fn sample<'a>(&self, answered: Answered<'a>) -> Vec<&'a Answer> {
        let first = answered.before_sample();
        let indices = self.order.iter().map_while(|&position| answered.by_position[position]);
        let mut sample: Vec<&Answer> =
            indices.filter(|&index| index >= first).map(|index| &answered.answers[index]).collect();
        sample.truncate(sample.iter().rposition(|answer| answer.is_random).map_or(0, |at| at + 1));
        sample
    }

    /// The number of labels that were wrong, with an exact 95% interval; `None` without a sample.
    ///
    /// An unsure answer counts as right for the lower bound, and as wrong for the upper.
    pub(super) fn wrong_labels(&self, answered: Answered<'_>) -> Option<Interval> {
        let all = AnswerCounts::of(answered.answers);
        let unasked = (self.order.len() - answered.answers.len()) as f64;
        let (fewest, most) = (all.wrong as f64, (all.wrong + all.unsure) as f64 + unasked);
        if unasked == 0.0 {
            return Some(Interval { estimate: fewest, low: fewest, high: most });
        }

        let first = answered.before_sample();
        let counted = AnswerCounts::of(&answered.answers[..first]);
        let sample = self.sample(answered);
        let drawn = AnswerCounts::of(sample.iter().copied());
        let rest = |wrong| count_interval(wrong, sample.len(), self.order.len() - first, 0.95).ok();
        let (if_right, if_wrong) = (rest(drawn.wrong)?, rest(drawn.wrong + drawn.unsure)?);
        Some(Interval {
            estimate: (counted.wrong as f64 + if_right.estimate).round().clamp(fewest, most),
            low: (counted.wrong as f64 + if_right.low).clamp(fewest, most),
            high: ((counted.wrong + counted.unsure) as f64 + if_wrong.high).clamp(fewest, most),
        })
    }
}

#[derive(Default)]
struct AnswerCounts {
    wrong: usize,
    unsure: usize,
}

impl AnswerCounts {
    fn of<'a>(answers: impl IntoIterator<Item = &'a Answer>) -> Self {
        let mut counts = Self::default();
        for answer in answers {
            match answer.was_wrong() {
                Some(was_wrong) => counts.wrong += usize::from(was_wrong),
                None => counts.unsure += 1,
            }
        }
        counts
    }
}
