//! Writes a result in the format that its file's name asks for.

use std::io::{self, Write};
use std::path::Path;

use faultrank_tables::{Error, Records};

use crate::csv::CsvWriter;
use crate::format::extension;
use crate::write::write_whole;

/// A form to write [`Records`] in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OutputFormat {
    /// As [`CsvWriter`] writes it.
    Csv,
    /// An array with an object for each row, one to a line.
    Json,
    /// An object for each row, one to a line.
    JsonLines,
    /// Typed columns. It needs the feature `parquet`.
    Parquet,
}

impl OutputFormat {
    /// The format of a file that ends in `.json`, `.jsonl` or `.parquet`, and otherwise CSV.
    pub fn of(path: impl AsRef<Path>) -> Self {
        match extension(path.as_ref()).as_str() {
            "json" => Self::Json,
            "jsonl" | "ndjson" => Self::JsonLines,
            "parquet" | "pq" => Self::Parquet,
            _ => Self::Csv,
        }
    }

    /// Writes the records. Give it a buffered writer.
    ///
    /// # Errors
    /// If writing fails.
    pub fn write(self, records: &Records<'_>, out: &mut dyn Write) -> io::Result<()> {
        match self {
            Self::Csv => {
                let mut writer = CsvWriter::new(out, records.header())?;
                records.rows().try_for_each(|row| writer.row(row.iter().cloned()))
            }
            Self::Json => {
                out.write_all(b"[")?;
                for (row, object) in records.objects().enumerate() {
                    out.write_all(if row == 0 { b"\n" } else { b",\n" })?;
                    serde_json::to_writer(&mut *out, &object)?;
                }
                out.write_all(b"\n]\n")
            }
            Self::JsonLines => records.objects().try_for_each(|object| {
                serde_json::to_writer(&mut *out, &object)?;
                out.write_all(b"\n")
            }),
            #[cfg(feature = "parquet")]
            Self::Parquet => crate::columnar::write_parquet(&records.to_batch(), out),
            #[cfg(not(feature = "parquet"))]
            Self::Parquet => Err(io::Error::other("Parquet needs faultrank's feature `parquet`")),
        }
    }
}

/// Writes a result whole or not at all, in the format that [`OutputFormat::of`] its name.
///
/// # Errors
/// If the file cannot be written.
pub fn save(path: impl AsRef<Path>, records: &Records<'_>) -> Result<(), Error> {
    write_whole(&path, |out| OutputFormat::of(&path).write(records, out))
}
