//! The next batch to label, given what became of the earlier ones.

use std::fmt;

use faultrank_core::{Progress, seeded};
use serde::Serialize;

use super::allocation::Allocation;
use super::candidates::{Candidates, Choice};
use super::plan::{BatchRecord, Entry, LocatedBatch, Plan, Request, Why, fingerprint};
use crate::error::Error;
use crate::inputs::Inputs;
use crate::labels::Labels;
use crate::method::Method;
use crate::note::Note;
use crate::prioritiser::ranked::rank;

/// Each batch draws from a stream of its own, from here on, clear of those that the ranker uses.
const FIRST_STREAM: u64 = 1000;

/// The inputs to label next.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Batch {
    /// Which batch of its plan it is, from 1.
    pub number: usize,
    /// In the order to label them. Any first part is a fair, smaller batch.
    pub inputs: Vec<ChosenInput>,
    /// What the user should be told.
    pub notes: Vec<Note>,
}

/// One input of a [`Batch`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ChosenInput {
    /// Its row among the inputs.
    pub row: usize,
    /// The class that the classifier gave it.
    pub predicted: usize,
    /// Why it was chosen.
    pub why: Why,
}

/// What the earlier batches leave for the next.
struct Backlog {
    /// By row: whether a batch names it.
    is_named: Vec<bool>,
    /// Those that were listed and have no label, in the order of their first listing.
    left_over: Vec<Choice>,
    /// The number that were passed over when listed again.
    skipped: usize,
}

impl Plan {
    /// Ranks the unlabelled inputs with the default method, chooses a batch, and records it.
    ///
    /// - While no input of the last batch has a label, the same request gives that batch again, and
    ///   another request replaces it.
    /// - Inputs of earlier batches that have no label come first. One that is passed over again, by
    ///   labelling a later one, counts as skipped and is not offered a third time.
    /// - Labels from outside the plan teach the ranker, and their inputs are never chosen.
    ///
    /// # Errors
    /// If the size is 0, the plan or the labels are for other inputs, or `progress` cancels. The
    /// plan is then as it was.
    pub fn next(
        &mut self,
        inputs: &Inputs<'_>,
        labels: &Labels,
        request: Request,
        progress: &dyn Progress,
    ) -> Result<Batch, Error> {
        if let Some(batch) = self.repeat(inputs, labels, request)? {
            return Ok(batch);
        }
        let ranked = rank(inputs, labels, &Method::Staged, request.seed, progress)?;
        let order: Vec<usize> = ranked.order.iter().map(|input| input.row).collect();
        self.draw(&Candidates::new(inputs, &order)?, labels, request)
    }

    /// As [`next`](Self::next), from a ranking of your own.
    ///
    /// # Errors
    /// As that.
    pub fn draw(
        &mut self,
        candidates: &Candidates<'_, '_>,
        labels: &Labels,
        request: Request,
    ) -> Result<Batch, Error> {
        let inputs = candidates.inputs;
        if let Some(batch) = self.repeat(inputs, labels, request)? {
            return Ok(batch);
        }
        let mut earlier = self.locate(inputs)?;
        let mut notes = Vec::new();
        if earlier.pop_if(|last| last.is_untouched(labels)).is_some() {
            notes.push(Note::BatchReplaced);
        }
        let earlier_count = earlier.len();
        let Backlog { is_named, left_over: mut choices, skipped } = Backlog::of(&earlier, labels);
        choices.truncate(request.size);
        notes.extend((!choices.is_empty()).then_some(Note::LeftOver(choices.len())));
        notes.extend((skipped > 0).then_some(Note::Skipped(skipped)));

        let classes = labels.classes();
        let available: Vec<bool> =
            (0..inputs.rows()).map(|row| !is_named[row] && classes[row].is_none()).collect();
        let mut rng = seeded(request.seed, FIRST_STREAM + earlier_count as u64);
        let count = request.size - choices.len();
        let listed_before = earlier.iter().map(|batch| batch.entries.len()).sum();
        let allocation = Allocation::new(request.goal, listed_before, count);
        choices.extend(candidates.choose(&available, count, allocation, &mut rng)?);
        if choices.is_empty() {
            notes.push(Note::Finished);
            return Ok(Batch { number: earlier_count + 1, inputs: Vec::new(), notes });
        }

        let outside = (0..inputs.rows()).filter(|&row| !is_named[row] && classes[row].is_some());
        let entries = choices.iter().map(|&Choice { row, why, one_in, position }| Entry {
            id: inputs.id(row).into(),
            why,
            one_in,
            position,
        });
        self.batches.truncate(earlier_count);
        self.batches.push(BatchRecord {
            request,
            labelled_before: outside.map(|row| inputs.id(row).into()).collect(),
            entries: entries.collect(),
        });
        if earlier_count == 0 {
            self.inputs = inputs.rows();
            self.fingerprint = fingerprint(inputs);
        }
        let chosen = choices.iter().map(|choice| ChosenInput::new(inputs, choice.row, choice.why));
        Ok(Batch { number: earlier_count + 1, inputs: chosen.collect(), notes })
    }

    /// The last batch, if it answers this request and none of it has a label.
    fn repeat(
        &self,
        inputs: &Inputs<'_>,
        labels: &Labels,
        request: Request,
    ) -> Result<Option<Batch>, Error> {
        faultrank_core::Error::check_setting(
            "batch",
            request.size as f64,
            "1 or more",
            request.size > 0,
        )?;
        labels.check_against(inputs)?;
        let is_same = self.batches.last().is_some_and(|last| last.request == request);
        let last = self.locate(inputs)?.pop().filter(|last| is_same && last.is_untouched(labels));
        Ok(last.map(|last| Batch {
            number: self.batches.len(),
            inputs: last
                .entries
                .iter()
                .map(|&(row, entry)| ChosenInput::new(inputs, row, entry.why))
                .collect(),
            notes: vec![Note::SameBatch],
        }))
    }
}

impl Backlog {
    fn of(batches: &[LocatedBatch<'_>], labels: &Labels) -> Self {
        let is_labelled = |row: usize| labels.classes()[row].is_some();
        let mut is_named = vec![false; labels.classes().len()];
        let mut is_skipped = is_named.clone();
        let mut left_over = Vec::new();
        for batch in batches {
            for &row in &batch.labelled_before {
                is_named[row] = true;
            }
            // The place of the last input that has a label. Any before it without one was passed over.
            let reached = batch.entries.iter().rposition(|&(row, _)| is_labelled(row)).unwrap_or(0);
            for (place, &(row, entry)) in batch.entries.iter().enumerate() {
                is_named[row] = true;
                if is_labelled(row) {
                    continue;
                }
                if entry.why != Why::LeftOver {
                    left_over.push(Choice {
                        row,
                        why: Why::LeftOver,
                        one_in: 1,
                        position: entry.position,
                    });
                } else if place < reached {
                    is_skipped[row] = true;
                }
            }
        }
        let unlabelled = left_over.len();
        left_over.retain(|choice| !is_skipped[choice.row]);
        Self { is_named, skipped: unlabelled - left_over.len(), left_over }
    }
}

impl ChosenInput {
    fn new(inputs: &Inputs<'_>, row: usize, why: Why) -> Self {
        Self { row, predicted: inputs.probabilities().predicted()[row], why }
    }
}

/// What it is made of, in one line.
impl fmt::Display for Batch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = |why| self.inputs.iter().filter(|input| input.why == why).count();
        let (mistakes, random) = (count(Why::LikelyMistake), count(Why::RandomSample));
        write!(
            f,
            "batch {}: {mistakes} likely mistakes and {random} drawn at random",
            self.number
        )?;
        match count(Why::LeftOver) {
            0 => Ok(()),
            left_over => write!(f, ", after {left_over} left over"),
        }
    }
}
