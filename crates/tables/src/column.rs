//! One column of a table, read as text or as numbers whatever it is stored as.

use std::collections::HashSet;
use std::sync::Arc;

use faultrank_core::pages;
use rayon::prelude::*;

use crate::arrow::typed::Typed;
use crate::arrow::values;
use crate::error::{Error, Place, listed};
use crate::grid::Grid;
use crate::number::{self, Mark};
use crate::origin::Origin;

/// A column's name and cells. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Field {
    pub(crate) name: String,
    pub(crate) cells: Cells,
}

#[derive(Clone, Debug)]
pub(crate) enum Cells {
    /// Row r is the cell `first + r * step` of the grid.
    Text { grid: Arc<Grid>, first: usize, step: usize, mark: Mark },
    /// Arrow arrays.
    Typed(Arc<Typed>),
    /// Passed over by the reader.
    Unread,
}

impl Field {
    /// The `column` of a grid that is `width` cells wide. `mark` settles what `1,234` means.
    pub fn text(name: &str, grid: &Arc<Grid>, column: usize, width: usize, mark: Mark) -> Self {
        let cells = Cells::Text { grid: grid.clone(), first: column, step: width, mark };
        Self { name: name.into(), cells }
    }

    /// A column that nobody asked for. It keeps its place, and every cell is empty.
    pub fn unread(name: &str) -> Self {
        Self { name: name.into(), cells: Cells::Unread }
    }
}

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// Nothing but missing values.
    Empty,
    /// Whole numbers, or booleans.
    Whole,
    /// Numbers, of which some have a fraction.
    Fractional,
    /// Mostly text. A few bad cells among numbers leave those numbers, and are errors.
    Text,
    /// A list of numbers in each cell, which together are a matrix.
    List,
}

/// One column of a [`Table`](crate::Table). Rows count from 0, and a method panics if given a row
/// past the last.
#[derive(Clone, Copy, Debug)]
pub struct Column<'a> {
    pub(crate) field: &'a Field,
    pub(crate) origin: &'a Origin,
    pub(crate) position: usize,
    pub(crate) rows: usize,
}

impl PartialEq for Column<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.field, other.field)
    }
}

impl<'a> Column<'a> {
    /// The name, as the header spells it. It is empty if there is none.
    pub fn name(self) -> &'a str {
        &self.field.name
    }

    /// How many columns are to the left of this one.
    pub fn position(self) -> usize {
        self.position
    }

    /// The number of cells.
    pub fn rows(self) -> usize {
        self.rows
    }

    /// A cell's text, which may be empty. A typed value reads as it would in a CSV file.
    #[inline]
    pub fn text(self, row: usize) -> &'a str {
        match &self.field.cells {
            Cells::Text { grid, first, step, .. } => grid.get(first + row * step),
            Cells::Typed(typed) => typed.text(row),
            Cells::Unread => "",
        }
    }

    /// Every cell's text.
    pub fn texts(self) -> impl ExactSizeIterator<Item = &'a str> + Clone {
        (0..self.rows).map(move |row| self.text(row))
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
        match self.any_number(row)? {
            value if value.is_infinite() => Err(self.unexpected(row, "a finite number")),
            value => Ok((!value.is_nan()).then_some(value)),
        }
    }

    /// A cell's number, which may be infinite, or NaN if it is missing.
    #[inline]
    pub(crate) fn any_number(self, row: usize) -> Result<f64, Error> {
        let plain = match &self.field.cells {
            Cells::Text { grid, first, step, mark } if mark.allows_plain_reading() => {
                grid.plain_number(first + row * step)
            }
            Cells::Typed(typed) => typed.numbers().map(|numbers| numbers[row]),
            _ => None,
        };
        plain.map_or_else(|| self.parse(row), Ok)
    }

    fn parse(self, row: usize) -> Result<f64, Error> {
        number::number(self.text(row), self.mark()).map_err(|wanted| self.unexpected(row, wanted))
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
        let mut numbers = pages::zeroed(0.0, self.rows);
        let fill = |(chunk, numbers): (usize, &mut [f64])| {
            for (number, row) in numbers.iter_mut().zip(chunk * CHUNK..) {
                *number = self.optional_number(row)?.unwrap_or(f64::NAN);
            }
            Ok(())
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
            self.unexpected(row, format!("one of {}", listed(&words)))
        })
    }

    /// What the column holds. It looks at every cell, so ask it of a table's first rows.
    pub fn kind(self) -> Kind {
        let Some(typed) = self.typed() else { return self.kind_of_text() };
        match (typed.numbers(), values::item_type(&typed.kind)) {
            (Some(numbers), _) => kind_of_numbers(numbers.iter().copied()),
            (None, Some(item)) if values::is_numeric(item) => Kind::List,
            (None, _) => Kind::Text,
        }
    }

    fn kind_of_text(self) -> Kind {
        let filled = || self.texts().filter(|cell| !number::is_missing(cell));
        if filled().next().is_some_and(starts_as_list) && filled().all(starts_as_list) {
            return Kind::List;
        }
        let words = filled().filter(|cell| is_word(cell)).count();
        if 2 * words > filled().count() {
            return Kind::Text;
        }
        // A faulty number counts as a fraction, so that its column is never taken for ids.
        const ANY_FRACTION: f64 = 0.5;
        kind_of_numbers(
            filled().map(|cell| number::number(cell, self.mark()).unwrap_or(ANY_FRACTION)),
        )
    }

    /// Whether every cell is filled, and differs from the others.
    pub(crate) fn is_distinct(self) -> bool {
        let mut seen = HashSet::with_capacity(self.rows);
        self.texts().all(|text| !text.is_empty() && seen.insert(text))
    }

    /// Every value, if the column is stored as numbers. A missing one is NaN.
    pub(crate) fn stored_numbers(self) -> Option<&'a [f64]> {
        self.typed()?.numbers()
    }

    /// What the numbers 0, 1, 2, … stand for, as Hugging Face's `ClassLabel` records it.
    pub(crate) fn value_names(self) -> Option<&'a [String]> {
        self.typed()?.value_names.as_deref()
    }

    pub(crate) fn typed(self) -> Option<&'a Typed> {
        match &self.field.cells {
            Cells::Typed(typed) => Some(typed),
            _ => None,
        }
    }

    pub(crate) fn mark(self) -> Mark {
        match self.field.cells {
            Cells::Text { mark, .. } => mark,
            _ => Mark::Point,
        }
    }

    /// The file, row and column of a cell.
    pub fn place(self, row: usize) -> Place {
        let place = self.origin.place(row);
        match self.name() {
            "" if place.line.is_none() => place,
            "" => place.column((self.position + 1).to_string()),
            name => place.column(name),
        }
    }

    /// An error that gives a cell's place and text, and says what was `expected` there.
    pub fn unexpected(self, row: usize, expected: impl Into<String>) -> Error {
        self.place(row).unexpected(self.text(row), expected)
    }
}

fn kind_of_numbers(numbers: impl Iterator<Item = f64>) -> Kind {
    let mut known = numbers.filter(|number| !number.is_nan()).peekable();
    if known.peek().is_none() {
        return Kind::Empty;
    }
    if known.all(|number| number.fract() == 0.0) { Kind::Whole } else { Kind::Fractional }
}

fn starts_as_list(cell: &str) -> bool {
    number::list(cell).and_then(|mut items| items.next()).is_some_and(|first| first.is_some())
}

/// Whether a cell is text. Amounts such as `12 ms` and `$5` are not: they are faulty numbers.
fn is_word(cell: &str) -> bool {
    let bare = cell.trim_matches(['$', '€', '£', '%', ' ']);
    let amount = match bare.split_once(' ') {
        Some((amount, unit)) if unit.len() <= 3 => amount,
        _ => bare,
    };
    number::number(cell, Mark::Point).is_err() && !number::is_number(amount)
}
