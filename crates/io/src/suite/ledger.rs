//! Keeps a check's answers and corrections on the disk as they come.

use std::path::{Path, PathBuf};

use faultrank_isonoise::{
    Ending, Error as CheckError, Exchange, Label, Labeller, Posterior, Transcript,
};
use faultrank_tables::{Error, Place, quoted};

use super::exchange::{read_exchange, write_exchange};
use super::file::{Answers, SuiteFile};

/// Where the answers about a suite are saved, and where the corrected suite goes.
///
/// If that is the suite's own file, a person may edit it between two answers or two runs. Only the
/// label that a new answer changes is written, so no such edit is undone.
#[derive(Debug)]
pub struct Ledger<'a> {
    file: &'a SuiteFile,
    exchange: Option<PathBuf>,
    out: Option<PathBuf>,
    /// The labels as they were last read from the suite's file, or written to it.
    written: Vec<Label>,
}

impl<'a> Ledger<'a> {
    /// A ledger that saves answers in `exchange`, and the corrected suite in `out`.
    ///
    /// # Errors
    /// If `out` is of a kind that cannot be written.
    pub fn new(
        file: &'a SuiteFile,
        exchange: Option<PathBuf>,
        out: Option<PathBuf>,
    ) -> Result<Self, Error> {
        out.iter().try_for_each(|out| file.original.check_destination(out))?;
        Ok(Self { file, exchange, out, written: file.suite().labels().to_vec() })
    }

    /// The saved answers, or none. A label that was changed by hand since replaces its answer.
    ///
    /// # Errors
    /// As [`resume_exchange`](super::resume_exchange).
    pub fn resume(&self) -> Result<Transcript, Error> {
        let suite = self.file.suite();
        let Some(path) = &self.exchange else { return Ok(suite.clone().into()) };
        let (saved, is_in_suite) = read_exchange(path, suite)?;
        // Corrections that never reached the suite's file are no reason to think it edited.
        let expected = if is_in_suite { saved.corrected() } else { saved.given().clone() };
        let corrected = saved.corrected();
        // The exchange only records answers here, so any isolator will do.
        let mut exchange = Exchange::new(saved, Posterior::default());
        for (row, &label) in suite.labels().iter().enumerate() {
            if label != expected.labels()[row] && label != corrected.labels()[row] {
                exchange.answer(row, label).map_err(|cause| Place::file(path).content(cause))?;
            }
        }
        Ok(exchange.transcript().clone())
    }

    /// Runs an exchange with a person. Each answer is saved, and each correction written, at once.
    ///
    /// # Errors
    /// As [`Exchange::run`] and [`save`](Self::save).
    pub fn converse(
        &mut self,
        exchange: &mut Exchange<'_>,
        person: &mut dyn Labeller,
    ) -> Result<Ending, CheckError> {
        // Before the first question, so that no answer is given that cannot be kept.
        if exchange.next_question()?.is_some() {
            self.save_answers(exchange.transcript()).map_err(|cause| {
                CheckError::custom(format!("answers cannot be saved; set --exchange: {cause}"))
            })?;
        }
        let ending =
            exchange.run(person, |so_far| self.save(so_far).map_err(CheckError::custom))?;
        self.save(exchange.transcript()).map_err(CheckError::custom)?;
        Ok(ending)
    }

    /// Runs an exchange with answers from a file. The corrected suite is written once, at the end.
    ///
    /// # Errors
    /// As [`Exchange::run`] and [`save`](Self::save).
    pub fn consult(
        &mut self,
        exchange: &mut Exchange<'_>,
        answers: &mut Answers,
    ) -> Result<Ending, CheckError> {
        let ending = exchange
            .run(answers, |so_far| self.save_answers(so_far).map_err(CheckError::custom))?;
        self.save(exchange.transcript()).map_err(CheckError::custom)?;
        Ok(ending)
    }

    /// Saves the answers alone.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save_answers(&self, transcript: &Transcript) -> Result<(), Error> {
        let is_in_suite = transcript.corrected().labels() == self.written;
        self.exchange.iter().try_for_each(|path| write_exchange(path, transcript, is_in_suite))
    }

    /// Saves the answers, and writes the corrected suite.
    ///
    /// # Errors
    /// If a file cannot be written, or a test that has a correction is no longer in the suite's.
    pub fn save(&mut self, transcript: &Transcript) -> Result<(), Error> {
        if !transcript.answers().is_empty() {
            self.save_answers(transcript)?;
        }
        let Some(out) = &self.out else { return Ok(()) };
        let corrected = transcript.corrected();
        let changes = corrected.labels().iter().copied().enumerate();
        let changes: Vec<_> = changes.filter(|&(row, label)| label != self.written[row]).collect();
        if !self.file.original.is_at(out) {
            return write(self.file, out, changes);
        }
        if changes.is_empty() {
            return Ok(());
        }
        let current = self.file.read_again()?;
        let moved = |(row, label)| Ok((self.row_in(&current, row)?, label));
        write(&current, out, changes.into_iter().map(moved).collect::<Result<_, Error>>()?)?;
        self.written = corrected.labels().to_vec();
        self.save_answers(transcript)
    }

    /// Where the test that was read in `row` is now.
    fn row_in(&self, current: &SuiteFile, row: usize) -> Result<usize, Error> {
        let (id, test) = (self.file.ids().get(row), &self.file.suite().tests()[row]);
        let found =
            current.ids().find(&id).ok().filter(|&now| current.suite().tests()[now] == *test);
        found.ok_or_else(|| {
            let message =
                format!("test {} has changed since it was read; run the check again", quoted(&id));
            Place::file(current.ids().path()).invalid(message)
        })
    }
}

fn write(file: &SuiteFile, out: &Path, changes: Vec<(usize, Label)>) -> Result<(), Error> {
    let changes: Vec<_> =
        changes.into_iter().map(|(row, label)| (row, file.spelling(label))).collect();
    file.original.write(out, file.table(), file.labels().position(), &changes)
}
