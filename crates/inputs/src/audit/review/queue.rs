//! The suspects, in the order that the answers so far suggest.

use super::learner::AnswerModel;
use super::log::Answered;
use crate::audit::result::Audit;
use crate::sorting;

/// Answers reorder this many of the first suspects, and four more for each answer.
const REORDERED: usize = 20_000;

#[derive(Clone, Debug)]
pub(super) struct Queue {
    model: AnswerModel,
    /// How many answers the model has learned from.
    learned: usize,
    /// Ranks in the model's order, the likeliest last; `None` once the model has changed.
    ranks: Option<Vec<usize>>,
}

impl Queue {
    pub(super) fn new(audit: &Audit) -> Self {
        Self { model: AnswerModel::new(audit), learned: 0, ranks: None }
    }

    /// The rank of the likeliest suspect without an answer. It depends on the answers alone, not
    /// on when it was called before.
    pub(super) fn likeliest(&mut self, audit: &Audit, answered: Answered<'_>) -> Option<usize> {
        for answer in &answered.answers[self.learned..latest_checkpoint(answered.answers.len())] {
            if let (Some(was_wrong), Ok(position)) =
                (answer.was_wrong(), audit.position(answer.row))
            {
                self.model.learn(audit, audit.ranks[position], was_wrong);
            }
            self.learned += 1;
            self.ranks = None;
        }
        let mut ranks = self.ranks.take().unwrap_or_else(|| self.reordered(audit));
        let is_answered = |&rank: &usize| answered.by_position[audit.positions[rank]].is_some();
        while ranks.last().is_some_and(is_answered) {
            ranks.pop();
        }
        self.ranks.insert(ranks).last().copied()
    }

    /// Starts afresh if the answer at this index, which has changed, was learned from.
    pub(super) fn forget(&mut self, audit: &Audit, index: usize) {
        if index < self.learned {
            *self = Self::new(audit);
        }
    }

    fn reordered(&self, audit: &Audit) -> Vec<usize> {
        let count = audit.suspects.len().min(REORDERED + 4 * self.learned);
        let log_odds: Vec<f64> = (0..count).map(|rank| self.model.log_odds(audit, rank)).collect();
        let mut ranks = sorting::descending(&log_odds);
        ranks.reverse();
        ranks
    }
}

/// The suspects are reordered after each of the first 40 answers, and then each time that the
/// answers have grown by 5%, so that a long review costs little more for each question.
fn latest_checkpoint(answers: usize) -> usize {
    let mut checkpoint = 0;
    loop {
        let next = checkpoint + (checkpoint / 20).max(1);
        if next > answers {
            return checkpoint;
        }
        checkpoint = next;
    }
}
