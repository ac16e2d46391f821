//! Fills a store.

use std::fmt;
use std::path::Path;

use faultrank_core::Progress;
use faultrank_history::{Builds, Counts, Memory};
use faultrank_tables::Records;
use faultrank_tables::history::{counts_records, import_records};
use serde::Serialize;

use super::error::Error;
use super::note::{Note, withheld};
use super::source::{Kept, Source};
use crate::{Receipt, Recording, Reports, Store};

/// What [`record`] did.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Recorded {
    /// How the reports' tests ended.
    pub counts: Counts,
    /// What the store made of them.
    pub receipt: Receipt,
    /// What was read, and what could not be.
    pub notes: Vec<Note>,
}

/// Adds a build's reports to the store at `path`, which is made if it does not exist.
///
/// # Errors
/// As [`Store::open_or_create`] and [`Store::add`].
pub fn record(
    path: impl AsRef<Path>,
    recording: &Recording,
    reports: &Reports,
    progress: &dyn Progress,
) -> Result<Recorded, Error> {
    let cases = reports.reports.iter().map(|(_, report)| report.cases.clone()).collect();
    let receipt = Store::open_or_create(path)?.add(recording, cases, progress)?;
    let counts = reports.counts();
    let mut notes = vec![Note::ReadReports {
        reports: reports.reports.len(),
        tests: counts.tests,
        changed: recording.change.files().len(),
        build: receipt.build.clone(),
    }];
    note_gaps(reports, &mut notes);
    let given = reports.reports.iter().filter(|(_, report)| !report.cases.is_empty()).count();
    if given == 0 {
        notes.push(Note::NoTestInReports);
    } else if receipt.added < given {
        notes.push(Note::AlreadyRecorded { known: given - receipt.added, given });
    }
    let (given, build) = (recording.build.trim(), receipt.build.clone());
    if receipt.added > 0 && receipt.newer > 0 {
        notes.push(Note::OlderBuild { build, newer: receipt.newer });
    } else if receipt.added > 0 && build != given {
        notes.push(Note::Restarted { given: given.into(), build });
    }
    Ok(Recorded { counts, receipt, notes })
}

fn note_gaps(Reports { reports, passed_over, empty, .. }: &Reports, notes: &mut Vec<Note>) {
    if !passed_over.is_empty() {
        notes.push(Note::NotReports(passed_over.clone()));
    }
    notes.extend(empty.iter().cloned().map(Note::EmptyReport));
    for (path, report) in reports {
        if report.nameless > 0 {
            notes.push(Note::Nameless { report: path.clone(), cases: report.nameless });
        }
        if let Some((test, advice)) = &report.namesakes {
            notes.push(Note::Namesakes { report: path.clone(), test: test.to_string(), advice });
        }
    }
}

impl Recorded {
    /// `tests,passed,failed,skipped,flaky`.
    pub fn to_records(&self) -> Records<'static> {
        counts_records(self.counts)
    }
}

impl fmt::Display for Recorded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "build {}, {}", self.receipt.build, self.counts)
    }
}

/// What [`import`] did.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Merged {
    /// The builds that were read.
    pub builds: usize,
    /// How their runs ended.
    pub counts: Counts,
    /// The runs that the store did not have yet.
    pub added: usize,
    /// What was read, and which columns are not used.
    pub notes: Vec<Note>,
}

/// Adds a table or another store to the store at `path`, which is made if it does not exist.
///
/// # Errors
/// As [`Store::open_or_create`] and [`Store::import`].
pub fn import(
    path: impl AsRef<Path>,
    source: &Source,
    progress: &dyn Progress,
) -> Result<Merged, Error> {
    let builds = source.builds();
    let mut counts = Counts::default();
    let mut has_columns = false;
    for position in 0..builds.ids().len() {
        let build = builds.build(position)?;
        counts.add(build.runs());
        has_columns |= build.columns().is_some();
    }
    let mut store = Store::open_or_create(path)?;
    let added = match &source.kept {
        Kept::Store(other) => store.merge(other, progress)?,
        Kept::Table(history) | Kept::Missing(history) => store.import(history, progress)?,
    };
    let mut notes = source.notes();
    if has_columns {
        notes.extend(withheld(Memory::of(&store, store.ids().len(), progress)?.withheld()));
    }
    Ok(Merged { builds: builds.ids().len(), counts, added, notes })
}

impl Merged {
    /// `builds,tests,passed,failed,skipped,flaky,added`.
    pub fn to_records(&self) -> Records<'static> {
        import_records(self.builds, self.counts, self.added)
    }
}

impl fmt::Display for Merged {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} builds, {}; {} runs added", self.builds, self.counts, self.added)
    }
}
