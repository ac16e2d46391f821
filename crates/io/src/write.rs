//! Writes files whole or not at all.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use faultrank_tables::Error;

/// Writes a file through a buffer, and replaces any old one only once all of it is on the disk.
///
/// A failure, a kill or a second writer leaves the old file or one whole new one. A symbolic link
/// is followed, and a pipe or device is written directly.
///
/// # Errors
/// If `content` fails or the file cannot be written.
pub fn write_whole(
    path: impl AsRef<Path>,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let path = path.as_ref();
    let written = if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        File::create(path).and_then(|file| buffered(file, content)).map(drop)
    } else {
        let target = path.canonicalize().unwrap_or_else(|_| path.into());
        AtomicWriteFile::open(target).and_then(|file| buffered(file, content)?.commit())
    };
    written.map_err(|cause| Error::write(path, cause))
}

/// Writes text as [`write_whole`] does.
///
/// # Errors
/// If the file cannot be written.
pub fn write_text(path: impl AsRef<Path>, text: &str) -> Result<(), Error> {
    write_whole(path, |out| out.write_all(text.as_bytes()))
}

fn buffered<W: Write>(
    file: W,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<W> {
    let mut out = BufWriter::with_capacity(1 << 16, file);
    content(&mut out)?;
    Ok(out.into_inner()?)
}
