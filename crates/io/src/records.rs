//! Results as rows of typed values, written as CSV or JSON.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;

use crate::{Error, formula, write_whole};

/// One cell of a result. Make it with `into()`; `None` and NaN become [`Missing`](Self::Missing).
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Value<'a> {
    /// Text, which a spreadsheet will never run.
    Text(Cow<'a, str>),
    /// An exact whole number.
    Integer(i64),
    /// A number, written with the fewest digits that read back as the same `f64`.
    Number(f64),
    /// An empty cell, or `null`.
    Missing,
}

macro_rules! value_from {
    ($($source:ty => |$value:ident| $conversion:expr;)+) => {$(
        impl<'a> From<$source> for Value<'a> {
            fn from($value: $source) -> Self {
                $conversion
            }
        }
    )+};
}

value_from! {
    &'a str => |text| Self::Text(text.into());
    &'a String => |text| Self::Text(text.into());
    String => |text| Self::Text(text.into());
    Cow<'a, str> => |text| Self::Text(text);
    i64 => |integer| Self::Integer(integer);
    i32 => |integer| Self::Integer(integer.into());
    u32 => |integer| Self::Integer(integer.into());
    u64 => |count| count.try_into().map_or(Self::Number(count as f64), Self::Integer);
    usize => |count| (count as u64).into();
    f64 => |number| if number.is_nan() { Self::Missing } else { Self::Number(number) };
}

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Missing, Into::into)
    }
}

/// Writes CSV a row at a time. Give it a buffered writer.
///
/// Text that a spreadsheet would run as a formula gets an apostrophe before it, which
/// [`Table`](crate::Table) takes away again. Text that is just a number, such as `-7`, does not.
#[derive(Debug)]
pub struct CsvWriter<W>(W);

impl<W: Write> CsvWriter<W> {
    /// Writes the header.
    ///
    /// # Errors
    /// If writing fails.
    pub fn new(out: W, header: impl IntoIterator<Item = impl AsRef<str>>) -> io::Result<Self> {
        let mut writer = Self(out);
        writer.row(header.into_iter().map(|name| name.as_ref().to_owned().into()))?;
        Ok(writer)
    }

    /// Writes a row.
    ///
    /// # Errors
    /// If writing fails.
    pub fn row<'a>(&mut self, values: impl IntoIterator<Item = Value<'a>>) -> io::Result<()> {
        for (column, value) in values.into_iter().enumerate() {
            if column > 0 {
                self.0.write_all(b",")?;
            }
            match value {
                Value::Text(text) => self.text(&text)?,
                Value::Integer(integer) => write!(self.0, "{integer}")?,
                Value::Number(x) => self.0.write_all(zmij::Buffer::new().format(x).as_bytes())?,
                Value::Missing => {}
            }
        }
        self.0.write_all(b"\n")
    }

    fn text(&mut self, text: &str) -> io::Result<()> {
        if text.contains([',', ';', '\t', '|', '"', '\n', '\r']) {
            // Other separators are quoted too, since a spreadsheet may be set to split on them.
            let guard = if formula::needs_guard(text) { "'" } else { "" };
            write!(self.0, "\"{guard}{}\"", text.replace('"', "\"\""))
        } else if formula::needs_guard(text) {
            write!(self.0, "'{text}")
        } else {
            self.0.write_all(text.as_bytes())
        }
    }
}

/// A table of results, held in memory until it is written.
#[derive(Clone, Debug, PartialEq)]
pub struct Records<'a> {
    header: Vec<String>,
    values: Vec<Value<'a>>,
}

impl<'a> Records<'a> {
    /// A table with these columns and no rows.
    pub fn new(header: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { header: header.into_iter().map(Into::into).collect(), values: Vec::new() }
    }

    /// Adds a row.
    ///
    /// # Panics
    /// If there is not one value for each column.
    pub fn push(&mut self, row: impl IntoIterator<Item = Value<'a>>) {
        let before = self.values.len();
        self.values.extend(row);
        assert_eq!(self.values.len() - before, self.header.len(), "one value for each column");
    }

    /// The columns' names.
    pub fn header(&self) -> &[String] {
        &self.header
    }

    /// The rows.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[Value<'a>]> + Clone {
        self.values.chunks(self.header.len().max(1))
    }

    /// Writes CSV, as [`CsvWriter`] does.
    ///
    /// # Errors
    /// If writing fails.
    pub fn write_csv(&self, out: impl Write) -> io::Result<()> {
        let mut writer = CsvWriter::new(out, &self.header)?;
        self.rows().try_for_each(|row| writer.row(row.iter().cloned()))
    }

    /// Writes a JSON array with an object for each row, one to a line.
    ///
    /// # Errors
    /// If writing fails.
    pub fn write_json(&self, mut out: impl Write) -> io::Result<()> {
        use serde::Serializer as _;
        out.write_all(b"[")?;
        for (number, row) in self.rows().enumerate() {
            out.write_all(if number == 0 { b"\n" } else { b",\n" })?;
            serde_json::Serializer::new(&mut out).collect_map(self.header.iter().zip(row))?;
        }
        out.write_all(b"\n]\n")
    }

    /// Writes a file whole or not at all: JSON if its name ends in `.json`, and otherwise CSV.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let is_json = path.as_ref().extension().is_some_and(|end| end.eq_ignore_ascii_case("json"));
        write_whole(path, |out| if is_json { self.write_json(out) } else { self.write_csv(out) })
    }
}
