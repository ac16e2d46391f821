//! The history store: one SQLite file.
//!
//! Entries are only ever added, so a reader that notes their numbers has a consistent view without
//! holding a lock. Checkpoints are a cache: each names the entries that it was made from, and one
//! that is stale, damaged or of another version is passed over.

mod entry;
mod write;

use std::borrow::Cow;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use faultrank_history::{Build, Builds, Memory, sort_builds};
use indexmap::IndexMap;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension};

use self::entry::{Entry, Names, unpack};
use faultrank_io::{Error, Place};

/// "FRnk", which marks the file as ours.
const APPLICATION: i32 = 0x4652_6e6b;
const FORMAT: i32 = 1;

/// How long to wait for another writer.
const PATIENCE: Duration = Duration::from_secs(600);

/// CI history in one SQLite file, as [`Builds`].
///
/// Every write is one transaction, so an error, a kill or a full disk leaves the store as it was.
/// Any number of processes may use it at once. A `Store` shows the builds as they were when it was
/// opened, or when it last wrote.
#[derive(Debug)]
pub struct Store {
    path: PathBuf,
    connection: Connection,
    names: Names,
    ids: Vec<String>,
    /// Each build's entries, by number.
    entries: Vec<Vec<i64>>,
}

/// What can go wrong inside the store, before its path is added.
#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error("this is not a faultrank history store; to make one from a table, import the table")]
    Foreign,
    #[error("the store has format {0}, and this release reads format {FORMAT}; upgrade faultrank")]
    Version(i32),
    #[error("the store is damaged; restore it, or delete it to start afresh")]
    Damaged,
    #[error("one build is over the limit of 512 MiB")]
    TooLarge,
    #[error(transparent)]
    History(#[from] faultrank_history::Error),
    #[error("{0}; the store is as it was")]
    Sqlite(rusqlite::Error),
}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase) => Self::Foreign,
            Some(ErrorCode::DatabaseCorrupt) => Self::Damaged,
            _ => Self::Sqlite(error),
        }
    }
}

impl Store {
    /// Opens a store that exists.
    ///
    /// # Errors
    /// If the file is missing, not a store, damaged, or of a later format.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        path.metadata().map_err(|cause| Error::read(path, cause))?;
        Self::connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE)
    }

    /// Opens a store, or makes an empty one and the folders above it.
    ///
    /// # Errors
    /// As [`open`](Self::open), or if it cannot be made.
    pub fn open_or_create(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(|e| Error::write(path, e))?;
        Self::connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE)
    }

    /// Whether a path is that of a SQLite file, rather than of a table.
    pub fn is_at(path: impl AsRef<Path>) -> bool {
        let mut magic = [0; 16];
        path.as_ref().is_file()
            && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok()
            && magic == *b"SQLite format 3\0"
    }

    fn connect(path: &Path, flags: OpenFlags) -> Result<Self, Error> {
        let attempt = || {
            // With a folder before it, no name has a special meaning to SQLite.
            let connection = Connection::open_with_flags(Path::new(".").join(path), flags)?;
            connection.busy_timeout(PATIENCE)?;
            let (names, ids, entries) = Default::default();
            let mut store = Self { path: path.into(), connection, names, ids, entries };
            store.connection.execute_batch("BEGIN")?;
            store.refresh()?;
            store.connection.execute_batch("COMMIT")?;
            Ok(store)
        };
        attempt().map_err(|fault: Fault| Place::file(path).content(fault))
    }

    /// Catches up with the file, inside a transaction. Returns whether it has its tables yet.
    fn refresh(&mut self) -> Result<bool, Fault> {
        let number = |query| self.connection.query_row(query, [], |row| row.get::<_, i32>(0));
        match (number("PRAGMA application_id")?, number("PRAGMA user_version")?) {
            (APPLICATION, FORMAT) => {}
            (APPLICATION, other) => return Err(Fault::Version(other)),
            (0, 0) if number("SELECT count(*) FROM sqlite_schema")? == 0 => return Ok(false),
            _ => return Err(Fault::Foreign),
        }
        let mut query =
            self.connection.prepare("SELECT id, name FROM tests WHERE id >= ? ORDER BY id")?;
        let mut rows = query.query([self.names.len() as i64])?;
        while let Some(row) = rows.next()? {
            let name = row.get_ref(1)?.as_str().map_err(|_| Fault::Damaged)?;
            if self.names.insert_full(name.into()).0 as i64 != row.get::<_, i64>(0)? {
                return Err(Fault::Damaged);
            }
        }

        let mut by_build = IndexMap::<String, Vec<i64>>::new();
        let mut query =
            self.connection.prepare("SELECT build, id FROM entries ORDER BY build, id")?;
        let mut rows = query.query([])?;
        while let Some(row) = rows.next()? {
            by_build.entry(row.get(0)?).or_default().push(row.get(1)?);
        }
        let mut builds = Vec::from_iter(by_build);
        builds.sort_by_key(|(_, entries)| entries[0]);
        sort_builds(&mut builds, |(id, _)| id);
        (self.ids, self.entries) = builds.into_iter().unzip();
        Ok(true)
    }

    fn entry(&self, number: i64) -> Result<Entry, Fault> {
        let query = "SELECT data FROM entries WHERE id = ?";
        Entry::unpack(&self.connection.query_row(query, [number], |row| row.get::<_, Vec<u8>>(0))?)
    }

    fn load(&self, position: usize) -> Result<Build, Fault> {
        let unknown =
            || faultrank_history::Error::UnknownBuild { id: format!("at position {position}") };
        let id = self.ids.get(position).ok_or_else(unknown)?;
        let mut build = Build::new(id, [])?;
        for &number in &self.entries[position] {
            build.append(self.entry(number)?.into_build(id, &self.names)?)?;
        }
        Ok(build)
    }

    /// Identifies the entries of the first `count` builds, and their order (FNV-1a).
    fn fingerprint(&self, count: usize) -> i64 {
        let numbers = self.entries.iter().take(count).flatten();
        let mix = |hash: i64, byte| (hash ^ i64::from(byte)).wrapping_mul(0x100_0000_01b3);
        numbers.flat_map(|number| number.to_le_bytes()).fold(0xcbf2_9ce4_8422_2325_u64 as i64, mix)
    }

    /// Each checkpoint's number of builds, the greatest first, and whether it is up to date.
    fn checkpoints(&self) -> Result<Vec<(usize, bool)>, Fault> {
        let query = "SELECT builds, fingerprint FROM checkpoints ORDER BY builds DESC";
        let mut query = self.connection.prepare(query)?;
        let rows = query.query_map([], |row| {
            let count = row.get::<_, i64>(0)? as usize;
            Ok((count, count <= self.ids.len() && self.fingerprint(count) == row.get::<_, i64>(1)?))
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    fn nearest_checkpoint(&self, most: usize) -> Result<Memory, Fault> {
        let known = if self.ids.is_empty() { Vec::new() } else { self.checkpoints()? };
        for (count, _) in known.into_iter().filter(|&(count, is_fresh)| is_fresh && count <= most) {
            let query = "SELECT data FROM checkpoints WHERE builds = ? AND fingerprint = ?";
            let key = [count as i64, self.fingerprint(count)];
            let packed = self.connection.query_row(query, key, |row| row.get::<_, Vec<u8>>(0));
            let bytes = packed.optional()?.and_then(|packed| unpack(&packed).ok());
            if let Some(memory) = bytes.and_then(|bytes| Memory::from_bytes(&bytes).ok()) {
                return Ok(memory);
            }
        }
        Ok(Memory::default())
    }

    fn error(&self, fault: Fault) -> Error {
        Place::file(&self.path).content(fault)
    }

    fn source_error(&self, fault: Fault) -> faultrank_history::Error {
        faultrank_history::Error::Source(self.error(fault).into())
    }
}

impl Builds for Store {
    fn ids(&self) -> &[String] {
        &self.ids
    }

    fn build(&self, position: usize) -> Result<Cow<'_, Build>, faultrank_history::Error> {
        self.load(position).map(Cow::Owned).map_err(|fault| self.source_error(fault))
    }

    fn checkpoint(&self, count: usize) -> Result<Memory, faultrank_history::Error> {
        self.nearest_checkpoint(count).map_err(|fault| self.source_error(fault))
    }
}
