//! Looks back over a history: backtests, flaky tests and explanations.

use std::fmt;
use std::path::Path;

use faultrank_core::Progress;
use faultrank_history::{
    Backtest, FlakySearch, FlakyTests, Memory, Method, Questions, Replayed, Study, Subject, Suite,
    replay_subsets,
};
use faultrank_io::{CsvWriter, write_whole};
use faultrank_tables::Value;
use serde::Serialize;

use super::error::Error;
use super::note::{Note, withheld};
use super::source::Source;
use crate::Change;
use crate::files::{as_history_error, as_io_error};

/// A result, and what to tell the user beside it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Noted<T> {
    /// The result.
    pub result: T,
    /// What was read, and any remarks.
    pub notes: Vec<Note>,
}

impl<T: fmt::Display> fmt::Display for Noted<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.result.fmt(f)
    }
}

impl Source {
    /// Replays the history to compare methods.
    ///
    /// # Errors
    /// As [`Backtest::run`].
    pub fn backtest(
        &self,
        backtest: &Backtest,
        progress: &dyn Progress,
    ) -> Result<Noted<Replayed>, Error> {
        let result = backtest.run(self.builds(), progress)?;
        let mut notes = self.notes();
        notes.extend(withheld(result.withheld.clone()));
        if result.cards[0].all.is_none() {
            notes.push(Note::NothingScored);
        }
        Ok(Noted { result, notes })
    }

    /// Writes the order that a backtest's first method would have given every build, as CSV:
    /// `build,rank,test` and, if it has a confidence, `selected`.
    ///
    /// # Errors
    /// If a build cannot be fetched, the file cannot be written, or `progress` cancels.
    pub fn write_orders(
        &self,
        backtest: &Backtest,
        path: &Path,
        progress: &dyn Progress,
    ) -> Result<(), Error> {
        let method = backtest.methods.first().cloned().unwrap_or_default();
        let width = if backtest.confidence.is_some() { 4 } else { 3 };
        Ok(write_whole(path, |out| {
            let mut writer = CsvWriter::new(out, &["build", "rank", "test", "selected"][..width])?;
            let (builds, confidence) = (self.builds(), backtest.confidence);
            let replayed =
                replay_subsets(builds, method, confidence, progress, |id, order, selected| {
                    for (rank, &row) in (1_usize..).zip(order.ranking().order()) {
                        let cells: [Value<'_>; 4] =
                            [id.into(), rank.into(), order.test(row).into(), selected[row].into()];
                        writer.row(cells.into_iter().take(width)).map_err(as_history_error)?;
                    }
                    Ok(())
                });
            replayed.map_err(as_io_error)
        })?)
    }

    /// Finds the tests that pass only on a retry.
    ///
    /// # Errors
    /// As [`FlakySearch::run`].
    pub fn flaky(
        &self,
        search: &FlakySearch,
        progress: &dyn Progress,
    ) -> Result<Noted<FlakyTests>, Error> {
        let result = search.run(self.builds(), progress)?;
        let mut notes = self.notes();
        notes.extend(result.tests.is_empty().then_some(Note::NoRetries));
        Ok(Noted { result, notes })
    }

    /// The next build as the subject of a study: the tests behind a list, or else every test of the
    /// history, as `OrderRequest` would order them.
    ///
    /// # Errors
    /// If a build cannot be fetched, or `progress` cancels.
    pub fn next_build(
        &self,
        list: Option<Suite>,
        change: &Change,
        branch: Option<&str>,
        progress: &dyn Progress,
    ) -> Result<Subject, Error> {
        let memory = Memory::of(self.builds(), self.builds().ids().len(), progress)?;
        let (suite, _) = memory.expand(&list.unwrap_or_else(|| memory.suite()));
        let suite = change.apply_to(suite).with_branch(branch);
        Ok(Subject::Next { suite: Some(suite), changed: Vec::new() })
    }

    /// Explains an order.
    ///
    /// # Errors
    /// As [`Study::new`].
    pub fn explain(
        &self,
        method: &Method,
        questions: &Questions,
        progress: &dyn Progress,
    ) -> Result<Noted<Study>, Error> {
        Ok(Noted {
            result: Study::new(self.builds(), method, questions, progress)?,
            notes: self.notes(),
        })
    }
}
