//! The text of many cells, packed into one string.

use std::collections::TryReserveError;
use std::ops::Range;

use faultrank_core::pages;

use crate::number::leading_number;

/// Cells of text, row after row. A text file is nearly in this form already, so reading it is
/// little more than finding where its cells end.
#[derive(Debug, Default)]
pub struct Grid {
    /// Every cell, each followed by one byte that is no part of it.
    text: String,
    /// Where that byte is for each cell.
    ends: Vec<u32>,
}

impl Grid {
    /// The most text that a grid holds, so that every offset fits in 32 bits.
    pub const MAX_BYTES: u64 = 4000 << 20;

    /// Cells that are already in one text. Each of `ends` is the offset of the one byte, such as a
    /// separator, that follows a cell.
    pub fn packed(text: String, ends: Vec<u32>) -> Self {
        Self { text, ends }
    }

    /// Adds a cell.
    pub fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len() as u32);
        self.text.push('\n');
    }

    /// Adds the cells of another grid.
    ///
    /// # Errors
    /// If there is no memory for them.
    pub fn append(&mut self, other: &Self) -> Result<(), TryReserveError> {
        let offset = self.text.len() as u32;
        self.text.try_reserve(other.text.len())?;
        self.ends.try_reserve(other.ends.len())?;
        pages::prefer_huge(self.text.as_ptr(), self.text.capacity());
        pages::prefer_huge(self.ends.as_ptr(), self.ends.capacity());
        self.text.push_str(&other.text);
        self.ends.extend(other.ends.iter().map(|end| end.wrapping_add(offset)));
        Ok(())
    }

    /// The number of cells.
    pub fn cells(&self) -> usize {
        self.ends.len()
    }

    /// The size of the text, to hold against [`MAX_BYTES`](Self::MAX_BYTES).
    pub fn bytes(&self) -> u64 {
        self.text.len() as u64
    }

    /// A cell by its number, counting along each row in turn.
    ///
    /// # Panics
    /// If there is no such cell.
    #[inline]
    pub fn get(&self, cell: usize) -> &str {
        &self.text[self.span(cell)]
    }

    /// A cell's value, if the whole of it is a finite number as a program writes one.
    #[inline]
    pub(crate) fn plain_number(&self, cell: usize) -> Option<f64> {
        let span = self.span(cell);
        let (value, length) = leading_number(&self.text.as_bytes()[span.start..])?;
        (length == span.len() && value.is_finite()).then_some(value)
    }

    #[inline]
    fn span(&self, cell: usize) -> Range<usize> {
        let start = cell.checked_sub(1).map_or(0, |before| self.ends[before] + 1);
        start as usize..self.ends[cell] as usize
    }
}
