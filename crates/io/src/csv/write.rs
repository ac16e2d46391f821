//! Writes CSV.

use std::io::{self, Write};

use faultrank_tables::Value;

use super::formula;

/// Every separator is among these, since a reader may be set to split on any of them.
pub(super) const NEEDS_QUOTES: [char; 7] = [',', ';', '\t', '|', '"', '\n', '\r'];

/// Writes CSV a row at a time. Give it a buffered writer.
///
/// Text that a spreadsheet would run as a formula gets an apostrophe before it, which
/// [`read_table`](crate::read_table) takes away again. Text that is just a number, such as `-7`, does not.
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
                Value::Bool(truth) => write!(self.0, "{truth}")?,
                Value::Missing => {}
            }
        }
        self.0.write_all(b"\n")
    }

    fn text(&mut self, text: &str) -> io::Result<()> {
        if text.contains(NEEDS_QUOTES) {
            let guard = if formula::needs_guard(text) { "'" } else { "" };
            write!(self.0, "\"{guard}{}\"", text.replace('"', "\"\""))
        } else if formula::needs_guard(text) {
            write!(self.0, "'{text}")
        } else {
            self.0.write_all(text.as_bytes())
        }
    }
}
