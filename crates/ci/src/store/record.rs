//! Adds a build's reports.

use std::collections::HashSet;
use std::sync::Arc;

use faultrank_history::{Build, Detail, Run};
use serde::Serialize;

use super::database::Database;
use super::entry::Entry;
use super::fault::Fault;
use crate::change::Change;
use crate::reports::Case;

/// Which build some reports belong to, and what is known of it.
#[derive(Clone, Debug, Default)]
pub struct Recording {
    /// The build's id, which its shards and re-runs share.
    pub build: String,
    /// The branch that was built.
    pub branch: Option<String>,
    /// The leg of a matrix.
    pub variant: Option<String>,
    /// What changed. Of its diff, only each test's similarity is kept.
    pub change: Change,
}

/// What became of a [`Recording`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Receipt {
    /// The id in the store, which has `#2` after it if the counter of builds has started again.
    pub build: String,
    /// How many reports were new. One that the build has, run for run, is not added again.
    pub added: usize,
    /// How many builds are newer than this one.
    pub newer: usize,
}

impl Database {
    pub(super) fn record(
        &mut self,
        recording: &Recording,
        mut reports: Vec<Vec<Case>>,
    ) -> Result<Receipt, Fault> {
        let given = recording.build.trim();
        let position = self.catalogue.latest_called(given);
        let mut id = position.map_or(given, |position| &self.catalogue.ids[position]).to_owned();
        let mut earlier = self.entries_of(&id)?;
        reports.retain(|cases| !cases.is_empty());
        self.tell_apart(&mut reports, &earlier)?;
        let entry = entry_of(recording, &reports)?;

        if let Some(position) = position {
            // The same reports again are a repeated command, unless the counter has started again.
            let is_repeat = new_rows(&entry, &earlier).is_empty()
                && self.catalogue.round_since(position).is_none();
            let new_id = self.catalogue.id_after_restart(position, overlaps(&entry, &earlier));
            if let Some(new_id) = new_id.filter(|_| !is_repeat) {
                id = new_id;
                earlier.clear();
            }
        }
        let entry = entry.select(&new_rows(&entry, &earlier));
        // A build in which nothing ran is no build.
        let adds_files = !earlier.is_empty() && has_new_files(&entry, &earlier);
        if !entry.sizes.is_empty() || adds_files {
            let known_names = self.names.len();
            self.insert(&id, &entry)?;
            self.note_owners(&reports, known_names)?;
        }
        let newer = self.catalogue.position(&id).map_or(0, |at| self.catalogue.ids.len() - 1 - at);
        Ok(Receipt { build: id, added: entry.sizes.len(), newer })
    }
}

fn entry_of(recording: &Recording, reports: &[Vec<Case>]) -> Result<Entry, Fault> {
    let Recording { build, branch, variant, change } = recording;
    let cases = || reports.iter().flatten();
    let located: Vec<_> = cases().map(|case| (&*case.run.test, case.file.as_deref())).collect();
    let tests: Vec<Arc<str>> = cases().map(|case| case.run.test.clone()).collect();
    let similarities = change.diff().similarity(&tests, &change.sources(&located));
    let variant = variant.as_deref().map(str::trim).filter(|name| !name.is_empty()).map(Arc::from);
    let details = cases().enumerate().map(|(row, case)| Detail {
        file: case.file.clone(),
        variant: variant.clone(),
        similarity: similarities.as_ref().map(|all| all[row]),
    });
    let build = Build::new(build.trim(), cases().map(|case| case.run.clone()))?
        .with_details(details.collect())?
        .with_branch(branch.as_deref().map(str::trim).filter(|name| !name.is_empty()))
        .with_changed(change.files());
    Ok(Entry { build, sizes: reports.iter().map(Vec::len).collect(), are_reports: true })
}

/// What makes two runs the same.
pub(super) fn identity(run: &Run) -> impl std::hash::Hash + Eq + use<'_> {
    (&run.test, run.verdict, run.duration.map(f64::to_bits))
}

/// The rows of the reports that no `earlier` entry of the variant has, run for run.
fn new_rows(entry: &Entry, earlier: &[Entry]) -> Vec<usize> {
    if earlier.is_empty() && entry.sizes.len() < 2 {
        return (0..entry.build.runs().len()).collect();
    }
    let mut known = HashSet::<Vec<_>>::new();
    for other in earlier.iter().filter(|other| other.variant() == entry.variant()) {
        let runs = other.reports().map(|rows| &other.build.runs()[rows]);
        known.extend(runs.map(|runs| runs.iter().map(identity).collect()));
    }
    let is_new = |rows: &std::ops::Range<usize>| {
        known.insert(entry.build.runs()[rows.clone()].iter().map(identity).collect())
    };
    entry.reports().filter(is_new).flatten().collect()
}

/// Whether an `earlier` entry of the variant has one of the tests.
fn overlaps(entry: &Entry, earlier: &[Entry]) -> bool {
    let tests: HashSet<&Arc<str>> = entry.build.runs().iter().map(|run| &run.test).collect();
    let alike = earlier.iter().filter(|other| other.variant() == entry.variant());
    alike.flat_map(|other| other.build.runs()).any(|run| tests.contains(&run.test))
}

/// Whether an entry names a changed file that no `earlier` one does.
pub(super) fn has_new_files(entry: &Entry, earlier: &[Entry]) -> bool {
    let is_known = |path| {
        earlier.iter().any(|entry: &Entry| entry.build.changed().binary_search(path).is_ok())
    };
    !entry.build.changed().iter().all(is_known)
}
