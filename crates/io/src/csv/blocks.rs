//! Cuts a table's text into blocks of whole rows, which can be parsed apart from each other.

use std::collections::TryReserveError;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

use faultrank_core::pages;
use faultrank_tables::{Error, Place};
use memchr::{memchr, memchr_iter, memrchr};
use rayon::prelude::*;

use super::formula;
use crate::input::{Stream, not_utf8};

const BLOCK: usize = 1 << 20;
const MAX_ROW: usize = 16 << 20;

/// The bytes that end cells and lines.
#[derive(Clone, Copy, Debug)]
pub(super) struct Syntax {
    pub(super) separator: u8,
    pub(super) line_end: u8,
}

impl Syntax {
    pub(super) fn count_lines(self, bytes: &[u8]) -> usize {
        memchr_iter(self.line_end, bytes).count()
    }

    /// Calls `visit` with the byte at which each row starts, and its cells. Empty lines are no rows.
    pub(super) fn rows<E>(
        self,
        text: &str,
        mut visit: impl FnMut(usize, Cells<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(self.separator)
            .from_reader(text.as_bytes());
        let mut record = csv::StringRecord::new();
        let mut start = 0;
        // A flexible reader cannot fail on valid text in memory.
        while reader.read_record(&mut record).unwrap_or(false) {
            start += text.as_bytes()[start..].iter().take_while(|b| b"\r\n".contains(b)).count();
            visit(start, Cells(&record))?;
            start = reader.position().byte() as usize;
        }
        Ok(())
    }

    /// The end of the last whole row, and the start of a quoted cell that is still open.
    fn last_row_end(self, bytes: &[u8]) -> (usize, Option<usize>) {
        let mut row_end = 0;
        let mut position = 0;
        loop {
            // Every line end before the next quote ends a row.
            let quote =
                memchr(b'"', &bytes[position..]).map_or(bytes.len(), |found| position + found);
            if let Some(found) = memrchr(self.line_end, &bytes[position..quote]) {
                row_end = position + found + 1;
            }
            if quote == bytes.len() {
                return (row_end, None);
            }
            // A quote within a cell, as in `5" disk`, is only a character.
            let opens_cell =
                quote == 0 || [self.separator, b'\n', b'\r'].contains(&bytes[quote - 1]);
            if !opens_cell {
                position = quote + 1;
                continue;
            }
            match end_of_quoted(bytes, quote + 1) {
                Some(end) => position = end,
                None => return (row_end, Some(quote)),
            }
        }
    }
}

/// The position after the quote that closes a cell whose text starts at `start`. `""` closes none.
fn end_of_quoted(bytes: &[u8], start: usize) -> Option<usize> {
    let mut position = start;
    loop {
        position += memchr(b'"', &bytes[position..])? + 1;
        if bytes.get(position) != Some(&b'"') {
            return Some(position);
        }
        position += 1;
    }
}

/// One row's cells, without the spaces around them.
#[derive(Clone, Copy)]
pub(super) struct Cells<'a>(&'a csv::StringRecord);

impl<'a> Cells<'a> {
    pub(super) fn len(self) -> usize {
        self.0.len()
    }

    /// Whether this is blank, and so no row of a table that is `width` columns wide. In one column,
    /// `""` is a row: pandas writes a missing value so.
    pub(super) fn is_gap(self, first_byte: u8, width: usize) -> bool {
        self.0.as_slice().trim().is_empty() && !(width == 1 && first_byte == b'"')
    }

    pub(super) fn get(self, column: usize) -> &'a str {
        clean(self.0.get(column).unwrap_or(""))
    }

    pub(super) fn iter(self) -> impl Iterator<Item = &'a str> {
        self.0.iter().map(clean)
    }
}

/// Whether a cell that starts and ends with such a byte is clean as it is.
#[inline]
pub(super) fn is_bare(byte: &u8) -> bool {
    byte.is_ascii_graphic() & (*byte != b'\'')
}

/// A cell without the spaces around it, or the apostrophe that guards a formula.
#[inline]
pub(super) fn clean(cell: &str) -> &str {
    if cell.as_bytes().first().is_some_and(is_bare) && cell.as_bytes().last().is_some_and(is_bare) {
        return cell;
    }
    // After `, ` the CSV parser does not see a quote as opening the cell.
    let quoted = cell.strip_prefix(" \"").and_then(|rest| rest.trim_end().strip_suffix('"'));
    formula::unguard(quoted.unwrap_or(cell).trim())
}

/// Some whole rows.
pub(super) struct Block {
    pub(super) bytes: Vec<u8>,
    pub(super) first_line: usize,
}

impl Block {
    pub(super) fn text(&self, path: &Path, syntax: Syntax) -> Result<&str, Error> {
        str::from_utf8(&self.bytes).map_err(|error| {
            let lines = syntax.count_lines(&self.bytes[..error.valid_up_to()]);
            not_utf8(Place::file(path).line(self.first_line + lines))
        })
    }
}

/// Adds what one block held to what the earlier ones did.
pub(super) fn append<T>(
    all: &mut Vec<T>,
    part: impl ExactSizeIterator<Item = T>,
) -> Result<(), TryReserveError> {
    all.try_reserve(part.len())?;
    pages::prefer_huge(all.as_ptr(), all.capacity());
    all.extend(part);
    Ok(())
}

/// The part of a file that has not been parsed yet.
pub(crate) struct Blocks {
    path: PathBuf,
    stream: Stream,
    pending: Vec<u8>,
    line: usize,
    ended: bool,
}

impl Blocks {
    pub(crate) fn new(path: &Path, stream: Stream) -> Self {
        Self { path: path.into(), stream, pending: Vec::new(), line: 1, ended: false }
    }

    /// The first bytes, without consuming them.
    pub(crate) fn start(&mut self) -> Result<&[u8], Error> {
        if self.pending.is_empty() {
            self.read_more()?;
        }
        Ok(&self.pending)
    }

    /// The first whole lines, without consuming them: several, unless the file has fewer.
    pub(super) fn head(&mut self) -> Result<&[u8], Error> {
        let is_line_end = |byte: &u8| b"\r\n".contains(byte);
        while !self.ended && self.pending.iter().filter(|b| is_line_end(b)).nth(20).is_none() {
            self.read_more()?;
        }
        let last = self.pending.iter().rposition(is_line_end).filter(|_| !self.ended);
        Ok(&self.pending[..last.unwrap_or(self.pending.len())])
    }

    /// Everything that has not been parsed.
    pub(crate) fn into_stream(self) -> Stream {
        Box::new(std::io::Cursor::new(self.pending).chain(self.stream))
    }

    /// Drops the first `bytes` of the [`head`](Self::head).
    pub(super) fn skip(&mut self, bytes: usize, syntax: Syntax) {
        self.line += syntax.count_lines(&self.pending[..bytes]);
        self.pending.drain(..bytes);
    }

    /// Parses every block in parallel and stores the results in file order, so that any error is
    /// the same on any number of threads. Reading and storing overlap parsing.
    ///
    /// Returns the lines that it went through, but for a last one that has no end.
    pub(super) fn parse_all<T: Send>(
        mut self,
        syntax: Syntax,
        parse: impl Fn(&Block) -> Result<T, Error> + Sync,
        mut store: impl FnMut(T) -> Result<(), TryReserveError> + Send,
    ) -> Result<Range<usize>, Error> {
        let (path, first_line) = (self.path.clone(), self.line);
        let mut store_all = |parts: Vec<T>| {
            parts
                .into_iter()
                .try_for_each(&mut store)
                .map_err(|cause| Error::read(&path, cause.into()))
        };
        let batch_size = 2 * rayon::current_num_threads().min(16);
        let mut next_batch = || -> Result<Vec<Block>, Error> {
            std::iter::from_fn(|| self.next(syntax).transpose()).take(batch_size).collect()
        };
        let mut parsed = Vec::new();
        let mut batch = next_batch()?;
        // A small file is not worth waking other threads for.
        if let [only] = &batch[..] {
            parsed.push(parse(only)?);
            batch.clear();
        }
        while !batch.is_empty() {
            let (next, parts): (_, Vec<_>) = rayon::join(
                || store_all(parsed).and_then(|()| next_batch()),
                || batch.par_iter().with_max_len(1).map(&parse).collect(),
            );
            parsed = parts.into_iter().collect::<Result<_, _>>()?;
            batch = next?;
        }
        store_all(parsed)?;
        Ok(first_line..self.line)
    }

    fn next(&mut self, syntax: Syntax) -> Result<Option<Block>, Error> {
        let end = loop {
            if !self.ended {
                self.read_more()?;
            }
            match syntax.last_row_end(&self.pending) {
                (0, Some(quote)) if self.ended || self.pending.len() > MAX_ROW - BLOCK => {
                    let line = self.line + syntax.count_lines(&self.pending[..quote]);
                    let message = "a quote opens here and never closes; close it or remove it";
                    return Err(Place::file(&self.path).line(line).invalid(message));
                }
                (_, None) if self.ended => break self.pending.len(),
                (0, _) => {}
                (end, _) => break end,
            }
        };
        let rest = self.pending.split_off(end);
        let block =
            Block { bytes: std::mem::replace(&mut self.pending, rest), first_line: self.line };
        self.line += syntax.count_lines(&block.bytes);
        Ok((end > 0).then_some(block))
    }

    fn read_more(&mut self) -> Result<(), Error> {
        if self.pending.len() > MAX_ROW {
            let message = "a row is over the limit of 16 MiB; check that this file is a table";
            return Err(Place::file(&self.path).line(self.line).invalid(message));
        }
        self.pending.reserve(BLOCK);
        let read = self.stream.by_ref().take(BLOCK as u64).read_to_end(&mut self.pending);
        self.ended = read.map_err(|cause| Error::read(&self.path, cause))? < BLOCK;
        Ok(())
    }
}
