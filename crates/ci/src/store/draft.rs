//! Changes a file by changing a copy and renaming that over it.
//!
//! SQLite's own transactions need their journal to be undone, and a CI cache keeps only the one
//! file. A rename needs nothing else, so that file is the old store or the new at every moment.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;

/// The right to replace a file, which one process has at a time, and the path of its next version.
pub(super) struct Draft {
    target: PathBuf,
    path: PathBuf,
    lock_path: PathBuf,
    _lock: Handle,
}

impl Draft {
    /// Waits for any other writer.
    pub(super) fn lock(target: &Path) -> io::Result<Self> {
        // The file that a link leads to is replaced, and not the link.
        let target = target.canonicalize()?;
        let (path, lock_path) = (beside(&target, "new"), beside(&target, "lock"));
        loop {
            let file = File::options().append(true).create(true).open(&lock_path)?;
            file.lock()?;
            let lock = Handle::from_file(file)?;
            // The last writer has removed the file that this one waited on, unless it was killed.
            if Handle::from_path(&lock_path).is_ok_and(|current| current == lock) {
                return Ok(Self { target, path, lock_path, _lock: lock });
            }
        }
    }

    /// Copies the file, over any draft that a killed writer left. Returns the copy's path.
    pub(super) fn copy(&self) -> io::Result<&Path> {
        let _ = fs::remove_file(&self.path);
        fs::copy(&self.target, &self.path)?;
        Ok(&self.path)
    }

    /// Puts the copy in the file's place, once all of it is on the disk.
    pub(super) fn publish(&self) -> io::Result<()> {
        File::options().append(true).open(&self.path)?.sync_all()?;
        fs::rename(&self.path, &self.target)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        // Neither does harm if it stays.
        let _ = fs::remove_file(&self.path);
        let _ = fs::remove_file(&self.lock_path);
    }
}

/// `.ci.db.new` for `ci.db`.
fn beside(target: &Path, ending: &str) -> PathBuf {
    let mut name = std::ffi::OsString::from(".");
    name.push(target.file_name().unwrap_or_default());
    name.push(format!(".{ending}"));
    target.with_file_name(name)
}
