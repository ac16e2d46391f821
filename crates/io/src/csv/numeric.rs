//! Reads a table of numbers in parallel, holding only a few blocks of its text at a time.

use std::collections::TryReserveError;

use faultrank_tables::Error;
use faultrank_tables::number::{leading_number, number};

use super::blocks::{Block, append, clean};
use super::cells::Rows;
use super::layout::Layout;

/// What becomes of a column.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    Number,
    Text,
    Both,
    Neither,
}

/// Which columns to read as numbers, and which as text.
pub(super) struct Plan<'a> {
    layout: &'a Layout,
    uses: Vec<Use>,
    /// For each column of the matrix, its place among a row's numbers. Empty if they are in order.
    order: Vec<usize>,
}

/// Some consecutive rows.
#[derive(Debug, Default)]
pub(super) struct Part {
    pub(super) numbers: Vec<f64>,
    pub(super) texts: Rows,
}

impl Part {
    pub(super) fn append(&mut self, part: Self) -> Result<(), TryReserveError> {
        append(&mut self.numbers, part.numbers.into_iter())?;
        self.texts.append(part.texts)
    }
}

impl<'a> Plan<'a> {
    pub(super) fn new(layout: &'a Layout, numbers: &[usize], texts: &[usize]) -> Self {
        let mut uses = vec![Use::Neither; layout.names.len()];
        numbers.iter().for_each(|&column| uses[column] = Use::Number);
        for &column in texts {
            uses[column] = if uses[column] == Use::Number { Use::Both } else { Use::Text };
        }
        let mut ascending = numbers.to_vec();
        ascending.sort_unstable();
        let place = |column| ascending.partition_point(|other| other < column);
        let order =
            if numbers.is_sorted() { Vec::new() } else { numbers.iter().map(place).collect() };
        Self { layout, uses, order }
    }

    pub(super) fn parse(&self, block: &Block) -> Result<Part, Error> {
        let mut part = self.parse_plain(block).map_or_else(|| self.parse_any(block), Ok)?;
        if !self.order.is_empty() {
            let rows = part.numbers.chunks(self.order.len());
            part.numbers =
                rows.flat_map(|row| self.order.iter().map(|&place| row[place])).collect();
        }
        Ok(part)
    }

    /// Parses any block, and says what is wrong with a bad one.
    fn parse_any(&self, block: &Block) -> Result<Part, Error> {
        let (layout, mut part) = (self.layout, Part::default());
        let blank_lines = layout.rows(block, |line, cells| {
            for (column, (cell, used)) in cells.iter().zip(&self.uses).enumerate() {
                if matches!(used, Use::Number | Use::Both) {
                    let refuse = |expected| layout.place(line, column).unexpected(cell, expected);
                    part.numbers.push(number(cell, layout.marks[column]).map_err(refuse)?);
                }
                if matches!(used, Use::Text | Use::Both) {
                    part.texts.grid.push(cell);
                }
            }
            part.texts.lines.push(line as u32);
            Ok(())
        })?;
        part.texts.blank_lines = blank_lines;
        Ok(part)
    }

    /// Parses, in one pass, a block as a program writes it. `None` at anything unusual.
    fn parse_plain(&self, block: &Block) -> Option<Part> {
        let layout = self.layout;
        if !layout.marks.iter().all(|mark| mark.allows_plain_reading())
            || layout.syntax.line_end != b'\n'
            || self.uses.contains(&Use::Both)
        {
            return None;
        }
        let separator = layout.syntax.separator;
        let mut part =
            Part { numbers: Vec::with_capacity(block.bytes.len() / 8), ..Part::default() };
        let mut rest = block.bytes.as_slice();
        while !rest.is_empty() {
            let mut is_blank = true;
            for (column, used) in self.uses.iter().enumerate() {
                if column > 0 {
                    rest = rest.strip_prefix(&[separator])?;
                }
                let length = if *used == Use::Number {
                    let (value, length) = leading_number(rest).unwrap_or((f64::NAN, 0));
                    part.numbers.push(value);
                    is_blank &= length == 0;
                    length
                } else {
                    let (text, length) = plain_text(rest, separator)?;
                    is_blank &= text.is_empty();
                    if *used == Use::Text {
                        part.texts.grid.push(text);
                    }
                    length
                };
                rest = &rest[length..];
            }
            rest = match rest {
                _ if is_blank => return None,
                [b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..] | rest @ [] => rest,
                _ => return None,
            };
            part.texts.lines.push((block.first_line + part.texts.lines.len()) as u32);
        }
        Some(part)
    }
}

/// The text of the cell that starts `bytes`, and the bytes that it takes, if it is on one line.
fn plain_text(bytes: &[u8], separator: u8) -> Option<(&str, usize)> {
    let (text, length) = match bytes {
        [b'"', rest @ ..] => {
            let end = memchr::memchr2(b'"', b'\n', rest).filter(|&end| rest[end] == b'"')?;
            (&rest[..end], end + 2)
        }
        _ => {
            let end = memchr::memchr3(separator, b'\n', b'\r', bytes).unwrap_or(bytes.len());
            (&bytes[..end], end)
        }
    };
    Some((clean(str::from_utf8(text).ok()?), length))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Whether the fast path took the text. If it did, it must agree with the general one.
    fn is_fast(body: String) -> bool {
        let layout = Layout::of("id,a,b\nx,1.5,2\n");
        let plan = Plan::new(&layout, &[1, 2], &[0]);
        let block = Block { bytes: body.into_bytes(), first_line: 2 };
        let Some(fast) = plan.parse_plain(&block) else { return false };
        assert_eq!(format!("{fast:?}"), format!("{:?}", plan.parse_any(&block).unwrap()));
        true
    }

    proptest! {
        #![proptest_config(crate::seeded(1000))]

        #[test]
        fn the_fast_path_takes_plain_numbers(body in r#"((a|"b,c"),(|1|-2\.5e3|nan),(|7\.25)\r?\n){1,3}"#) {
            prop_assert!(is_fast(body));
        }

        #[test]
        fn the_fast_path_never_disagrees(
            body in r#"((|a|"b,c"|'=d| e|"""|"f"g),(|1|-2\.5e3|nan|-inf|\+\.5|1e|0x1| 3),(|7\.25|1e999)\r?\n){1,3}"#
        ) {
            is_fast(body);
        }
    }
}
