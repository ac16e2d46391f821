//! A user's table as it is on the disk, to be written again with only some cells changed.

use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use faultrank_tables::{Error, Header, Kind, Place, Records, Table, Value};
use flate2::write::GzEncoder;

use crate::array::{self, Member};
use crate::format::{Format, extension, is_json};
use crate::input::{Input, MAX_HELD, whole_text};
use crate::open::{open_input, split_member};
use crate::write::write_whole;
use crate::{csv, json, save};

/// The whole content of a table's file.
///
/// CSV and JSON are written back byte for byte but for the changed cells, in their own encoding and
/// compression. Parquet and Arrow keep their columns and types. So does `.npy`, unless a new label
/// does not fit its type, as −1 does not fit `uint8`.
/// A destination that is named for another format gets the table in that one.
#[derive(Clone, Debug)]
pub struct Original {
    path: PathBuf,
    member: Option<String>,
    content: Arc<[u8]>,
    is_gzipped: bool,
}

impl Original {
    /// Reads a file, which [`open`](crate::open) could read.
    ///
    /// # Errors
    /// If it cannot be read, or is over `limit` bytes.
    pub fn read(path: impl AsRef<Path>, limit: u64) -> Result<Self, Error> {
        let (path, member) = split_member(path.as_ref());
        let input = Input::open(path)?;
        let is_gzipped = input.is_gzipped;
        let content = input.into_bytes(limit).map_err(|cause| Error::read(path, cause))?;
        Ok(Self {
            path: path.into(),
            member: member.map(Into::into),
            content: content.into(),
            is_gzipped,
        })
    }

    /// The table. `aliases` are the usual names of its array or sheet.
    ///
    /// # Errors
    /// As [`read_table`](crate::read_table).
    pub fn table(&self, aliases: &[&str]) -> Result<Table, Error> {
        let member = Member { named: self.member.as_deref(), aliases };
        open_input(&self.path, self.input(), member)?.into_table()
    }

    /// Whether `path` is this very file, under any name.
    pub fn is_at(&self, path: &Path) -> bool {
        same_file::is_same_file(&self.path, path).unwrap_or(false)
    }

    /// Checks, before any work, that [`write`](Self::write) can write to `destination`.
    ///
    /// # Errors
    /// If that would be a workbook or an archive, whose other parts could not be kept.
    pub fn check_destination(&self, destination: &Path) -> Result<(), Error> {
        let is_container = matches!(self.format(), Format::Zip | Format::Safetensors);
        let is_named_so = matches!(extension(destination).as_str(), "xlsx" | "npz" | "safetensors");
        if is_named_so || is_container && self.is_at(destination) {
            let message = "a workbook or an archive cannot be written; name a .csv file instead";
            return Err(Place::file(destination).invalid(message));
        }
        Ok(())
    }

    /// Writes the file to `destination`, whole or not at all, with new text in some rows of one
    /// column. `table` is what was read from it, with at least that column.
    ///
    /// # Errors
    /// As [`check_destination`](Self::check_destination), or if the file cannot be written.
    pub fn write(
        &self,
        destination: &Path,
        table: &Table,
        column: usize,
        changes: &[(usize, String)],
    ) -> Result<(), Error> {
        self.check_destination(destination)?;
        if !self.keeps_format_at(destination) {
            return self.convert(destination, table, column, changes);
        }
        let content = match self.format() {
            Format::Text => self.edited_text(table, column, changes)?,
            Format::Npy => self
                .edited_array(table, column, changes)
                .map_err(|cause| Error::write(destination, cause))?,
            #[cfg(feature = "parquet")]
            Format::Parquet | Format::Arrow => self
                .edited_columns(table, column, changes)
                .map_err(|cause| Error::write(destination, cause))?,
            _ => return self.convert(destination, table, column, changes),
        };
        let ends_in_gz = destination.extension().is_some_and(|end| end.eq_ignore_ascii_case("gz"));
        let is_gzipped = if self.is_at(destination) { self.is_gzipped } else { ends_in_gz };
        write_whole(destination, |out| {
            if is_gzipped { gzip(&content, out) } else { out.write_all(&content) }
        })
    }

    /// Whether `destination` is this file, or is named for a file of its format.
    fn keeps_format_at(&self, destination: &Path) -> bool {
        const NOT_CSV: [&str; 6] = ["json", "jsonl", "ndjson", "parquet", "pq", "npy"];
        if self.is_at(destination) {
            return true;
        }
        let wanted = extension(destination);
        match self.format() {
            Format::Text if !self.text().is_ok_and(|text| is_json(text.as_bytes())) => {
                !NOT_CSV.contains(&wanted.as_str())
            }
            Format::Npy => wanted == "npy",
            _ => wanted == extension(&self.path),
        }
    }

    fn text(&self) -> Result<String, Error> {
        whole_text(&self.path, self.input().into_text(&self.path, MAX_HELD)?)
    }

    fn edited_text(
        &self,
        table: &Table,
        column: usize,
        changes: &[(usize, String)],
    ) -> Result<Vec<u8>, Error> {
        let text = self.text()?;
        if is_json(text.as_bytes()) {
            let edits = json::edit(&self.path, &text, table.at(column).name(), changes)?;
            return Ok(self.encoded(&spliced(&text, edits)));
        }
        let edited = spliced(&text, csv::edit(&self.path, &text, table, column, changes)?);
        csv::check_same_layout(&self.path, &text, &edited)?;
        let content = self.encoded(&edited);
        // What cannot be opened again must not take the original's place.
        let member = Member { named: None, aliases: &[] };
        open_input(&self.path, Input::of_bytes(content.clone()), member)?;
        Ok(content)
    }

    fn edited_array(
        &self,
        table: &Table,
        column: usize,
        changes: &[(usize, String)],
    ) -> io::Result<Vec<u8>> {
        if let Some(content) = array::column::patched(&self.content, changes) {
            return Ok(content);
        }
        let mut content = Vec::new();
        array::column::write(&mut content, &changed(table, column, changes))?;
        Ok(content)
    }

    #[cfg(feature = "parquet")]
    fn edited_columns(
        &self,
        table: &Table,
        column: usize,
        changes: &[(usize, String)],
    ) -> io::Result<Vec<u8>> {
        use crate::columnar::{read_whole, write_arrow, write_parquet};
        let batch = read_whole(&self.path, self.input(), self.format())?
            .edited(table.at(column), changes)?;
        let mut content = Vec::new();
        match self.format() {
            Format::Parquet => write_parquet(&batch, &mut content)?,
            _ => write_arrow(&batch, self.content.starts_with(b"ARROW1"), &mut content)?,
        }
        Ok(content)
    }

    fn input(&self) -> Input {
        Input::of_bytes(self.content.clone())
    }

    fn format(&self) -> Format {
        Format::of(&self.content)
    }

    /// `text` in the encoding that the file's byte-order mark names.
    fn encoded(&self, text: &str) -> Vec<u8> {
        let units = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
        match *self.content {
            [0xff, 0xfe, ..] => units().flat_map(u16::to_le_bytes).collect(),
            [0xfe, 0xff, ..] => units().flat_map(u16::to_be_bytes).collect(),
            [0xef, 0xbb, 0xbf, ..] => format!("\u{feff}{text}").into_bytes(),
            _ => text.into(),
        }
    }

    /// Writes every column but lists of numbers in the destination's format.
    fn convert(
        &self,
        destination: &Path,
        read: &Table,
        column: usize,
        changes: &[(usize, String)],
    ) -> Result<(), Error> {
        if extension(destination) == "npy" {
            return write_array(destination, read, column, changes);
        }
        // An array or a sheet has been read whole, and could only be found again by its name.
        let is_whole = matches!(self.format(), Format::Zip | Format::Safetensors)
            && read.every_column().len() == 1;
        let table = if is_whole {
            read.clone()
        } else {
            self.table(&[faultrank_tables::names::LABEL[0], "labels"])?
        };
        // A doubtful first row is data here, but may have been settled as the header of `read`.
        let skipped = table.rows().saturating_sub(read.rows());
        let head = table.first_rows(faultrank_tables::HEAD_ROWS);
        let kept: Vec<usize> =
            (0..head.every_column().len()).filter(|&at| head.at(at).kind() != Kind::List).collect();
        let name = |&position: &usize| match table.header() {
            Header::Present => table.at(position).name(),
            _ if position == column => "label",
            _ => "id",
        };
        let mut records = Records::new(kept.iter().map(name));
        let labels = changed(read, column, changes);
        for (row, &label) in labels.iter().enumerate() {
            let text =
                |&at: &usize| if at == column { label } else { table.at(at).text(row + skipped) };
            records.push(kept.iter().map(text).map(typed));
        }
        save::save(destination, &records)
    }
}

/// The cells of a column, after the `changes`.
fn changed<'a>(table: &'a Table, column: usize, changes: &'a [(usize, String)]) -> Vec<&'a str> {
    let mut texts: Vec<&str> = table.at(column).texts().collect();
    changes.iter().for_each(|(row, value)| texts[*row] = value);
    texts
}

fn write_array(
    destination: &Path,
    table: &Table,
    column: usize,
    changes: &[(usize, String)],
) -> Result<(), Error> {
    if table.every_column().len() > 1 {
        let message = "an array would lose the table's other columns; name a .csv file instead";
        return Err(Place::file(destination).invalid(message));
    }
    write_whole(destination, |out| array::column::write(out, &changed(table, column, changes)))
}

/// A cell as a number if that loses nothing of it.
fn typed(text: &str) -> Value<'_> {
    match (text.parse::<i64>(), text.parse::<f64>()) {
        _ if text.is_empty() => Value::Missing,
        (Ok(integer), _) if integer.to_string() == text => integer.into(),
        (_, Ok(number))
            if text.contains('.')
                && [format!("{number}"), format!("{number:?}")].contains(&text.into()) =>
        {
            number.into()
        }
        _ => text.into(),
    }
}

/// `text` with each span of the `edits` replaced.
fn spliced(text: &str, mut edits: Vec<(Range<usize>, String)>) -> String {
    edits.sort_by_key(|(span, _)| span.start);
    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    for (span, replacement) in edits {
        result.extend([&text[copied..span.start], &replacement]);
        copied = span.end;
    }
    result + &text[copied..]
}

fn gzip(content: &[u8], out: &mut dyn Write) -> io::Result<()> {
    let mut encoder = GzEncoder::new(out, flate2::Compression::default());
    encoder.write_all(content)?;
    encoder.finish().map(drop)
}
