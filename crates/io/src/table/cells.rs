//! The text of a table's cells, packed into one string.

use std::collections::TryReserveError;
use std::ops::Range;

use faultrank_core::pages;
use fearless_simd::{Level, dispatch, prelude::*, u8x64};

use super::blocks::{Block, append, clean, is_bare};
use super::layout::Layout;
use super::number::leading_number;
use crate::Error;

#[derive(Debug, Default)]
pub(super) struct Cells {
    /// Every cell, row after row, each followed by one byte that is no part of it.
    text: String,
    /// Where that byte is for each cell.
    ends: Vec<u32>,
    lines: Vec<u32>,
}

impl Cells {
    pub(super) fn parse(layout: &Layout, block: &Block) -> Result<Self, Error> {
        Self::parse_plain(layout, block).map_or_else(|| Self::parse_any(layout, block), Ok)
    }

    fn parse_any(layout: &Layout, block: &Block) -> Result<Self, Error> {
        let mut part = Self { text: String::with_capacity(block.bytes.len()), ..Self::default() };
        layout.rows(block, |line, cells| {
            for cell in cells.iter().take(layout.names.len()) {
                part.text.push_str(cell);
                part.ends.push(part.text.len() as u32);
                part.text.push('\n');
            }
            part.lines.push(line as u32);
            Ok(())
        })?;
        Ok(part)
    }

    /// For a block that is already in the packed form, as most programs write it. `None` otherwise.
    fn parse_plain(layout: &Layout, block: &Block) -> Option<Self> {
        let (bytes, width, separator) = (&block.bytes, layout.names.len(), layout.syntax.separator);
        if !bytes.ends_with(b"\n") || memchr::memchr2(b'"', b'\r', bytes).is_some() {
            return None;
        }
        let text = str::from_utf8(bytes).ok()?;
        let (ends, rows) = (cell_ends(bytes, separator), layout.syntax.count_lines(bytes));
        if ends.len() != rows * width {
            return None;
        }
        let may_need_cleaning = has_odd_edge(bytes, separator);
        let mut start = 0;
        for row in ends.chunks_exact(width) {
            let last = row[width - 1] as usize;
            if bytes[last] != b'\n' || last - start < width {
                return None;
            }
            let mut cells = text[start..last].split(char::from(separator));
            if may_need_cleaning && cells.any(|cell| clean(cell) != cell) {
                return None;
            }
            start = last + 1;
        }
        let lines = (block.first_line as u32..).take(rows).collect();
        Some(Self { text: text.to_owned(), ends, lines })
    }

    pub(super) fn append(&mut self, part: Self) -> Result<(), TryReserveError> {
        let offset = self.text.len() as u32;
        self.text.try_reserve(part.text.len())?;
        pages::prefer_huge(self.text.as_ptr(), self.text.capacity());
        self.text.push_str(&part.text);
        append(&mut self.ends, part.ends.into_iter().map(|end| end + offset))?;
        append(&mut self.lines, part.lines.into_iter())
    }

    pub(super) fn rows(&self) -> usize {
        self.lines.len()
    }

    pub(super) fn line(&self, row: usize) -> usize {
        self.lines[row] as usize
    }

    /// A cell by its number, counting along each row in turn.
    #[inline]
    pub(super) fn get(&self, cell: usize) -> &str {
        &self.text[self.span(cell)]
    }

    /// A cell's value, if the whole of it is a finite number as a program writes one.
    #[inline]
    pub(super) fn plain_number(&self, cell: usize) -> Option<f64> {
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

/// Where every separator and line end is.
fn cell_ends(bytes: &[u8], separator: u8) -> Vec<u32> {
    let mut ends = Vec::with_capacity(bytes.len() / 8);
    let (chunks, rest) = bytes.as_chunks::<64>();
    let mut last = [0; 64];
    last[..rest.len()].copy_from_slice(rest);
    dispatch!(Level::new(), simd => {
        for (chunk, first) in chunks.iter().chain([&last]).zip((0_u32..).step_by(64)) {
            let chunk = u8x64::load_array_ref(simd, chunk);
            let mut bits = (chunk.simd_eq(separator) | chunk.simd_eq(b'\n')).to_bitmask();
            // Eight at a time, wanted or not, since their number would be mispredicted.
            let count = ends.len() + bits.count_ones() as usize;
            while bits != 0 {
                let mut eight = [0; 8];
                for end in &mut eight {
                    *end = first + bits.trailing_zeros();
                    bits &= bits.wrapping_sub(1);
                }
                ends.extend(eight);
            }
            ends.truncate(count);
        }
    });
    ends
}

/// Whether any cell starts or ends with a byte that is not bare. It has no branch, and so vectorises.
fn has_odd_edge(bytes: &[u8], separator: u8) -> bool {
    let is_end = |byte: &u8| (*byte == separator) | (*byte == b'\n');
    let is_odd = |byte: &u8| !is_bare(byte) & !is_end(byte);
    let pairs = bytes.iter().zip(&bytes[1..]);
    pairs.fold(is_odd(&bytes[0]), |any, (a, b)| any | is_end(a) & is_odd(b) | is_odd(a) & is_end(b))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::table::seeded(2000))]

        #[test]
        fn the_fast_path_agrees_with_the_general_one(
            body in "((|a|é|a b|'c|'=d| e),(|1|x,|\n|y\u{a0})\n){1,3}(longer,than 64 bytes\n){0,7}"
        ) {
            let (layout, block) = (Layout::of("a,b\n"), Block { bytes: body.into_bytes(), first_line: 2 });
            if let Some(fast) = Cells::parse_plain(&layout, &block) {
                let general = Cells::parse_any(&layout, &block)?;
                prop_assert_eq!((&fast.ends, &fast.lines), (&general.ends, &general.lines));
                prop_assert!((0..fast.ends.len()).all(|cell| fast.get(cell) == general.get(cell)));
            }
        }
    }
}
