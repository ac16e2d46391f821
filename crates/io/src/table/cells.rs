//! The text of a table's cells, packed into one string.

use std::collections::TryReserveError;

use super::blocks::{Block, clean};
use super::layout::Layout;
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
        let (bytes, width) = (&block.bytes, layout.names.len());
        if !bytes.ends_with(b"\n") || memchr::memchr2(b'"', b'\r', bytes).is_some() {
            return None;
        }
        let text = str::from_utf8(bytes).ok()?;
        // Every position is written and only the ends are kept, so no branch can be mispredicted.
        let separator = layout.syntax.separator;
        let (rows, separators) =
            (layout.syntax.count_lines(bytes), memchr::memchr_iter(separator, bytes).count());
        let (mut ends, mut count) = (vec![0; rows + separators + 1], 0);
        for (at, &byte) in bytes.iter().enumerate() {
            ends[count] = at as u32;
            count += usize::from((byte == separator) | (byte == b'\n'));
        }
        ends.truncate(count);
        if count != rows * width {
            return None;
        }
        let mut start = 0;
        for row in ends.chunks_exact(width) {
            let last = row[width - 1] as usize;
            if bytes[last] != b'\n' || last - start < width {
                return None;
            }
            for end in row.iter().map(|&end| end as usize) {
                if clean(&text[start..end]).len() != end - start {
                    return None;
                }
                start = end + 1;
            }
        }
        let lines = (block.first_line as u32..).take(rows).collect();
        Some(Self { text: text.to_owned(), ends, lines })
    }

    pub(super) fn append(&mut self, mut part: Self) -> Result<(), TryReserveError> {
        self.text.try_reserve(part.text.len())?;
        self.ends.try_reserve(part.ends.len())?;
        self.lines.try_reserve(part.lines.len())?;
        let offset = self.text.len() as u32;
        self.text.push_str(&part.text);
        self.ends.extend(part.ends.iter().map(|end| end + offset));
        self.lines.append(&mut part.lines);
        Ok(())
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
        let start = cell.checked_sub(1).map_or(0, |before| self.ends[before] + 1);
        &self.text[start as usize..self.ends[cell] as usize]
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::table::seeded(2000))]

        #[test]
        fn the_fast_path_agrees_with_the_general_one(
            body in "((|a|é|a b|'c|'=d| e),(|1|x,|\n|y\u{a0})\n){1,3}"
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
