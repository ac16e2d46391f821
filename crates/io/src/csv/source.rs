//! A text file whose first rows have been looked at.

use std::ops::Range;
use std::path::Path;

use faultrank_core::Matrix;
use faultrank_tables::{Error, Grid, Header, Place, Source, Table};
use ndarray::Array2;

use super::blocks::Blocks;
use super::cells::Rows;
use super::layout::Layout;
use super::numeric::{Part, Plan};
use crate::input::too_large;

/// The most text that is read. Of that, [`Grid::MAX_BYTES`] may be kept as text.
pub(crate) const MAX_BYTES: u64 = 256 << 30;

pub(crate) struct CsvSource {
    layout: Layout,
    blocks: Blocks,
    head: Table,
    /// The length of the file, if it is known.
    length: Option<u64>,
}

impl CsvSource {
    pub(crate) fn new(
        path: &Path,
        mut blocks: Blocks,
        separator: Option<u8>,
        length: Option<u64>,
    ) -> Result<Self, Error> {
        let layout = Layout::new(path, blocks.head()?, separator)?;
        Ok(Self { head: layout.head(), layout, blocks, length })
    }

    /// The numbers in some columns, and a table of the text in others.
    fn read_columns(
        mut self,
        numbers: &[usize],
        texts: &[usize],
    ) -> Result<(Vec<f64>, Table), Error> {
        let layout = &self.layout;
        let mut texts = texts.to_vec();
        texts.sort_unstable();
        texts.dedup();
        let is_all_text = numbers.is_empty() && texts.len() == layout.names.len();
        let overflow = || Error::read(&layout.path, too_large(Grid::MAX_BYTES));
        if is_all_text && self.length.is_some_and(|length| length > Grid::MAX_BYTES) {
            return Err(overflow());
        }
        let plan = Plan::new(layout, numbers, &texts);
        let parse = |block: &_| match is_all_text {
            true => Ok(Part { numbers: Vec::new(), texts: Rows::parse(layout, block)? }),
            false => plan.parse(block),
        };
        let mut all = Part::default();
        // Past the limit nothing more is kept, and the error follows below.
        let store = |part| match all.texts.grid.bytes() {
            ..=Grid::MAX_BYTES => all.append(part),
            _ => Ok(()),
        };
        self.blocks.skip(layout.start(), layout.syntax);
        let parsed_lines = self.blocks.parse_all(layout.syntax, parse, store)?;
        let Part { numbers, texts: Rows { grid, lines, mut blank_lines } } = all;
        if grid.bytes() > Grid::MAX_BYTES {
            return Err(overflow());
        }
        if layout.names.len() == 1 {
            blank_lines = empty_lines(parsed_lines, &lines);
        }
        Ok((numbers, layout.table(grid, &texts, lines, blank_lines)))
    }
}

/// Those of `all` lines that have no row. In a table of one column, each may be a missing value.
fn empty_lines(all: Range<usize>, rows: &[u32]) -> Vec<u32> {
    let mut rows = rows.iter().peekable();
    all.map(|line| line as u32).filter(|line| rows.next_if_eq(&line).is_none()).collect()
}

impl Source for CsvSource {
    fn head(&self) -> Table {
        self.head.clone()
    }

    fn set_header(&mut self, has_header: bool) {
        self.layout.set_header(if has_header { Header::Present } else { Header::Absent });
        self.head = self.layout.head();
    }

    fn read(self: Box<Self>, positions: &[usize]) -> Result<Table, Error> {
        Ok(self.read_columns(&[], positions)?.1)
    }

    fn read_matrix(
        self: Box<Self>,
        numbers: &[usize],
        others: &[usize],
    ) -> Result<(Matrix<'static>, Table), Error> {
        let (mut values, table) = self.read_columns(numbers, others)?;
        values.shrink_to_fit();
        let values = Array2::from_shape_vec((table.rows(), numbers.len()), values)
            .map_err(|cause| Place::file(table.path()).content(cause))?;
        Ok((values.into(), table))
    }
}
