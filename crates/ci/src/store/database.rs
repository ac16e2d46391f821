//! One version of the store's file.

use std::path::Path;

use faultrank_history::Build;
use rusqlite::{Connection, OpenFlags, params};

use super::catalogue::Catalogue;
use super::entry::{Entry, Names};
use super::fault::Fault;
use super::schema;
use super::settle::settle;

/// An open file, with its names and its catalogue in memory.
#[derive(Debug)]
pub(super) struct Database {
    pub(super) connection: Connection,
    pub(super) format: usize,
    pub(super) names: Names,
    pub(super) catalogue: Catalogue,
}

impl Database {
    pub(super) fn open(path: &Path) -> Result<Self, Fault> {
        // With a folder before it, no name has a special meaning to SQLite. It needs write access
        // only to roll back what a killed writer of format 1 left half done.
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE;
        let connection = Connection::open_with_flags(Path::new(".").join(path), flags)?;
        let format = schema::format(&connection)?;
        let catalogue = Catalogue::read(&connection, format)?;
        let mut names = Names::default();
        if format > 0 {
            let mut query = connection.prepare("SELECT id, name FROM tests ORDER BY id")?;
            let mut rows = query.query([])?;
            while let Some(row) = rows.next()? {
                let name = row.get_ref(1)?.as_str().map_err(|_| Fault::Damaged)?;
                if names.insert_full(name.into()).0 as i64 != row.get::<_, i64>(0)? {
                    return Err(Fault::Damaged);
                }
            }
        }
        Ok(Self { connection, format, names, catalogue })
    }

    /// Opens a copy that nothing else reads, to write to it in the latest format.
    pub(super) fn open_draft(path: &Path) -> Result<Self, Fault> {
        let mut draft = Self::open(path)?;
        // A draft that fails is thrown away, and one that succeeds is synced as a whole.
        draft
            .connection
            .execute_batch("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF; BEGIN")?;
        if draft.format < schema::FORMAT {
            schema::migrate(&draft.connection, draft.format)?;
            draft.format = schema::FORMAT;
            draft.set_order(&draft.catalogue.ids.clone())?;
        }
        Ok(draft)
    }

    /// The entries of the build at a position in a view of the catalogue.
    pub(super) fn entries(&self, view: &Catalogue, position: usize) -> Result<Vec<Entry>, Fault> {
        let mut query = self.connection.prepare("SELECT data FROM entries WHERE id = ?")?;
        let mut entries = Vec::new();
        for (number, variant) in &view.entries[position] {
            let packed: Vec<u8> = query.query_row([number], |row| row.get(0))?;
            entries.push(Entry::unpack(&packed, &view.ids[position], variant, &self.names)?);
        }
        Ok(entries)
    }

    /// The entries of the build with this id, if there is one.
    pub(super) fn entries_of(&self, id: &str) -> Result<Vec<Entry>, Fault> {
        let position = self.catalogue.position(id);
        position.map_or(Ok(Vec::new()), |position| self.entries(&self.catalogue, position))
    }

    pub(super) fn load(&self, view: &Catalogue, position: usize) -> Result<Build, Fault> {
        let Some(id) = view.ids.get(position) else {
            let id = format!("at position {position}");
            return Err(faultrank_history::Error::UnknownBuild { id }.into());
        };
        settle(id, self.entries(view, position)?)
    }

    /// Adds an entry to the build with this id, which is made the newest if it is new.
    pub(super) fn insert(&mut self, id: &str, entry: &Entry) -> Result<(), Fault> {
        let known_names = self.names.len();
        let row = params![id, entry.variant(), entry.pack(&mut self.names)?];
        self.connection
            .execute("INSERT INTO entries (build, variant, data) VALUES (?, ?, ?)", row)?;
        let listing = (self.connection.last_insert_rowid(), entry.variant().to_owned());

        let mut insert = self.connection.prepare("INSERT INTO tests (id, name) VALUES (?, ?)")?;
        for (number, name) in self.names.iter().enumerate().skip(known_names) {
            insert.execute(params![number as i64, &**name])?;
        }
        match self.catalogue.position(id) {
            Some(position) => self.catalogue.entries[position].push(listing),
            None => {
                self.connection.execute("INSERT INTO builds (id) VALUES (?)", [id])?;
                self.catalogue.ids.push(id.to_owned());
                self.catalogue.entries.push(vec![listing]);
            }
        }
        Ok(())
    }

    /// Puts the builds in this order.
    pub(super) fn set_order(&mut self, ids: &[String]) -> Result<(), Fault> {
        self.connection.execute("DELETE FROM builds", [])?;
        let mut insert = self.connection.prepare("INSERT INTO builds (id) VALUES (?)")?;
        for id in ids {
            insert.execute([id])?;
        }
        self.catalogue = Catalogue::read(&self.connection, self.format)?;
        Ok(())
    }
}
