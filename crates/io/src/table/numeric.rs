//! Reads a table of numbers in parallel, holding only a few blocks of its text at a time.

use std::collections::TryReserveError;
use std::path::Path;

use faultrank_core::Columns;
use ndarray::Array2;

use super::are_totals;
use super::blocks::{Block, append, clean};
use super::layout::Layout;
use super::number::{leading_number, number};
use super::roles::{Role, is_named_as_id, is_text, roles};
use crate::sheet::Selection;
use crate::source::Source;
use crate::{Error, Ids, Place, Sheet};

const MAX_BYTES: u64 = 256 << 30;

/// Some consecutive rows.
#[derive(Debug, Default)]
struct Part {
    values: Vec<f64>,
    ids: Vec<String>,
    lines: Vec<usize>,
}

/// Reads the id column, and the selected ones as numbers.
pub(crate) fn read(path: &Path, source: Source, selection: Selection<'_>) -> Result<Sheet, Error> {
    let (layout, blocks) = Layout::open(path, source, MAX_BYTES)?;
    let roles = roles(&layout, selection)?;
    let kept = || (0..roles.len()).filter(|&column| roles[column] == Role::Number);
    let names = || kept().map(|column| &layout.names[column]);
    // pandas writes 0, 1, 2, … above columns that have no names.
    let is_numbered = names().zip(0..).all(|(name, number)| *name == number.to_string());
    let columns = if layout.has_header && !is_numbered {
        Columns::named(names()).map_err(|cause| Place::file(path).content(cause))?
    } else {
        Columns::unnamed(kept().count())
    };

    let mut all = Part::default();
    blocks.parse_all(
        layout.syntax,
        |block| {
            parse_plain(&layout, &roles, block).map_or_else(|| parse(&layout, &roles, block), Ok)
        },
        |part| all.append(part),
    )?;
    all.drop_totals();
    let Part { mut values, ids, lines } = all;
    values.shrink_to_fit();
    let values = Array2::from_shape_vec((lines.len(), columns.len()), values)
        .map_err(|cause| Place::file(path).content(cause))?;
    let id_column = roles.iter().position(|&role| role == Role::Id);
    let ids = Ids::new(path, lines.len(), id_column.map(|_| ids), lines);
    if let Some(column) = id_column.filter(|&column| !is_named_as_id(&layout, column))
        && !matches!(selection, Selection::Only(_))
    {
        // Text that repeats is a category, which must not vanish from the features unnoticed.
        if let Some(row) = ids.first_repeat() {
            let place = ids.place(row).column(&layout.names[column]);
            return Err(place.unexpected(ids.get(row), "a number, or an id that no other row has"));
        }
    }
    Ok(Sheet { ids, values: values.into(), columns })
}

impl Part {
    fn drop_totals(&mut self) {
        let Some(name) = self.ids.last() else { return };
        let (rows, width) = (self.ids.len(), self.values.len() / self.ids.len());
        let column = |column| self.values[column..].iter().step_by(width).copied().collect();
        if are_totals(name, (0..width).map(column)) {
            self.values.truncate((rows - 1) * width);
            self.ids.pop();
            self.lines.pop();
        }
    }

    fn append(&mut self, part: Self) -> Result<(), TryReserveError> {
        append(&mut self.values, part.values.into_iter())?;
        append(&mut self.ids, part.ids.into_iter())?;
        append(&mut self.lines, part.lines.into_iter())
    }
}

/// Parses any block, and says what is wrong with a bad one.
fn parse(layout: &Layout, roles: &[Role], block: &Block) -> Result<Part, Error> {
    let mut part = Part::default();
    layout.rows(block, |line, cells| {
        for (column, (cell, role)) in cells.iter().zip(roles).enumerate() {
            let refuse = |expected| {
                let hint = "; remove this column of text, or give it numbers";
                let hint = if is_text(layout, column) { hint } else { "" };
                layout.place(line, column).unexpected(cell, format!("{expected}{hint}"))
            };
            match role {
                Role::Number => {
                    part.values.push(number(cell, layout.marks[column]).map_err(refuse)?)
                }
                Role::Id => part.ids.push(cell.to_owned()),
                Role::Ignored => {}
            }
        }
        part.lines.push(line);
        Ok(())
    })?;
    Ok(part)
}

/// [`parse`] in one pass, for a block as a program writes it. `None` at anything unusual.
fn parse_plain(layout: &Layout, roles: &[Role], block: &Block) -> Option<Part> {
    if !layout.marks.iter().all(|mark| mark.allows_plain_reading())
        || layout.syntax.line_end != b'\n'
    {
        return None;
    }
    let separator = layout.syntax.separator;
    let mut part = Part { values: Vec::with_capacity(block.bytes.len() / 8), ..Part::default() };
    let mut rest = block.bytes.as_slice();
    while !rest.is_empty() {
        let mut is_blank = true;
        for (column, role) in roles.iter().enumerate() {
            if column > 0 {
                rest = rest.strip_prefix(&[separator])?;
            }
            let length = if *role == Role::Number {
                let (value, length) = leading_number(rest).unwrap_or((f64::NAN, 0));
                part.values.push(value);
                is_blank &= length == 0;
                length
            } else {
                let (text, length) = plain_text(rest, separator)?;
                is_blank &= text.is_empty();
                part.ids.extend((*role == Role::Id).then(|| text.to_owned()));
                length
            };
            rest = &rest[length..];
        }
        rest = match rest {
            _ if is_blank => return None,
            [b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..] | rest @ [] => rest,
            _ => return None,
        };
        part.lines.push(block.first_line + part.lines.len());
    }
    Some(part)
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

    proptest! {
        #![proptest_config(crate::table::seeded(1000))]

        #[test]
        fn the_fast_path_agrees_with_the_general_one(
            body in r#"((|a|"b,c"|'=d| e|"""|"f"g),(|1|-2\.5e3|nan|-inf|\+\.5|1e|0x1| 3),(|7\.25|1e999)\r?\n){1,3}"#
        ) {
            let layout = Layout::of("id,a,b\nx,1.5,2\n");
            let roles = roles(&layout, Selection::AllBut(&[]))?;
            let block = Block { bytes: body.into_bytes(), first_line: 2 };
            if let Some(fast) = parse_plain(&layout, &roles, &block) {
                prop_assert_eq!(format!("{fast:?}"), format!("{:?}", parse(&layout, &roles, &block)?));
            }
        }
    }
}
