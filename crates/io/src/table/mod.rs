//! The one table reader.

mod blocks;
mod cells;
mod layout;
pub mod number;
pub(crate) mod numeric;
mod roles;

use std::path::Path;

use faultrank_core::pages;
use rayon::prelude::*;

use self::cells::Cells;
use self::layout::Layout;
use crate::source::Source;
use crate::{Error, Place};

/// So that every offset fits in 32 bits.
const MAX_BYTES: u64 = 4000 << 20;

/// A table of text, read as people save it.
///
/// Commas, semicolons, tabs or bars may separate cells. The file may be gzipped, in UTF-16, have
/// any line ends, blank rows, and a title above the header. Cells lose the spaces around them.
/// For a big table of numbers, [`Sheet`](crate::Sheet) is faster and needs less memory.
#[derive(Debug)]
pub struct Table {
    layout: Layout,
    cells: Cells,
}

impl Table {
    /// Reads a table of up to 4,000 MiB.
    ///
    /// # Errors
    /// If the file cannot be read, is empty or not UTF-8 or UTF-16 text, a quote is never closed, or
    /// a row has too few or too many cells.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::from_source(path.as_ref(), Source::open(path.as_ref())?)
    }

    pub(crate) fn from_source(path: &Path, source: Source) -> Result<Self, Error> {
        let (layout, blocks) = Layout::open(path, source, MAX_BYTES)?;
        let mut cells = Cells::default();
        blocks.parse_all(
            layout.syntax,
            |block| Cells::parse(&layout, block),
            |part| cells.append(part),
        )?;
        Ok(Self { layout, cells })
    }

    /// The file that it came from.
    pub fn path(&self) -> &Path {
        &self.layout.path
    }

    /// The number of rows of data.
    pub fn rows(&self) -> usize {
        self.cells.rows()
    }

    /// Whether the first row held names. If it held numbers it is data, and every name is empty.
    pub fn has_header(&self) -> bool {
        self.layout.has_header
    }

    /// The columns from left to right, but for those that the header leaves without a name.
    pub fn columns(&self) -> impl Iterator<Item = Column<'_>> {
        self.every_column().filter(|column| !self.layout.is_nameless(column.position))
    }

    pub(crate) fn every_column(&self) -> impl Iterator<Item = Column<'_>> {
        (0..self.layout.names.len()).map(|position| Column { table: self, position })
    }

    /// The unnamed first column that pandas and R write, if there is one.
    pub fn index(&self) -> Option<Column<'_>> {
        let is_index = self.layout.is_nameless(0) && self.layout.sample(0).next().is_some();
        is_index.then_some(Column { table: self, position: 0 })
    }

    /// The column with this name. Case, spaces, hyphens and underscores count only if they must.
    ///
    /// # Errors
    /// If there is no such column, or there are two.
    pub fn column(&self, name: &str) -> Result<Column<'_>, Error> {
        self.find(&[name])?.ok_or_else(|| self.layout.missing(name))
    }

    /// The column with the first of these names that the table has, matched as by
    /// [`column`](Self::column).
    ///
    /// # Errors
    /// If two columns have that name.
    pub fn find(&self, names: &[&str]) -> Result<Option<Column<'_>>, Error> {
        let found = names.iter().find_map(|name| self.layout.find(name).transpose()).transpose()?;
        Ok(found.map(|position| Column { table: self, position }))
    }

    /// The file and line of a row, to make an error about it.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn place(&self, row: usize) -> Place {
        Place::file(self.path()).line(self.line(row))
    }

    pub(crate) fn line(&self, row: usize) -> usize {
        self.cells.line(row)
    }
}

/// One column of a [`Table`]. Rows count from 0, and a method panics if given a row past the last.
#[derive(Clone, Copy, Debug)]
pub struct Column<'a> {
    table: &'a Table,
    position: usize,
}

impl PartialEq for Column<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.table, other.table) && self.position == other.position
    }
}

impl<'a> Column<'a> {
    /// The name, as the header spells it.
    pub fn name(self) -> &'a str {
        &self.table.layout.names[self.position]
    }

    /// A cell's text, which may be empty.
    #[inline]
    pub fn text(self, row: usize) -> &'a str {
        self.table.cells.get(self.cell(row))
    }

    #[inline]
    fn cell(self, row: usize) -> usize {
        row * self.table.layout.names.len() + self.position
    }

    /// Every cell's text.
    pub fn texts(self) -> impl ExactSizeIterator<Item = &'a str> + Clone {
        (0..self.table.rows()).map(move |row| self.text(row))
    }

    /// Whether a cell is empty or says `NA`, `N/A`, `#N/A`, `<NA>`, `NaN`, `null` or `None`.
    pub fn is_missing(self, row: usize) -> bool {
        number::is_missing(self.text(row))
    }

    /// A cell's number, or `None` if it [is missing](Self::is_missing).
    ///
    /// It may have a decimal comma and separators between thousands; the file's other numbers
    /// settle what `1,234` means. `true` and `false` are 1 and 0.
    ///
    /// # Errors
    /// If it is something else, infinite, or ambiguous.
    #[inline]
    pub fn optional_number(self, row: usize) -> Result<Option<f64>, Error> {
        let plain = self.table.cells.plain_number(self.cell(row));
        plain
            .filter(|_| self.mark().allows_plain_reading())
            .map_or_else(|| self.any_number(row), |value| Ok(Some(value)))
    }

    fn any_number(self, row: usize) -> Result<Option<f64>, Error> {
        match number::number(self.text(row), self.mark()) {
            Ok(value) if value.is_infinite() => Err(self.unexpected(row, "a finite number")),
            Ok(value) => Ok(Some(value).filter(|value| !value.is_nan())),
            Err(expected) => Err(self.unexpected(row, expected)),
        }
    }

    /// A cell's number.
    ///
    /// # Errors
    /// As [`optional_number`](Self::optional_number), or if it is missing.
    pub fn number(self, row: usize) -> Result<f64, Error> {
        self.optional_number(row)?.ok_or_else(|| self.unexpected(row, "a number"))
    }

    /// Every cell's number, with NaN for those that are missing.
    ///
    /// # Errors
    /// As [`optional_number`](Self::optional_number).
    pub fn numbers(self) -> Result<Vec<f64>, Error> {
        const CHUNK: usize = 1 << 14;
        let mut numbers = pages::zeroed(0.0, self.table.rows());
        let fill = |(chunk, numbers): (usize, &mut [f64])| {
            numbers.iter_mut().zip(chunk * CHUNK..).try_for_each(|(number, row)| {
                self.optional_number(row).map(|found| *number = found.unwrap_or(f64::NAN))
            })
        };
        let first_error =
            numbers.par_chunks_mut(CHUNK).enumerate().map(fill).find_map_first(Result::err);
        first_error.map_or(Ok(numbers), Err)
    }

    /// A cell's whole number, exactly. It may be written as `12.0` or `1.2e1`.
    ///
    /// # Errors
    /// If it is missing, has a fraction, or does not fit.
    pub fn integer(self, row: usize) -> Result<i64, Error> {
        number::integer(self.text(row), self.mark())
            .map_err(|expected| self.unexpected(row, expected))
    }

    /// The meaning of the word in a cell, whatever its case.
    ///
    /// # Errors
    /// If it is none of `words`.
    pub fn word<T: Copy>(self, row: usize, words: &[(&str, T)]) -> Result<T, Error> {
        let text = self.text(row);
        let found = words.iter().find(|(word, _)| word.eq_ignore_ascii_case(text));
        found.map(|&(_, meaning)| meaning).ok_or_else(|| {
            let words: Vec<_> = words.iter().map(|&(word, _)| word).collect();
            self.unexpected(row, format!("one of {}", crate::error::listed(&words)))
        })
    }

    pub(crate) fn mark(self) -> number::Mark {
        self.table.layout.marks[self.position]
    }

    /// The file, line and column of a cell.
    pub fn place(self, row: usize) -> Place {
        self.table.layout.place(self.table.line(row), self.position)
    }

    /// An error that gives a cell's place and text, and says what was `expected` there.
    pub fn unexpected(self, row: usize, expected: impl Into<String>) -> Error {
        self.place(row).unexpected(self.text(row), expected)
    }
}

/// Whether two names differ only in case, spaces, hyphens and underscores.
pub fn are_alike(a: &str, b: &str) -> bool {
    fn folded(name: &str) -> impl Iterator<Item = char> {
        name.chars().filter(|c| !" _-".contains(*c)).flat_map(char::to_lowercase)
    }
    folded(a).eq(folded(b))
}

/// Whether a last row with this `name` is a spreadsheet's totals. The name is not enough, since a
/// real row may have it: the row must also sum one of the `columns`, in which NaN is no number.
pub fn are_totals(name: &str, mut columns: impl Iterator<Item = Vec<f64>>) -> bool {
    let is_summed = |column: Vec<f64>| {
        let [above @ .., total] = &column[..] else { return false };
        let sum: f64 = above.iter().filter(|value| !value.is_nan()).sum();
        above.len() > 1 && (sum - total).abs() < 1e-3 * total.abs()
    };
    ["total", "totals", "sum", "grand total"].iter().any(|word| are_alike(word, name))
        && columns.any(is_summed)
}

#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
