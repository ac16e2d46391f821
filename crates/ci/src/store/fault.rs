use std::path::Path;

use faultrank_core::Cancelled;
use faultrank_io::{Error, Place};
use rusqlite::ErrorCode;

/// What can go wrong inside the store, before its path is added.
#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error("this is not a faultrank history store; to make one from a table, import the table")]
    Foreign,
    #[error("the store has format {0}, which is later than this release reads; upgrade faultrank")]
    Version(i32),
    #[error("the store is damaged; restore it, or delete it to start afresh")]
    Damaged,
    #[error("one build is over the limit of 512 MiB")]
    TooLarge,
    #[error(transparent)]
    History(#[from] faultrank_history::Error),
    #[error("{0}; the store is as it was")]
    Sqlite(rusqlite::Error),
    #[error("{0}; the store is as it was")]
    Disk(#[from] std::io::Error),
}

impl Fault {
    pub(super) fn at(self, path: &Path) -> Error {
        match self {
            Self::History(error) if error.is_cancelled() => Place::file(path).content(Cancelled),
            fault => Place::file(path).content(fault),
        }
    }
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

impl From<Cancelled> for Fault {
    fn from(cancelled: Cancelled) -> Self {
        Self::History(cancelled.into())
    }
}
