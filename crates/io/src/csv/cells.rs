//! Reads a table as text.

use std::collections::TryReserveError;

use faultrank_tables::{Error, Grid};
use fearless_simd::{Level, dispatch, prelude::*, u8x64};

use super::blocks::{Block, append, clean, is_bare};
use super::layout::Layout;

/// Some consecutive rows.
#[derive(Debug, Default)]
pub(super) struct Rows {
    pub(super) grid: Grid,
    pub(super) lines: Vec<u32>,
    /// The lines with a cell for every column, and nothing in any.
    pub(super) blank_lines: Vec<u32>,
}

impl Rows {
    pub(super) fn parse(layout: &Layout, block: &Block) -> Result<Self, Error> {
        Self::parse_plain(layout, block).map_or_else(|| Self::parse_any(layout, block), Ok)
    }

    fn parse_any(layout: &Layout, block: &Block) -> Result<Self, Error> {
        let (mut grid, mut lines) = (Grid::default(), Vec::new());
        let blank_lines = layout.rows(block, |line, cells| {
            cells.iter().take(layout.names.len()).for_each(|cell| grid.push(cell));
            lines.push(line as u32);
            Ok(())
        })?;
        Ok(Self { grid, lines, blank_lines })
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
            // A row must end its line, and be more than its separators.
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
        Some(Self { grid: Grid::packed(text.to_owned(), ends), lines, blank_lines: Vec::new() })
    }

    pub(super) fn append(&mut self, part: Self) -> Result<(), TryReserveError> {
        self.grid.append(&part.grid)?;
        append(&mut self.lines, part.lines.into_iter())?;
        append(&mut self.blank_lines, part.blank_lines.into_iter())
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
    pairs.fold(is_odd(&bytes[0]), |any, (a, b)| {
        any | (is_end(a) & is_odd(b)) | (is_odd(a) & is_end(b))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Whether the fast path took the text. If it did, it must agree with the general one.
    fn is_fast(body: String) -> bool {
        let (layout, block) =
            (Layout::of("a,b\n"), Block { bytes: body.into_bytes(), first_line: 2 });
        let Some(fast) = Rows::parse_plain(&layout, &block) else { return false };
        let general = Rows::parse_any(&layout, &block).unwrap();
        assert_eq!((fast.grid.cells(), &fast.lines), (general.grid.cells(), &general.lines));
        assert!((0..fast.grid.cells()).all(|cell| fast.grid.get(cell) == general.grid.get(cell)));
        true
    }

    proptest! {
        #![proptest_config(crate::seeded(1000))]

        #[test]
        fn the_fast_path_takes_plain_text(body in "((|a|é|a b|'c),(1|x)\n){1,3}(longer,than 64 bytes\n){0,7}") {
            prop_assert!(is_fast(body));
        }

        #[test]
        fn the_fast_path_never_disagrees(
            body in "((|a|é|a b|'c|'=d| e),(|1|x,|\n|y\u{a0})\n){1,3}(longer,than 64 bytes\n){0,7}"
        ) {
            is_fast(body);
        }
    }
}
