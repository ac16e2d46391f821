//! The store's tables, and the way from each format to the next.

use rusqlite::Connection;

use super::fault::Fault;

/// "FRnk", which marks the file as ours.
const APPLICATION: i32 = 0x4652_6e6b;

/// What takes a store from each format to the next. An empty file has format 0.
const MIGRATIONS: [&str; 2] = [
    "CREATE TABLE tests (id INTEGER PRIMARY KEY, name TEXT NOT NULL) STRICT;
     CREATE TABLE entries (id INTEGER PRIMARY KEY, build TEXT NOT NULL, data BLOB NOT NULL) STRICT;
     CREATE INDEX entries_by_build ON entries (build);
     CREATE TABLE checkpoints (
         builds INTEGER PRIMARY KEY, fingerprint INTEGER NOT NULL, data BLOB NOT NULL
     ) STRICT;",
    // The index holds all that opening needs, so that no entry's data is read for it.
    "ALTER TABLE tests ADD COLUMN scope TEXT;
     ALTER TABLE entries ADD COLUMN variant TEXT NOT NULL DEFAULT '';
     DROP INDEX entries_by_build;
     CREATE INDEX entries_by_build ON entries (build, variant);
     CREATE TABLE builds (position INTEGER PRIMARY KEY, id TEXT NOT NULL) STRICT;
     CREATE TABLE cutoffs (build TEXT PRIMARY KEY, last_entry INTEGER NOT NULL) STRICT;
     DROP TABLE checkpoints;
     CREATE TABLE checkpoints (
         fingerprint INTEGER PRIMARY KEY, builds INTEGER NOT NULL, data BLOB NOT NULL
     ) STRICT;",
];

pub(super) const FORMAT: usize = MIGRATIONS.len();

/// The format of the file.
pub(super) fn format(connection: &Connection) -> Result<usize, Fault> {
    let number = |query| connection.query_row(query, [], |row| row.get::<_, i32>(0));
    match (number("PRAGMA application_id")?, number("PRAGMA user_version")?) {
        (APPLICATION, known) if (1..=FORMAT as i32).contains(&known) => Ok(known as usize),
        (APPLICATION, other) => Err(Fault::Version(other)),
        (0, 0) if number("SELECT count(*) FROM sqlite_schema")? == 0 => Ok(0),
        _ => Err(Fault::Foreign),
    }
}

/// Brings the file from its format to the latest.
pub(super) fn migrate(connection: &Connection, from: usize) -> Result<(), Fault> {
    for statements in &MIGRATIONS[from..] {
        connection.execute_batch(statements)?;
    }
    connection.pragma_update(None, "application_id", APPLICATION)?;
    connection.pragma_update(None, "user_version", FORMAT as i32)?;
    Ok(())
}
