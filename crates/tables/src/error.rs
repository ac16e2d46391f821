//! The error of everything that reads or writes data, and the place that it is about.

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

use faultrank_core::text::{escaped, is_control};

/// Why data could not be read or written. Each message says where, what was found and what to do.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its fields")]
pub enum Error {
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },

    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },

    #[error("{place}: found {}; expected {expected}", quoted(found))]
    Value { place: Place, found: String, expected: String },

    #[error(
        "{}: there is no column `{name}`; the columns are {}",
        path.display(),
        listed(columns)
    )]
    MissingColumn { path: PathBuf, name: String, columns: Vec<String> },

    #[error("{place}: {message}")]
    Invalid { place: Place, message: String },

    /// What the file holds was refused by the library that it is for. Downcast `cause` for details.
    #[error("{place}: {cause}")]
    Content { place: Place, cause: Box<dyn std::error::Error + Send + Sync> },
}

impl Error {
    /// [`Error::Read`].
    pub fn read(path: &Path, cause: io::Error) -> Self {
        Self::Read { path: path.into(), cause }
    }

    /// [`Error::Write`].
    pub fn write(path: &Path, cause: io::Error) -> Self {
        Self::Write { path: path.into(), cause }
    }

    /// Whether the caller's [`Progress`](faultrank_core::Progress) stopped the work.
    pub fn is_cancelled(&self) -> bool {
        match self {
            Self::Read { cause, .. } | Self::Write { cause, .. } => {
                cause.get_ref().is_some_and(|cause| is_cancellation(cause))
            }
            Self::Content { cause, .. } => is_cancellation(&**cause),
            Self::Value { .. } | Self::MissingColumn { .. } | Self::Invalid { .. } => false,
        }
    }
}

faultrank_core::into_core_error!(Error);

fn is_cancellation(cause: &(dyn std::error::Error + 'static)) -> bool {
    cause.is::<faultrank_core::Cancelled>()
        || cause.downcast_ref().is_some_and(faultrank_core::Error::is_cancelled)
        || cause.downcast_ref().is_some_and(Error::is_cancelled)
        || cause.source().is_some_and(is_cancellation)
}

/// A place in a file or a table, and the way to make an [`Error`] about it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// The file, or what a table in memory is called.
    pub path: PathBuf,
    /// The line, from 1.
    pub line: Option<usize>,
    /// The row, from 0, in data that has no lines.
    pub row: Option<usize>,
    /// The column's name.
    pub column: Option<String>,
}

impl Place {
    /// A whole file.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), line: None, row: None, column: None }
    }

    /// Narrows the place to a line, counted from 1.
    pub fn line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    /// Narrows the place to a column.
    pub fn column(self, name: impl Into<String>) -> Self {
        Self { column: Some(name.into()), ..self }
    }

    /// "Found `found`; expected `expected`".
    pub fn unexpected(self, found: impl Into<String>, expected: impl Into<String>) -> Error {
        Error::Value { place: self, found: found.into(), expected: expected.into() }
    }

    /// Any other fault. The message should name the fix.
    pub fn invalid(self, message: impl Into<String>) -> Error {
        Error::Invalid { place: self, message: message.into() }
    }

    /// Another library's error about what is here.
    pub fn content(self, cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Error {
        Error::Content { place: self, cause: cause.into() }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.path.display())?;
        if let Some(line) = self.line {
            write!(f, ", line {line}")?;
        }
        if let Some(row) = self.row {
            write!(f, ", row {row}")?;
        }
        if let Some(column) = &self.column {
            write!(f, ", column {}", quoted(column))?;
        }
        Ok(())
    }
}

/// Text from a file for a message: short, on one line, and with any unusual space made visible.
pub fn quoted(text: &str) -> String {
    const SHOWN: usize = 80;
    if text.is_empty() {
        return "nothing".to_owned();
    }
    let is_hidden = |c: char| c != ' ' && (c.is_whitespace() || is_control(c));
    let start: String = text.chars().take(SHOWN).collect();
    let shown = escaped(&start, is_hidden);
    format!("`{shown}{}`", if text.chars().nth(SHOWN).is_some() { "…" } else { "" })
}

/// The first few of some names, for a message.
pub fn listed(names: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 12;
    let shown: Vec<_> = names.iter().take(SHOWN).map(|name| quoted(name.as_ref())).collect();
    match names.len().saturating_sub(SHOWN) {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
