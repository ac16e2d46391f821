//! A history, from a store or from a table.

use std::path::{Path, PathBuf};

use faultrank_history::{Builds, History};
use faultrank_tables::history::{Imported, TableOptions};

use super::error::Error;
use super::note::{Note, Origin};
use crate::{Store, read_history};

/// A history to work on, and what there is to say about where it came from.
#[derive(Debug)]
pub struct Source {
    pub(super) kept: Kept,
    path: PathBuf,
    columns: Vec<String>,
    pub(super) remarks: Vec<Note>,
}

#[derive(Debug)]
pub(super) enum Kept {
    Store(Box<Store>),
    Table(History),
    /// A store that has not been made yet.
    Missing(History),
}

impl Source {
    /// Opens a store, or reads a table. An empty file is a store that was never written to.
    ///
    /// # Errors
    /// If the file is missing, or is neither.
    pub fn open(path: impl AsRef<Path>, options: &TableOptions) -> Result<Self, Error> {
        let path = path.as_ref();
        let is_empty = path.metadata().is_ok_and(|file| file.is_file() && file.len() == 0);
        if !is_empty && !Store::is_at(path) {
            return Ok(Self::of_table(path, read_history(path, options)?));
        }
        let remark = (*options != TableOptions::default()).then_some(Note::OptionsIgnored);
        Ok(Self::new(Kept::Store(Store::open(path)?.into()), path, remark))
    }

    /// As [`open`](Self::open), but a missing file is an empty history, as before the first build.
    ///
    /// # Errors
    /// If the file is there, and is neither a store nor a table.
    pub fn open_or_empty(path: impl AsRef<Path>, options: &TableOptions) -> Result<Self, Error> {
        let path = path.as_ref();
        if path == "-" || path.try_exists().unwrap_or(true) {
            return Self::open(path, options);
        }
        Ok(Self::new(
            Kept::Missing(History::default()),
            path,
            Some(Note::NoHistoryYet(path.into())),
        ))
    }

    /// A table that has been read already. `name` is what notes call it.
    pub fn of_table(name: impl AsRef<Path>, imported: Imported) -> Self {
        let Imported { history, columns, unused, has_durations, .. } = imported;
        let unused = (!unused.is_empty()).then_some(Note::UnusedColumns(unused));
        let mut source = Self::new(Kept::Table(history), name.as_ref(), unused);
        source.remarks.extend((!has_durations).then_some(Note::NoDurations));
        Self { columns, ..source }
    }

    fn new(kept: Kept, path: &Path, remark: Option<Note>) -> Self {
        Self { kept, path: path.into(), columns: Vec::new(), remarks: Vec::from_iter(remark) }
    }

    /// The history as one leg of a matrix sees it, or the whole of it.
    #[must_use]
    pub fn of_variant(self, variant: Option<&str>) -> Self {
        let kept = match (self.kept, variant.map(str::trim).filter(|name| !name.is_empty())) {
            (Kept::Store(store), Some(variant)) => Kept::Store(store.of_variant(variant).into()),
            (Kept::Table(history), Some(variant)) => Kept::Table(history.of_variant(variant)),
            (kept, _) => kept,
        };
        Self { kept, ..self }
    }

    /// The history that every shard of a build sees; see [`Store::for_shards_of`].
    pub(super) fn for_shards_of(self, build: &str) -> Result<Self, Error> {
        let store = match self.kept {
            Kept::Store(store) => *store,
            Kept::Missing(_) => Store::open_or_create(&self.path)?,
            Kept::Table(_) => return Ok(self),
        };
        Ok(Self { kept: Kept::Store(store.for_shards_of(build)?.into()), ..self })
    }

    /// The builds.
    pub fn builds(&self) -> &dyn Builds {
        match &self.kept {
            Kept::Store(store) => &**store,
            Kept::Table(history) | Kept::Missing(history) => history,
        }
    }

    /// Where they came from.
    pub fn origin(&self) -> Origin {
        let (path, columns) = (self.path.clone(), self.columns.clone());
        Origin { path, builds: self.builds().ids().len(), columns }
    }

    /// What was read, and any remarks on it.
    pub fn notes(&self) -> Vec<Note> {
        [Note::ReadHistory(self.origin())].into_iter().chain(self.remarks.iter().cloned()).collect()
    }
}
