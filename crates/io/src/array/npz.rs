//! NumPy's `.npz` archives.

use std::io::{self, Read};
use std::path::Path;

use zip::ZipArchive;

use super::member::Member;
use super::npy;
use super::values::Array;
use crate::input::{Seekable, check_expansion, invalid};

/// Reads one array of an archive whose files have these `names`, and which is `packed` bytes long.
pub(crate) fn read(
    mut archive: ZipArchive<Box<dyn Seekable>>,
    names: &[String],
    packed: u64,
    member: Member<'_>,
    path: &Path,
) -> io::Result<Array> {
    let stems: Vec<String> =
        names.iter().map(|name| name.trim_end_matches(".npy").into()).collect();
    let file = archive.by_index(member.choose(&stems, "array", path)?)?;
    let size = file.size();
    check_expansion(packed, size)?;
    let mut file = file.take(size);
    let array = npy::read(&mut file, None)?;
    // The checksum is only tested on reading past the end.
    match file.into_inner().read(&mut [0])? {
        0 => Ok(array),
        _ => Err(invalid("an array in it is longer than its header says; save it again")),
    }
}
