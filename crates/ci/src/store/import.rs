//! Adds the builds of a table or of another store.

use std::collections::HashMap;

use faultrank_core::Progress;
use faultrank_history::Build;
use indexmap::IndexMap;

use super::catalogue::interleave;
use super::database::Database;
use super::entry::Entry;
use super::fault::Fault;
use super::record::{has_new_files, identity};

impl Database {
    /// Adds the runs that it lacks of the builds with these `ids`, whose entries `fetch` gives by
    /// position. Returns their number.
    pub(super) fn import(
        &mut self,
        ids: &[String],
        fetch: &dyn Fn(usize) -> Result<Vec<Entry>, Fault>,
        progress: &dyn Progress,
    ) -> Result<usize, Fault> {
        let known_ids = self.catalogue.ids.clone();
        let mut added = 0;
        // The incoming builds that the store now has. One with no runs is not stored.
        let mut stored = Vec::new();
        for (position, id) in ids.iter().enumerate() {
            let (known, incoming) = (self.entries_of(id)?, fetch(position)?);
            for (entry, rows) in incoming.iter().zip(rows_not_in(&known, &incoming)) {
                let is_all_new = rows.len() == entry.build.runs().len();
                let adds_files = !known.is_empty() && has_new_files(entry, &known);
                if !rows.is_empty() && is_all_new {
                    self.insert(id, entry)?;
                } else if !rows.is_empty() || adds_files {
                    self.insert(id, &entry.select(&rows))?;
                }
                added += rows.len();
            }
            stored.extend(self.catalogue.position(id).map(|_| id.clone()));
            progress.report("storing builds", position + 1, ids.len())?;
        }
        if self.catalogue.ids.len() > known_ids.len() {
            self.set_order(&interleave(&known_ids, &stored))?;
        }
        Ok(added)
    }
}

/// A build from a table, as an entry for each variant.
pub(super) fn entries_of(build: &Build) -> Vec<Entry> {
    let mut rows_by_variant = IndexMap::<_, Vec<usize>>::new();
    let rows: Vec<usize> = (0..build.runs().len()).collect();
    let variant = |row: usize| &build.detail(row).variant;
    for neighbours in rows.chunk_by(|&a, &b| variant(a) == variant(b)) {
        rows_by_variant.entry(variant(neighbours[0])).or_default().extend(neighbours);
    }
    let entry = |rows: Vec<usize>| Entry {
        build: build.select(&rows),
        sizes: vec![rows.len()],
        are_reports: false,
    };
    rows_by_variant.into_values().map(entry).collect()
}

/// The rows of each incoming entry that are left once each known run has cancelled an equal one.
fn rows_not_in(known: &[Entry], incoming: &[Entry]) -> Vec<Vec<usize>> {
    let mut unmatched = HashMap::<_, usize>::new();
    for entry in known {
        for run in entry.build.runs() {
            *unmatched.entry((entry.variant(), identity(run))).or_default() += 1;
        }
    }
    let mut left = vec![Vec::new(); incoming.len()];
    for (entry, rows) in incoming.iter().zip(&mut left) {
        for (row, run) in entry.build.runs().iter().enumerate() {
            match unmatched.get_mut(&(entry.variant(), identity(run))) {
                Some(count @ 1..) => *count -= 1,
                _ => rows.push(row),
            }
        }
    }
    left
}
