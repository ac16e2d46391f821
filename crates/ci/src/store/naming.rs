//! Keeps apart tests that share a name, as `title [scope]`.
//!
//! A name must not depend on which other tests happen to run. So it gains its scope only once it is
//! seen in two, and keeps it from then on. The test that had the name first keeps it as it is.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use rusqlite::params;

use super::database::Database;
use super::entry::Entry;
use super::fault::Fault;
use crate::reports::Case;

impl Database {
    /// Renames the cases that need it. `earlier` has the entries that their build has already.
    pub(super) fn tell_apart(
        &self,
        reports: &mut [Vec<Case>],
        earlier: &[Entry],
    ) -> Result<(), Fault> {
        if reports.iter().flatten().all(|case| case.scope.is_none()) {
            return Ok(());
        }
        let shared = shared_names(reports);
        let earlier_files = files_by_test(earlier);
        for case in reports.iter_mut().flatten() {
            let Some(scope) = &case.scope else { continue };
            let (name, scoped) = (&case.run.test, format!("{} [{scope}]", case.run.test));
            let is_taken_by_shard =
                relative_file(case).zip(earlier_files.get(name)).is_some_and(|(a, b)| a != *b);
            if self.names.contains(scoped.as_str())
                || is_taken_by_shard
                || (shared.contains(name) && self.owner(name)?.as_deref() != Some(scope))
            {
                case.run.test = scoped.into();
            }
        }
        Ok(())
    }

    /// The scope that had a name first.
    fn owner(&self, name: &str) -> Result<Option<String>, Fault> {
        let Some(number) = self.names.get_index_of(name) else { return Ok(None) };
        let query = "SELECT scope FROM tests WHERE id = ?";
        Ok(self.connection.query_row(query, [number as i64], |row| row.get(0))?)
    }

    /// Notes the scopes of the names that are new since the store had `known_names`.
    pub(super) fn note_owners(
        &self,
        reports: &[Vec<Case>],
        known_names: usize,
    ) -> Result<(), Fault> {
        let mut update = self.connection.prepare("UPDATE tests SET scope = ? WHERE id = ?")?;
        for case in reports.iter().flatten() {
            if let Some(scope) = &case.scope
                && let Some(number) = self.names.get_index_of(&case.run.test)
                && number >= known_names
            {
                update.execute(params![&**scope, number as i64])?;
            }
        }
        Ok(())
    }
}

/// The names that have two scopes in one report, or two files in any. Other differences between
/// reports are those of a matrix.
fn shared_names(reports: &[Vec<Case>]) -> HashSet<Arc<str>> {
    let (mut shared, mut files) = (HashSet::new(), HashMap::new());
    for cases in reports {
        let mut scopes = HashMap::new();
        for case in cases {
            let name = &case.run.test;
            let has_other_scope = *scopes.entry(name).or_insert(&case.scope) != &case.scope;
            let has_other_file =
                relative_file(case).is_some_and(|file| *files.entry(name).or_insert(file) != file);
            if has_other_scope || has_other_file {
                shared.insert(name.clone());
            }
        }
    }
    shared
}

fn files_by_test(entries: &[Entry]) -> HashMap<&Arc<str>, &str> {
    let mut files = HashMap::new();
    for Entry { build, .. } in entries {
        for (row, run) in build.runs().iter().enumerate() {
            let file = build.detail(row).file.as_deref().filter(|file| is_relative(file));
            files.extend(file.map(|file| (&run.test, file)));
        }
    }
    files
}

/// An absolute path differs from machine to machine.
fn relative_file(case: &Case) -> Option<&str> {
    case.file.as_deref().filter(|file| is_relative(file))
}

fn is_relative(path: &str) -> bool {
    !path.starts_with('/') && path.get(1..3) != Some(":/")
}
