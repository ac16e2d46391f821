//! Knows which files in an output folder faultrank wrote, so that no other is ever replaced.
//!
//! The folder's ledger is a text file. After [`HEADING`], each line is a BLAKE3 hash, in hexadecimal,
//! of a file's path below the folder, a zero byte and its content. A line is added before its file is
//! moved into place, so an interrupted run leaves no file unaccounted for.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::Error;

const FILE: &str = ".faultrank-files";
/// The last character is the format's version.
const HEADING: &str = "faultrank files 1";

pub(crate) struct Ledger {
    folder: PathBuf,
    lines: Mutex<HashSet<String>>,
}

impl Ledger {
    /// The ledger of a folder, which need not exist yet. Nothing is written.
    pub(crate) fn open(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(FILE);
        let text = match fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            text => text.map_err(Error::at(&path))?,
        };
        if text.lines().next().is_some_and(|first| first != HEADING) {
            return Err(Error::NotOurs { path });
        }
        let lines = text.lines().map(String::from).collect();
        Ok(Self { folder: folder.to_owned(), lines: Mutex::new(lines) })
    }

    /// Checks that nothing is at this path below the folder, but for a file as faultrank wrote it.
    pub(crate) fn check(&self, name: &Path) -> Result<(), Error> {
        let path = self.folder.join(name);
        let metadata = match path.symlink_metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            metadata => metadata.map_err(Error::at(&path))?,
        };
        if !metadata.is_file() {
            return Err(Error::NotOurs { path });
        }
        let line = line(name, &path).map_err(Error::at(&path))?;
        if self.lines().contains(&line) { Ok(()) } else { Err(Error::NotOurs { path }) }
    }

    /// A scratch folder from which [`place`](Self::place) can move files. It makes the folder.
    pub(crate) fn drafts(&self) -> Result<tempfile::TempDir, Error> {
        fs::create_dir_all(&self.folder).map_err(Error::at(&self.folder))?;
        tempfile::tempdir_in(&self.folder).map_err(Error::at(&self.folder))
    }

    /// Moves a finished file to this path below the folder.
    pub(crate) fn place(&self, draft: &Path, name: &Path) -> Result<(), Error> {
        self.check(name)?;
        let line = line(name, draft).map_err(Error::at(draft))?;
        self.record(line).map_err(Error::at(&self.folder.join(FILE)))?;
        let path = self.folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(&self.folder)).map_err(Error::at(&path))?;
        fs::rename(draft, &path).map_err(Error::at(&path))
    }

    /// Deletes the file that faultrank wrote at this path below the folder, if there is one.
    pub(crate) fn remove(&self, name: &Path) -> Result<(), Error> {
        self.check(name)?;
        let path = self.folder.join(name);
        match fs::remove_file(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            removed => removed.map_err(Error::at(&path)),
        }
    }

    fn record(&self, line: String) -> io::Result<()> {
        let mut lines = self.lines();
        for line in [HEADING.to_owned(), line] {
            if !lines.contains(&line) {
                let mut file =
                    File::options().create(true).append(true).open(self.folder.join(FILE))?;
                // One write, so that lines from several processes do not mix.
                file.write_all(format!("{line}\n").as_bytes())?;
                lines.insert(line);
            }
        }
        Ok(())
    }

    fn lines(&self) -> MutexGuard<'_, HashSet<String>> {
        self.lines.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The line for a file that is called `name` and has the content of `path`.
fn line(name: &Path, path: &Path) -> io::Result<String> {
    let parts: Vec<&[u8]> = name.iter().map(|part| part.as_encoded_bytes()).collect();
    let mut hasher = blake3::Hasher::new();
    hasher.update(&parts.join(&b'/')).update(&[0]).update_reader(File::open(path)?)?;
    Ok(hasher.finalize().to_string())
}
