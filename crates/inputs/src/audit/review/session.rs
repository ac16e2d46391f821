//! A review in progress: which row to ask about next, and when to stop.

use std::collections::BTreeMap;

use faultrank_core::Progress;

use super::dialogue::{Ending, Question, Reply, Reviewer};
use super::log::{Answer, Answered, ReviewLog, Verdict, relabelled};
use super::queue::Queue;
use super::spot_check::SpotCheck;
use super::summary::ReviewSummary;
use crate::audit::error::Error;
use crate::audit::result::Audit;
use crate::labels::Labels;
use crate::sorting::sorted_by;

/// The random questions that follow the suspects, unless the caller sets their number.
const DEFAULT_SAMPLE: usize = 100;
/// The stopping rule looks at this many of the latest suspects, or at a tenth of them if that is more.
const SHORTEST_WINDOW: usize = 30;
/// How often a reviewer may go back in a row, so that wavering has an end.
const MAX_STEPS_BACK: usize = 200;

/// When a [`Review`] ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    /// The most questions in all, including those answered before resuming.
    pub budget: Option<usize>,
    /// Suspects are asked about until less than this share of the latest were wrong; 0.1 by default.
    pub threshold: f64,
    /// The number of rows to draw at random after the suspects, which is set aside from the
    /// budget. `None` draws 100, as far as the budget then allows.
    pub sample: Option<usize>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { budget: None, threshold: 0.1, sample: None }
    }
}

/// A review of an audit, which any interface can drive: [`next_question`](Self::next_question),
/// then [`answer`](Self::answer), until there is no question.
///
/// It asks about the likeliest suspects, reordering them as the answers come, until corrections
/// become rare. It then asks about some random rows, to estimate how many labels were wrong.
/// To pause, save the [`log`](Self::log); a review resumed from it asks what this one would have.
#[derive(Clone, Debug)]
pub struct Review {
    audit: Audit,
    log: ReviewLog,
    limits: Limits,
    /// By position: the index of its answer.
    answer_indices: Vec<Option<usize>>,
    spot_check: SpotCheck,
    queue: Queue,
    /// For each number of suspects with a sure answer, how many of the first so many were wrong.
    wrong_so_far: Vec<usize>,
}

impl Review {
    /// Starts a review.
    pub fn new(audit: Audit) -> Self {
        let labelled = audit.suspects.len();
        Self {
            log: ReviewLog::new(&audit.labels, &audit.classes, audit.seed),
            limits: Limits::default(),
            answer_indices: vec![None; labelled],
            spot_check: SpotCheck::new(labelled, audit.seed),
            queue: Queue::new(&audit),
            wrong_so_far: vec![0],
            audit,
        }
    }

    /// Carries on from a log. The audit must be of its [original labels](ReviewLog::original_labels).
    ///
    /// # Errors
    /// If the log is about other labels, or names a class that there is not.
    pub fn resume(mut audit: Audit, log: &ReviewLog) -> Result<Self, Error> {
        if log.original_labels(&audit.labels, &audit.classes)? != audit.labels {
            return Err(Error::OtherLabels);
        }
        audit.seed = log.seed()?;
        let mut review = Self::new(audit);
        for answer in log.answers() {
            review.record(answer.row, answer.verdict, answer.is_random)?;
        }
        Ok(review)
    }

    /// Sets when it ends.
    ///
    /// # Errors
    /// If the threshold is not from 0 to 1.
    pub fn with_limits(self, limits: Limits) -> Result<Self, Error> {
        let is_valid = (0.0..=1.0).contains(&limits.threshold);
        let expected = "a share from 0 to 1";
        faultrank_core::Error::check_setting("threshold", limits.threshold, expected, is_valid)?;
        Ok(Self { limits, ..self })
    }

    /// The question to ask now, or `None` at the end. It stays the same until an answer is given.
    pub fn next_question(&mut self) -> Option<Question> {
        if self.questions_left() == 0 {
            return None;
        }
        if self.wants_a_suspect() {
            let answered =
                Answered { answers: self.log.answers(), by_position: &self.answer_indices };
            let rank = self.queue.likeliest(&self.audit, answered)?;
            return Some(self.question(rank, false));
        }
        let position = self.next_random()?;
        Some(self.question(self.audit.ranks[position], true))
    }

    /// Records a row's class. The row need not be the one asked about, and a later answer replaces
    /// an earlier one.
    ///
    /// # Errors
    /// If the row has no label, or there is no such class.
    pub fn answer(&mut self, row: usize, verdict: Verdict) -> Result<(), Error> {
        let position = self.audit.position(row)?;
        let is_random = !self.wants_a_suspect() && self.next_random() == Some(position);
        self.record(row, verdict, is_random)
    }

    /// Puts every question to a reviewer, calling `save` after each answer.
    ///
    /// # Errors
    /// If the reviewer or `save` fails. The answers so far stay in the log.
    pub fn run(
        &mut self,
        reviewer: &mut dyn Reviewer,
        save: &mut dyn FnMut(&Self) -> Result<(), Error>,
    ) -> Result<Ending, Error> {
        let mut steps_back = 0;
        loop {
            let earlier = self.earlier_question(steps_back);
            let Some(question) = earlier.or_else(|| self.next_question()) else {
                return Ok(self.ending());
            };
            match reviewer.ask(&question)? {
                Reply::Back if steps_back < MAX_STEPS_BACK => steps_back += 1,
                Reply::Back | Reply::Stop => return Ok(Ending::Stopped),
                Reply::Verdict(Verdict::Unsure) if earlier.is_some() => steps_back = 0,
                Reply::Verdict(verdict) => {
                    self.answer(question.row, verdict)?;
                    save(self)?;
                    steps_back = 0;
                }
            }
        }
    }

    /// Takes answers that were prepared, by row.
    ///
    /// If they cover every labelled row, they stand in for a reviewer, and only the rows asked about
    /// are used. Otherwise they are work that someone has done, so all are recorded, likeliest
    /// suspect first, as far as the budget allows.
    ///
    /// # Errors
    /// If a row has no label, there is no such class, or `progress` cancels.
    pub fn consult(
        &mut self,
        answers: &BTreeMap<usize, Verdict>,
        progress: &dyn Progress,
    ) -> Result<Ending, Error> {
        let rows = &self.audit.labelled.rows;
        if !rows.iter().all(|row| answers.contains_key(row)) {
            return self.record_all(answers);
        }
        while let Some(question) = self.next_question() {
            progress.report("reviewing", self.log.answers().len(), self.audit.suspects.len())?;
            self.answer(question.row, answers[&question.row])?;
        }
        Ok(self.ending())
    }

    /// The audit that is being reviewed.
    pub fn audit(&self) -> &Audit {
        &self.audit
    }

    /// The answers so far.
    pub fn log(&self) -> &ReviewLog {
        &self.log
    }

    /// The labels with the corrections so far.
    pub fn corrected(&self) -> Labels {
        let changes = self.log.corrections().map(|answer| (answer.row, answer.label()));
        relabelled(&self.audit.labels, &self.audit.classes, changes).expect("answers are checked")
    }

    /// The counts so far, and the estimate of how many labels were wrong.
    pub fn summary(&self) -> ReviewSummary {
        ReviewSummary {
            labelled: self.audit.suspects.len(),
            asked: self.log.answers().len(),
            random: self.spot_check.sample(self.answered()).len(),
            corrected: self.log.corrections().count(),
            wrong: self.spot_check.wrong_labels(self.answered()),
        }
    }

    fn record_all(&mut self, answers: &BTreeMap<usize, Verdict>) -> Result<Ending, Error> {
        let mut prepared = Vec::with_capacity(answers.len());
        for (&row, &verdict) in answers {
            prepared.push((self.audit.position(row)?, row, verdict));
        }
        let by_rank = sorted_by(&prepared, &|&(position, ..)| self.audit.ranks[position] as f64);
        for (position, row, verdict) in by_rank {
            if self.answer_indices[position].is_some() || self.questions_left() > 0 {
                self.record(row, verdict, false)?;
            }
        }
        let is_unfinished = self.next_question().is_some_and(|question| !question.is_random);
        Ok(if is_unfinished { Ending::OutOfAnswers } else { self.ending() })
    }

    fn record(&mut self, row: usize, verdict: Verdict, is_random: bool) -> Result<(), Error> {
        let position = self.audit.position(row)?;
        let classes = self.audit.classes.len();
        if let Verdict::Class(class) = verdict
            && class >= classes
        {
            return Err(Error::NoSuchClass { row, class, classes });
        }
        if let Some(index) = self.answer_indices[position] {
            self.revise(index, verdict);
            return Ok(());
        }
        let answer = Answer { row, given: self.audit.labelled.given[position], verdict, is_random };
        self.answer_indices[position] = Some(self.log.answers().len());
        self.log.answers_mut().push(answer);
        count_suspect(&mut self.wrong_so_far, &answer);
        Ok(())
    }

    /// Changes an earlier answer, and forgets what was learned from it.
    fn revise(&mut self, index: usize, verdict: Verdict) {
        let answer = &mut self.log.answers_mut()[index];
        if std::mem::replace(&mut answer.verdict, verdict) == verdict {
            return;
        }
        self.queue.forget(&self.audit, index);
        self.wrong_so_far.truncate(1);
        for answer in self.log.answers() {
            count_suspect(&mut self.wrong_so_far, answer);
        }
    }

    fn ending(&self) -> Ending {
        let is_finished =
            self.is_settled() || self.log.answers().len() == self.audit.suspects.len();
        if is_finished { Ending::Settled } else { Ending::BudgetSpent }
    }

    fn questions_left(&self) -> usize {
        self.limits.budget.unwrap_or(usize::MAX).saturating_sub(self.log.answers().len())
    }

    fn wants_a_suspect(&self) -> bool {
        if self.is_settled() {
            return false;
        }
        match self.limits.sample {
            Some(sample) if self.questions_left() <= sample => {
                self.questions_left() > sample.saturating_sub(self.sample_size())
            }
            _ => true,
        }
    }

    /// Whether corrections have become rare among the latest suspects.
    fn is_settled(&self) -> bool {
        let suspects = self.wrong_so_far.len() - 1;
        let window = SHORTEST_WINDOW.max(suspects / 10);
        let Some(start) = suspects.checked_sub(window) else { return false };
        let wrong = self.wrong_so_far[suspects] - self.wrong_so_far[start];
        (wrong as f64 / window as f64) < self.limits.threshold
    }

    fn sample_size(&self) -> usize {
        self.spot_check.sample(self.answered()).len()
    }

    fn next_random(&self) -> Option<usize> {
        let is_short = self.sample_size() < self.limits.sample.unwrap_or(DEFAULT_SAMPLE);
        self.spot_check.next(self.answered()).filter(|_| is_short)
    }

    fn answered(&self) -> Answered<'_> {
        Answered { answers: self.log.answers(), by_position: &self.answer_indices }
    }

    /// The question from this many answers ago, or the first if there are fewer.
    fn earlier_question(&self, steps_back: usize) -> Option<Question> {
        let answer = self.log.answers().iter().rev().take(steps_back).next_back()?;
        let position = self.audit.position(answer.row).ok()?;
        Some(self.question(self.audit.ranks[position], answer.is_random))
    }

    fn question(&self, rank: usize, is_random: bool) -> Question {
        let suspect = &self.audit.suspects[rank];
        Question { row: suspect.row, given: suspect.given, suggested: suspect.suggested, is_random }
    }
}

fn count_suspect(wrong_so_far: &mut Vec<usize>, answer: &Answer) {
    if let (Some(was_wrong), false) = (answer.was_wrong(), answer.is_random) {
        wrong_so_far.push(wrong_so_far[wrong_so_far.len() - 1] + usize::from(was_wrong));
    }
}
