//! The history store: one SQLite file.

mod catalogue;
mod checkpoints;
mod database;
mod draft;
mod entry;
mod fault;
mod import;
mod naming;
mod record;
mod restarts;
mod schema;
mod settle;

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use faultrank_core::{Progress, Silent};
use faultrank_history::{Build, Builds, Memory, Run};
use faultrank_io::Error;
use rusqlite::{OptionalExtension, params};

use self::catalogue::Catalogue;
use self::database::Database;
use self::draft::Draft;
use self::fault::Fault;
pub use self::record::{Receipt, Recording};
use crate::reports::Case;

/// The shards of a build see one history until this many more builds have been recorded.
const CUTOFF_LIFE: usize = 100;

/// CI history in one SQLite file, as [`Builds`] in the order of recording.
///
/// Every write replaces the file with a changed copy, so whatever stops it, that one file is the old
/// store or the new. Any number of processes may use it at once. A `Store` shows the builds as they
/// were when it was opened, or when it last wrote. One of an earlier format is read as it is, and
/// brought up to date by its next write.
#[derive(Debug)]
pub struct Store {
    path: PathBuf,
    database: Database,
    /// The part of the catalogue that it shows.
    view: Catalogue,
}

impl Store {
    /// Opens a store that exists.
    ///
    /// # Errors
    /// If the file is missing, not a store, damaged, or of a later format.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        path.metadata().map_err(|cause| Error::read(path, cause))?;
        let database = Database::open(path).map_err(|fault| fault.at(path))?;
        Ok(Self { path: path.into(), view: database.catalogue.clone(), database })
    }

    /// Opens a store, or makes an empty one and the folders above it.
    ///
    /// # Errors
    /// As [`open`](Self::open), or if it cannot be made.
    pub fn open_or_create(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        if !path.exists() {
            let create = || {
                path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
                File::options().append(true).create(true).open(path)
            };
            create().map_err(|cause| Error::write(path, cause))?;
        }
        Self::open(path)
    }

    /// Whether a path is that of a SQLite file, rather than of a table.
    pub fn is_at(path: impl AsRef<Path>) -> bool {
        let mut magic = [0; 16];
        path.as_ref().is_file()
            && File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok()
            && magic == *b"SQLite format 3\0"
    }

    /// Adds each report's cases to a build, which other shards may have added to already.
    ///
    /// # Errors
    /// If the id is blank, a run is not valid, the store cannot be written, or `progress` cancels.
    pub fn add(
        &mut self,
        recording: &Recording,
        reports: Vec<Vec<Case>>,
        progress: &dyn Progress,
    ) -> Result<Receipt, Error> {
        self.write(progress, |draft| draft.record(recording, reports))
    }

    /// As [`add`](Self::add), given only runs and changed files. Returns the number of new reports.
    ///
    /// # Errors
    /// If the id is blank, a run is not valid, or the store cannot be written.
    pub fn record(
        &mut self,
        build: &str,
        reports: &[Vec<Run>],
        changed: &[String],
    ) -> Result<usize, Error> {
        let mut recording = Recording { build: build.into(), ..Recording::default() };
        recording.change.add_files(changed.to_vec());
        let cases = reports.iter().map(|runs| runs.iter().cloned().map(Case::from).collect());
        Ok(self.add(&recording, cases.collect(), &Silent)?.added)
    }

    /// Adds every run that the store does not have yet, so importing a table again, or a longer
    /// version of it, repeats nothing. Returns the number of runs added.
    ///
    /// The store's builds keep their order, and a run that it has keeps its feature columns.
    ///
    /// # Errors
    /// If a build cannot be fetched, the store cannot be written, or `progress` cancels.
    pub fn import(&mut self, builds: &dyn Builds, progress: &dyn Progress) -> Result<usize, Error> {
        let fetch = |position| Ok(import::entries_of(&*builds.build(position)?));
        self.write(progress, |draft| draft.import(builds.ids(), &fetch, progress))
    }

    /// As [`import`](Self::import), but keeps apart the reports that the other store has.
    ///
    /// # Errors
    /// As [`import`](Self::import).
    pub fn merge(&mut self, other: &Self, progress: &dyn Progress) -> Result<usize, Error> {
        let fetch = |position| {
            let entries = other.database.entries(&other.view, position);
            entries.map_err(|fault| other.source_error(fault).into())
        };
        self.write(progress, |draft| draft.import(other.ids(), &fetch, progress))
    }

    /// Shows the history as one leg of a matrix sees it: from its first build on, without the runs
    /// of other legs.
    #[must_use]
    pub fn of_variant(self, variant: &str) -> Self {
        Self { view: self.view.of_variant(variant), ..self }
    }

    /// Shows the history as it was when the first shard of this build asked, so that all of them
    /// split the suite alike. That shard notes the moment in the store.
    ///
    /// # Errors
    /// If it cannot be noted.
    pub fn for_shards_of(mut self, build: &str) -> Result<Self, Error> {
        let last_entry =
            match cutoff(&self.database, build).map_err(|fault| fault.at(&self.path))? {
                Some(last_entry) => last_entry,
                None => self.write(&Silent, |draft| note_cutoff(draft, build))?,
            };
        Ok(Self { view: self.view.until(last_entry), ..self })
    }

    /// Does `work` on a copy and, if that changes anything, puts the copy in the store's place.
    fn write<T>(
        &mut self,
        progress: &dyn Progress,
        work: impl FnOnce(&mut Database) -> Result<T, Fault>,
    ) -> Result<T, Error> {
        let attempt = |store: &mut Self| {
            let draft = Draft::lock(&store.path)?;
            let mut database = Database::open_draft(draft.copy()?)?;
            let changes = database.connection.total_changes();
            let last_entry = database.catalogue.last_entry();
            let result = work(&mut database)?;
            let has_changed = database.connection.total_changes() > changes;
            if has_changed {
                database.update_checkpoints(last_entry, progress)?;
                database.connection.execute_batch("COMMIT")?;
            }
            drop(database);
            store.replace_file(has_changed.then_some(&draft))?;
            Ok(result)
        };
        attempt(self).map_err(|fault: Fault| fault.at(&self.path))
    }

    /// Publishes any draft, and shows the file as it is then.
    fn replace_file(&mut self, draft: Option<&Draft>) -> Result<(), Fault> {
        // Windows does not replace a file that is open.
        self.database.connection = rusqlite::Connection::open_in_memory()?;
        let published = draft.map_or(Ok(()), Draft::publish);
        self.database = Database::open(&self.path)?;
        self.view = self.database.catalogue.clone();
        Ok(published?)
    }

    fn source_error(&self, fault: Fault) -> faultrank_history::Error {
        faultrank_history::Error::Source(fault.at(&self.path).into())
    }
}

/// The last entry that the shards of a build see, if one of them has asked lately.
fn cutoff(database: &Database, build: &str) -> Result<Option<i64>, Fault> {
    if database.format < schema::FORMAT {
        return Ok(None);
    }
    let query = "SELECT last_entry FROM cutoffs WHERE build = ?";
    let noted = database.connection.query_row(query, [build], |row| row.get(0)).optional()?;
    let all = &database.catalogue;
    Ok(noted.filter(|&last_entry| all.ids.len() - all.until(last_entry).ids.len() < CUTOFF_LIFE))
}

fn note_cutoff(draft: &Database, build: &str) -> Result<i64, Fault> {
    // Another shard may have come first while this one waited.
    if let Some(last_entry) = cutoff(draft, build)? {
        return Ok(last_entry);
    }
    let last_entry = draft.catalogue.last_entry();
    draft.connection.execute("REPLACE INTO cutoffs VALUES (?, ?)", params![build, last_entry])?;
    Ok(last_entry)
}

impl Builds for Store {
    fn ids(&self) -> &[String] {
        &self.view.ids
    }

    fn build(&self, position: usize) -> Result<Cow<'_, Build>, faultrank_history::Error> {
        let build = self.database.load(&self.view, position);
        build.map(Cow::Owned).map_err(|fault| self.source_error(fault))
    }

    fn checkpoint(&self, count: usize) -> Result<Memory, faultrank_history::Error> {
        let memory = self.database.nearest_checkpoint(&self.view, count);
        memory.map_err(|fault| self.source_error(fault))
    }

    /// A build that has not been recorded comes after all that have, whatever its id.
    fn count_before(&self, id: &str) -> usize {
        let position = self.view.latest_called(id);
        position.filter(|&at| self.view.round_since(at).is_none()).unwrap_or(self.ids().len())
    }
}
