//! Adding to the store.

use std::collections::{HashMap, HashSet};

use faultrank_core::{Progress, Silent};
use faultrank_history::{Build, Builds, Run};
use rusqlite::params;

use super::entry::{Entry, OwnColumns, Report, pack};
use super::{APPLICATION, FORMAT, Fault, Store};
use faultrank_io::Error;

const SCHEMA: &str = "
    CREATE TABLE tests (id INTEGER PRIMARY KEY, name TEXT NOT NULL) STRICT;
    CREATE TABLE entries (id INTEGER PRIMARY KEY, build TEXT NOT NULL, data BLOB NOT NULL) STRICT;
    CREATE INDEX entries_by_build ON entries (build);
    CREATE TABLE checkpoints (
        builds INTEGER PRIMARY KEY, fingerprint INTEGER NOT NULL, data BLOB NOT NULL
    ) STRICT;";

/// The builds between checkpoints, and so the most that an order has to replay.
const STEP: usize = 4;

impl Store {
    /// Adds reports and changed files to a build, which other shards may have added to already.
    ///
    /// A report that the build has, run for run, is not added again. Returns the number that were.
    ///
    /// # Errors
    /// If the id is blank, a run is not valid, or the store cannot be written.
    pub fn record(
        &mut self,
        build: &str,
        reports: &[Vec<Run>],
        changed: &[String],
    ) -> Result<usize, Error> {
        self.transaction(&Silent, |store| {
            let build = build.trim();
            let checked = Build::new(build, reports.concat())?.with_changed(changed);
            let (mut known, mut known_files) = (HashSet::new(), HashSet::new());
            if let Ok(position) = store.position(build) {
                for &number in &store.entries[position] {
                    let entry = store.entry(number)?;
                    known.extend(entry.reports);
                    known_files.extend(entry.changed);
                }
            }
            let mut entry = Entry::default();
            for runs in reports.iter().filter(|runs| !runs.is_empty()) {
                let report = Report::new(runs.iter(), &mut store.names);
                entry.reports.extend(known.insert(report.clone()).then_some(report));
            }
            let new_files = checked.changed().iter().filter(|&path| !known_files.contains(path));
            entry.changed.extend(new_files.cloned());
            // A build in which nothing ran is no build.
            if !known.is_empty() {
                store.insert(build, &entry)?;
            }
            Ok(entry.reports.len())
        })
    }

    /// Adds every run that the store does not have yet, so importing a table again, or a longer
    /// version of it, repeats nothing. Returns the number of runs added.
    ///
    /// A run that the store has keeps the feature columns that it came with.
    ///
    /// # Errors
    /// If a build cannot be fetched, the store cannot be written, or `progress` cancels.
    pub fn import(&mut self, builds: &dyn Builds, progress: &dyn Progress) -> Result<usize, Error> {
        self.transaction(progress, |store| {
            let positions: HashMap<String, usize> = store.ids.iter().cloned().zip(0..).collect();
            let (mut added, total) = (0, builds.ids().len());
            for position in 0..total {
                let build = builds.build(position)?;
                let known = match positions.get(build.id()) {
                    Some(&position) => store.load(position)?,
                    None => Build::new(build.id(), [])?,
                };
                let rows = rows_not_in(&known, &build);
                let is_new = |path: &&String| known.changed().binary_search(path).is_err();
                let changed = build.changed().iter().filter(is_new).cloned().collect();
                let mut entry = Entry { changed, ..Entry::default() };
                if !rows.is_empty() {
                    let runs = rows.iter().map(|&row| &build.runs()[row]);
                    entry.reports.push(Report::new(runs, &mut store.names));
                    entry.columns = OwnColumns::new(&build, &rows);
                }
                store.insert(build.id(), &entry)?;
                added += rows.len();
                report(progress, "storing builds", position + 1, total)?;
            }
            Ok(added)
        })
    }

    /// Does `work`, and brings the checkpoints up to date, all or nothing.
    fn transaction<T>(
        &mut self,
        progress: &dyn Progress,
        work: impl FnOnce(&mut Self) -> Result<T, Fault>,
    ) -> Result<T, Error> {
        let before = (self.names.len(), self.ids.clone(), self.entries.clone());
        let attempt = |store: &mut Self| {
            store.connection.execute_batch("BEGIN IMMEDIATE")?;
            if !store.refresh()? {
                store.connection.execute_batch(SCHEMA)?;
                store.connection.pragma_update(None, "application_id", APPLICATION)?;
                store.connection.pragma_update(None, "user_version", FORMAT)?;
            }
            let stored_names = store.names.len();
            let result = work(store)?;
            store.insert_names(stored_names)?;
            store.refresh()?;
            store.update_checkpoints(progress)?;
            store.connection.execute_batch("COMMIT")?;
            Ok(result)
        };
        attempt(self).map_err(|fault| {
            // After some faults SQLite has rolled back already, and refuses to do so again.
            let _ = self.connection.execute_batch("ROLLBACK");
            self.names.truncate(before.0);
            (self.ids, self.entries) = (before.1, before.2);
            self.error(fault)
        })
    }

    fn insert(&self, build: &str, entry: &Entry) -> Result<(), Fault> {
        if !(entry.reports.is_empty() && entry.changed.is_empty()) {
            let statement = "INSERT INTO entries (build, data) VALUES (?, ?)";
            self.connection.execute(statement, params![build, entry.pack()?])?;
        }
        Ok(())
    }

    fn insert_names(&self, first: usize) -> Result<(), Fault> {
        let mut insert = self.connection.prepare("INSERT INTO tests VALUES (?, ?)")?;
        for (number, name) in self.names.iter().enumerate().skip(first) {
            insert.execute(params![number as i64, &**name])?;
        }
        Ok(())
    }

    /// Saves the memory as of a few builds ago, since the latest may still gain shards.
    ///
    /// Older checkpoints thin out by powers of two, so a late shard, or a question about an old
    /// build, costs a replay in proportion to that build's age.
    fn update_checkpoints(&self, progress: &dyn Progress) -> Result<(), Fault> {
        let newest = self.ids.len().saturating_sub(1) / STEP * STEP;
        let is_wanted = |count: usize| {
            let step = 1 << count.trailing_zeros().min(32);
            step >= STEP && newest.checked_sub(count).is_some_and(|age| age < 2 * step)
        };
        let mut memory = self.nearest_checkpoint(newest)?;
        for (count, is_fresh) in self.checkpoints()? {
            if !(is_fresh && is_wanted(count)) {
                self.connection
                    .execute("DELETE FROM checkpoints WHERE builds = ?", [count as i64])?;
            }
        }
        for count in memory.builds() + 1..=newest {
            memory.observe(&self.load(count - 1)?)?;
            if is_wanted(count) {
                let row = params![count as i64, self.fingerprint(count), pack(&memory.to_bytes())?];
                self.connection.execute("REPLACE INTO checkpoints VALUES (?, ?, ?)", row)?;
            }
            report(progress, "learning from builds", count, newest)?;
        }
        Ok(())
    }
}

fn report(progress: &dyn Progress, stage: &str, done: usize, total: usize) -> Result<(), Fault> {
    Ok(progress.report(stage, done, total).map_err(faultrank_history::Error::from)?)
}

/// The rows of `build` that are left once each run of `known` has cancelled an equal one.
fn rows_not_in(known: &Build, build: &Build) -> Vec<usize> {
    let key = |run: &Run| (run.test.clone(), run.verdict, run.duration.map(f64::to_bits));
    let mut spare = HashMap::<_, usize>::new();
    known.runs().iter().for_each(|run| *spare.entry(key(run)).or_default() += 1);
    let is_new = |&row: &usize| match spare.get_mut(&key(&build.runs()[row])) {
        Some(count @ 1..) => {
            *count -= 1;
            false
        }
        _ => true,
    };
    (0..build.runs().len()).filter(is_new).collect()
}
