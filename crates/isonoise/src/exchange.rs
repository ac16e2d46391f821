//! Asking about suspect labels, one question at a time.

use serde::Serialize;

use crate::dialogue::{Asker, converse};
use crate::{Answer, Ending, Error, Label, Labeller, Memo, Question, Suite, Transcript};

/// A label that is worth asking about.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Suspect {
    /// The test's row.
    pub row: usize,
    /// The probability that its label is wrong, if the isolator gives one.
    pub chance_wrong: Option<f64>,
}

/// A way to choose labels to ask about.
///
/// It keeps no state: the same answers must give the same suspects. That is what lets an
/// [`Exchange`] be resumed from its answers alone.
pub trait Isolator: Sync {
    /// The labels worth asking about, most urgent first, given the answers so far. Rows that were
    /// already asked about may be listed.
    ///
    /// # Errors
    /// If a setting is invalid, or a part that the isolator relies on fails.
    fn suspects(&self, transcript: &Transcript) -> Result<Vec<Suspect>, Error>;

    /// The same suspects, for an isolator that can reuse its work. An [`Exchange`] passes one
    /// `memo` to all its calls, which are about one suite.
    ///
    /// # Errors
    /// As [`suspects`](Self::suspects).
    fn suspects_with(
        &self,
        transcript: &Transcript,
        _memo: &mut Memo,
    ) -> Result<Vec<Suspect>, Error> {
        self.suspects(transcript)
    }

    /// Whether an answer that confirms a label can change the suspects. If not, they are kept
    /// until a label changes.
    fn uses_confirmations(&self) -> bool {
        true
    }
}

impl<I: Isolator + ?Sized> Isolator for &I {
    fn suspects(&self, transcript: &Transcript) -> Result<Vec<Suspect>, Error> {
        I::suspects(self, transcript)
    }

    fn suspects_with(
        &self,
        transcript: &Transcript,
        memo: &mut Memo,
    ) -> Result<Vec<Suspect>, Error> {
        I::suspects_with(self, transcript, memo)
    }

    fn uses_confirmations(&self) -> bool {
        I::uses_confirmations(self)
    }
}

impl<I: Isolator + ?Sized> Isolator for Box<I> {
    fn suspects(&self, transcript: &Transcript) -> Result<Vec<Suspect>, Error> {
        I::suspects(self, transcript)
    }

    fn suspects_with(
        &self,
        transcript: &Transcript,
        memo: &mut Memo,
    ) -> Result<Vec<Suspect>, Error> {
        I::suspects_with(self, transcript, memo)
    }

    fn uses_confirmations(&self) -> bool {
        I::uses_confirmations(self)
    }
}

/// A check of one suite, which any interface can drive: [`next_question`](Self::next_question),
/// then [`answer`](Self::answer), until there is no question.
///
/// No test is asked about twice, so it ends whatever the answers are. To pause, save the
/// [`transcript`](Self::transcript); a new exchange from it asks what this one would have.
///
/// It can be sent to another thread. Given its isolator by value, it is an `Exchange<'static>`.
pub struct Exchange<'a> {
    transcript: Transcript,
    isolator: Box<dyn Isolator + Send + 'a>,
    budget: usize,
    suspects: Option<Vec<Suspect>>,
    memo: Memo,
}

impl<'a> Exchange<'a> {
    /// Starts on a [`Suite`], or resumes a [`Transcript`].
    pub fn new(start: impl Into<Transcript>, isolator: impl Isolator + Send + 'a) -> Self {
        let isolator = Box::new(isolator);
        Self {
            transcript: start.into(),
            isolator,
            budget: usize::MAX,
            suspects: None,
            memo: Memo::default(),
        }
    }

    /// Limits the number of questions, including those answered before resuming.
    #[must_use]
    pub fn with_budget(self, questions: usize) -> Self {
        Self { budget: questions, ..self }
    }

    /// The question to ask now, or `None` if nothing is worth asking or the budget is used up. It
    /// stays the same until an answer is given.
    ///
    /// # Errors
    /// If the isolator fails.
    pub fn next_question(&mut self) -> Result<Option<Question>, Error> {
        if self.is_spent() {
            return Ok(None);
        }
        let suspects = match &mut self.suspects {
            Some(suspects) => suspects,
            stale => stale.insert(self.isolator.suspects_with(&self.transcript, &mut self.memo)?),
        };
        let (suite, mut closed) = (self.transcript.given(), self.transcript.confirmed());
        suspects.iter().try_for_each(|suspect| suite.check_row(suspect.row))?;
        for answer in self.transcript.answers() {
            closed[answer.row] = true;
        }
        let first = suspects.iter().find(|suspect| !closed[suspect.row]);
        Ok(first.map(|first| Question {
            chance_wrong: first.chance_wrong,
            ..question_about(suite, first.row)
        }))
    }

    /// Records a row's label. The row need not be the one asked about, and a later answer replaces
    /// an earlier one.
    ///
    /// # Errors
    /// If there is no such row, or the trusted test would pass.
    pub fn answer(&mut self, row: usize, label: Label) -> Result<(), Error> {
        self.record(Answer { row, label: Some(label) })
    }

    /// Leaves a row with its given label, unconfirmed, and asks about it no more.
    ///
    /// # Errors
    /// If there is no such row.
    pub fn skip(&mut self, row: usize) -> Result<(), Error> {
        self.record(Answer { row, label: None })
    }

    /// Puts every question to a labeller, calling `save` after each answer.
    ///
    /// # Errors
    /// If the isolator, the labeller or `save` fails. The answers so far stay in the transcript.
    pub fn run(
        &mut self,
        labeller: &mut dyn Labeller,
        save: impl FnMut(&Transcript) -> Result<(), Error>,
    ) -> Result<Ending, Error> {
        converse(&mut Saving { exchange: self, save }, labeller)
    }

    /// The answers, corrections and corrected suite so far.
    pub fn transcript(&self) -> &Transcript {
        &self.transcript
    }

    fn is_spent(&self) -> bool {
        self.transcript.answers().len() >= self.budget
    }

    fn record(&mut self, answer: Answer) -> Result<(), Error> {
        let is_revision = self.transcript.record(answer)?.is_some();
        let corrects = answer.label == Some(!self.transcript.given().labels()[answer.row]);
        if is_revision || corrects || self.isolator.uses_confirmations() {
            self.suspects = None;
        }
        Ok(())
    }
}

/// The question about a test that is already in a suite.
pub(crate) fn question_about(suite: &Suite, row: usize) -> Question {
    let (test, label) = (suite.tests()[row].clone(), Some(suite.labels()[row]));
    Question { row, test, label, chance_wrong: None }
}

struct Saving<'e, 'a, F> {
    exchange: &'e mut Exchange<'a>,
    save: F,
}

impl<F: FnMut(&Transcript) -> Result<(), Error>> Asker for Saving<'_, '_, F> {
    fn next(&mut self) -> Result<Result<Question, Ending>, Error> {
        let ending = if self.exchange.is_spent() { Ending::BudgetSpent } else { Ending::Settled };
        Ok(self.exchange.next_question()?.ok_or(ending))
    }

    fn earlier(&self, steps: usize) -> Option<Question> {
        let transcript = self.exchange.transcript();
        let answer = transcript.answers().iter().nth_back(steps - 1)?;
        Some(question_about(&transcript.corrected(), answer.row))
    }

    fn record(&mut self, question: Question, label: Option<Label>) -> Result<(), Error> {
        self.exchange.record(Answer { row: question.row, label })?;
        (self.save)(self.exchange.transcript())
    }
}
