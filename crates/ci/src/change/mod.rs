//! What changed for a build.

mod checkout;
mod git;
mod patch;
mod sources;

use std::io::Read;
use std::path::{Path, PathBuf};

use faultrank_history::{Diff, SourceFile, Suite};
use faultrank_io::{Error, open_text};

pub use self::checkout::Checkout;
use self::git::Git;
pub use self::git::changed_in_git;
use crate::text::MAX_LIST_BYTES;

/// The files that changed for a build, and the words of their diff.
#[derive(Clone, Debug, Default)]
pub struct Change {
    files: Vec<String>,
    diff: Diff,
    /// Where the tests' sources are looked for.
    folder: Option<PathBuf>,
}

impl Change {
    /// No change yet, in a project whose tests are written below `folder`.
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), ..Self::default() }
    }

    /// Adds the paths of changed files.
    pub fn add_files(&mut self, files: impl IntoIterator<Item = String>) {
        self.files.extend(files);
        self.files.sort();
        self.files.dedup();
    }

    /// Adds a unified diff, or a list of paths with one to a line.
    pub fn add_text(&mut self, text: &str) {
        let files = if patch::is_diff(text) {
            patch::read_diff(text, &mut self.diff)
        } else {
            patch::paths(text)
        };
        self.add_files(files);
    }

    /// Adds what a file holds, as [`add_text`](Self::add_text) does.
    ///
    /// # Errors
    /// If the file cannot be read, or is over 256 MiB.
    pub fn add_file(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        let (path, mut bytes) = (path.as_ref(), Vec::new());
        let read = open_text(path, MAX_LIST_BYTES)?.read_to_end(&mut bytes);
        read.map_err(|cause| Error::read(path, cause))?;
        // A diff quotes files in whatever encoding they have.
        self.add_text(&String::from_utf8_lossy(&bytes));
        Ok(())
    }

    /// Adds what changed over a range of revisions, as [`changed_in_git`] sees it.
    ///
    /// # Errors
    /// As [`changed_in_git`].
    pub fn add_git_range(&mut self, range: &str) -> Result<(), Error> {
        let git = Git { folder: self.folder.as_deref().unwrap_or(Path::new(".")), range };
        let (files, patch) = (git.changed_files()?, git.patch()?);
        patch::read_diff(&patch, &mut self.diff);
        self.add_files(files);
        Ok(())
    }

    /// The changed files, sorted.
    pub fn files(&self) -> &[String] {
        &self.files
    }

    /// The words of the diff.
    pub fn diff(&self) -> &Diff {
        &self.diff
    }

    /// Tells a suite what changed, and how much each of its tests has to do with it.
    pub fn apply_to(&self, suite: Suite) -> Suite {
        let tests = suite.tests().iter().enumerate().map(|(row, test)| (&**test, suite.file(row)));
        let sources = self.sources(&tests.collect::<Vec<_>>());
        suite.with_changed(&self.files).with_diff(&self.diff, &sources)
    }

    /// The sources of these tests, each with its file if that is known, if there is a diff to match.
    pub(crate) fn sources(&self, tests: &[(&str, Option<&str>)]) -> Vec<SourceFile> {
        let folder = self.folder.as_ref().filter(|_| !self.diff.is_empty());
        folder.map(|folder| sources::find_sources(folder, tests)).unwrap_or_default()
    }
}

/// Reads the paths in a list of changed files, or in a diff.
///
/// # Errors
/// As [`Change::add_file`].
pub fn read_changed(path: impl AsRef<Path>) -> Result<Vec<String>, Error> {
    let mut change = Change::default();
    change.add_file(path)?;
    Ok(change.files)
}
