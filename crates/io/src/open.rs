//! Opens a file of any format as a table or an array.

use std::io::{self, Seek, SeekFrom};
use std::path::Path;

use faultrank_core::Columns;
use faultrank_tables::{ColumnOptions, Data, Error, Grid, ModelRows, Place, Sheet, Table, names};

use crate::array::{Array, Member, npy, npz, safetensors};
use crate::csv::{self, Blocks, CsvSource};
use crate::format::{Foreign, Format, extension, is_json};
use crate::input::{Input, invalid, whole_text};
use crate::json;

/// Opens a table or an array. Its format is taken from its first bytes, and it may be gzipped.
///
/// `FILE:NAME` takes one array of an archive, one sheet of a workbook or one column of a table.
/// Without a name, the array or sheet is the only one, or the one with one of the `aliases`.
///
/// # Errors
/// If the file cannot be read, is damaged, is over a limit, or is of a format that is not read.
pub fn open(path: impl AsRef<Path>, aliases: &[&str]) -> Result<Data<'static>, Error> {
    let (path, named) = split_member(path.as_ref());
    open_input(path, Input::open(path)?, Member { named, aliases })
}

/// A file's content, before an array has to be a matrix.
pub(crate) enum Opened {
    Array(Array),
    Table(Data<'static>),
}

/// As [`open`], for an array of any shape.
pub(crate) fn open_any(path: &Path, aliases: &[&str]) -> Result<Opened, Error> {
    let (path, named) = split_member(path);
    open_content(path, Input::open(path)?, Member { named, aliases })
}

/// The file, and the name after its colon if there is no file with the whole of that path.
pub(crate) fn split_member(path: &Path) -> (&Path, Option<&str>) {
    let parts = path.to_str().filter(|_| !path.exists()).and_then(|path| path.rsplit_once(':'));
    match parts {
        Some((file, name)) if file == "-" || Path::new(file).is_file() => {
            (file.as_ref(), Some(name))
        }
        _ => (path, None),
    }
}

pub(crate) fn open_input(
    path: &Path,
    input: Input,
    member: Member<'_>,
) -> Result<Data<'static>, Error> {
    match open_content(path, input, member)? {
        Opened::Array(array) => array.into_data(path),
        Opened::Table(table) => Ok(table),
    }
}

fn open_content(path: &Path, input: Input, member: Member<'_>) -> Result<Opened, Error> {
    let unreadable = |cause| Error::read(path, cause);
    let table: Data<'static> = match Format::of(input.magic()) {
        Format::Foreign(foreign) => return Err(Place::file(path).invalid(foreign.advice())),
        Format::Npy => {
            let file = input.length.map(|length| (path, length));
            return npy::read(&mut input.into_stream(), file)
                .map(Opened::Array)
                .map_err(unreadable);
        }
        Format::Safetensors => {
            return safetensors::read(input, member, path).map(Opened::Array).map_err(unreadable);
        }
        Format::Zip => return open_archive(path, input, member),
        Format::Text => open_text_table(path, input)?,
        #[cfg(feature = "parquet")]
        format @ (Format::Parquet | Format::Arrow) => {
            crate::columnar::read(path, input, format).map_err(unreadable)?.to_table(path).into()
        }
        #[cfg(not(feature = "parquet"))]
        Format::Parquet | Format::Arrow => return Err(needs_feature(path, "parquet")),
    };
    Ok(Opened::Table(match member.named {
        Some(column) => table.only_column(column),
        None => table,
    }))
}

fn open_text_table(path: &Path, input: Input) -> Result<Data<'static>, Error> {
    let length = input.length;
    let mut blocks = Blocks::new(path, input.into_text(path, csv::MAX_BYTES)?);
    let start = blocks.start()?;
    if let Some(foreign) = Foreign::of_text(start) {
        return Err(Place::file(path).invalid(foreign.advice()));
    }
    // JSON below a comment must be refused as such, and not read as a table of its fragments.
    let has_objects =
        extension(path).contains("json") && memchr::memmem::find(start, b"\":").is_some();
    if !is_json(start) && !has_objects {
        return Ok(Data::table(CsvSource::new(path, blocks, None, length)?));
    }
    let stream = Input::limited(blocks.into_stream(), length, Grid::MAX_BYTES);
    let text = whole_text(path, stream.map_err(|cause| Error::read(path, cause))?)?;
    Ok(json::read(path, &text)?.into())
}

fn open_archive(path: &Path, input: Input, member: Member<'_>) -> Result<Opened, Error> {
    let list = || -> io::Result<_> {
        let mut file = input.into_seekable(path)?;
        let packed = file.seek(SeekFrom::End(0))?;
        let damaged = |cause| invalid(format!("the archive is cut off or damaged ({cause})"));
        let mut archive = zip::ZipArchive::new(file).map_err(damaged)?;
        let mut names = Vec::new();
        for position in 0..archive.len() {
            names.push(archive.by_index_raw(position)?.name()?.to_string());
        }
        Ok((archive, names, packed))
    };
    let unreadable = |cause| Error::read(path, cause);
    let (archive, names, packed) = list().map_err(unreadable)?;
    if names.iter().any(|name| name.ends_with(".npy")) {
        return npz::read(archive, &names, packed, member, path)
            .map(Opened::Array)
            .map_err(unreadable);
    }
    if !names.iter().any(|name| name.ends_with("workbook.xml")) {
        return Err(Place::file(path).invalid(Foreign::of_archive(&names).advice()));
    }
    #[cfg(not(feature = "xlsx"))]
    return Err(needs_feature(path, "xlsx"));
    #[cfg(feature = "xlsx")]
    {
        let text = crate::xlsx::as_text(archive, packed, member, path).map_err(unreadable)?;
        let blocks = Blocks::new(path, Box::new(io::Cursor::new(text)));
        Ok(Opened::Table(Data::table(CsvSource::new(
            path,
            blocks,
            Some(crate::xlsx::SEPARATOR),
            None,
        )?)))
    }
}

#[cfg(not(all(feature = "parquet", feature = "xlsx")))]
fn needs_feature(path: &Path, feature: &str) -> Error {
    Place::file(path).invalid(format!("reading this format needs faultrank's feature `{feature}`"))
}

/// Reads the whole of a table, in any format.
///
/// # Errors
/// As [`open`], or if a quote is never closed, or a row has too few or too many cells.
pub fn read_table(path: impl AsRef<Path>) -> Result<Table, Error> {
    open(path, &[])?.into_table()
}

/// Reads every column of numbers. `what`, such as "embeddings", is the array or the list to take
/// among several.
///
/// # Errors
/// As [`open`] and [`Sheet::new`].
pub fn read_sheet(path: impl AsRef<Path>, what: &str) -> Result<Sheet<'static>, Error> {
    Sheet::new(open(path, &[what])?, what, &ColumnOptions::default())
}

/// Reads the features that a model needs.
///
/// # Errors
/// As [`open`] and [`ModelRows::new`].
pub fn read_features(
    path: impl AsRef<Path>,
    wanted: &Columns,
    options: &ColumnOptions,
) -> Result<ModelRows<'static>, Error> {
    ModelRows::new(open(path, names::FEATURES)?, wanted, options)
}
