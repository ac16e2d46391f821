//! Whole-or-nothing writes into the caches, which other processes may share.

use std::fs;
use std::io::Write;
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

use crate::Error;

/// Makes the file's folder, and puts the file there only if `write` succeeds.
pub(crate) fn write_whole(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<(), Error>,
) -> Result<(), Error> {
    path.parent().map_or(Ok(()), fs::create_dir_all).map_err(Error::at(path))?;
    let mut file = AtomicWriteFile::open(path).map_err(Error::at(path))?;
    write(&mut file)?;
    file.commit().map_err(Error::at(path))
}
