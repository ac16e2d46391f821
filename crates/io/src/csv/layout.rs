//! Works out from a table's first lines how it is written: separator, header and decimal marks.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use faultrank_tables::number::{Mark, evidence};
use faultrank_tables::{Error, Field, Grid, Header, Origin, Place, Table};

use super::blocks::{Block, Cells, Syntax};
use super::header::{classify, column_names, title_rows};
use super::sample::{MAX_COLUMNS, Row, best_syntax, sample};

/// How a table is written.
#[derive(Debug)]
pub(super) struct Layout {
    pub(super) path: PathBuf,
    pub(super) syntax: Syntax,
    pub(super) header: Header,
    /// Each column's name, which is empty if it has none.
    pub(super) names: Vec<String>,
    /// Each column's decimal mark. There may be more than there are columns.
    pub(super) marks: Vec<Mark>,
    /// The first rows below any title.
    sample: Vec<Row>,
    /// The byte at which the data starts without a header, and with one.
    starts: [usize; 2],
}

impl Layout {
    /// The layout of a text that starts with `head`. A workbook's rendering has a known `separator`,
    /// and its numbers have decimal points whatever its cells of text have.
    pub(super) fn new(path: &Path, head: &[u8], separator: Option<u8>) -> Result<Self, Error> {
        let invalid = |message: &str| Place::file(path).invalid(message);
        let line_end = if memchr::memchr(b'\n', head).is_some() { b'\n' } else { b'\r' };
        let head = Block { bytes: head.to_vec(), first_line: 1 };
        let text = head.text(path, Syntax { separator: b',', line_end })?;

        let known = separator.map(|separator| Syntax { separator, line_end });
        let (syntax, mut sample) = match known {
            Some(syntax) => (syntax, sample(text, syntax)),
            None => best_syntax(text, line_end),
        };
        let widest = sample.iter().map(|row| row.cells.len()).max();
        let widest = widest.ok_or_else(|| invalid("the file is empty; expected a table"))?;
        if widest > MAX_COLUMNS {
            return Err(invalid("the table is over the limit of 262,144 columns"));
        }
        sample.drain(..title_rows(&sample));
        let starts = data_starts(text, &sample, syntax);
        let header = classify(&sample);
        let marks = match known {
            Some(_) => vec![Mark::Unknown; widest],
            None => decimal_marks(
                &text[starts[usize::from(header == Header::Present)]..],
                syntax,
                widest,
            ),
        };
        let names = Vec::new();
        let mut layout = Self { path: path.into(), syntax, header, names, marks, sample, starts };
        layout.set_header(header);
        Ok(layout)
    }

    #[cfg(test)]
    pub(super) fn of(text: &str) -> Self {
        Self::new("text".as_ref(), text.as_bytes(), None).unwrap()
    }

    pub(super) fn set_header(&mut self, header: Header) {
        let widest = self.sample.iter().map(Row::extent).max().unwrap_or(0);
        self.header = header;
        self.names = match header {
            Header::Present => column_names(&self.sample[0]),
            _ => vec![String::new(); widest.min(self.sample[0].cells.len())],
        };
    }

    /// The separator, the length of any title, and the number of columns.
    pub(super) fn outline(&self) -> (u8, usize, usize) {
        (self.syntax.separator, self.starts[0], self.names.len())
    }

    /// The byte at which the first row of data may start.
    pub(super) fn start(&self) -> usize {
        self.starts[usize::from(self.header == Header::Present)]
    }

    /// The first rows of data.
    pub(super) fn head(&self) -> Table {
        let rows = &self.sample[usize::from(self.header == Header::Present)..];
        let mut grid = Grid::default();
        for row in rows {
            let cell = |column| row.cells.get(column).map_or("", String::as_str);
            (0..self.names.len()).for_each(|column| grid.push(cell(column)));
        }
        let lines = rows.iter().map(|row| row.line as u32).collect();
        self.table(grid, &Vec::from_iter(0..self.names.len()), lines, Vec::new())
    }

    /// The table whose columns at `positions`, which ascend, are those of `grid`.
    pub(super) fn table(
        &self,
        grid: Grid,
        positions: &[usize],
        lines: Vec<u32>,
        blank_lines: Vec<u32>,
    ) -> Table {
        let grid = Arc::new(grid);
        let field = |(position, name): (usize, &String)| match positions.binary_search(&position) {
            Ok(column) => Field::text(name, &grid, column, positions.len(), self.marks[position]),
            Err(_) => Field::unread(name),
        };
        let (rows, fields) = (lines.len(), self.names.iter().enumerate().map(field).collect());
        Table::new(
            Origin::new(&self.path).with_lines(lines, blank_lines),
            rows,
            self.header,
            fields,
        )
    }

    /// Calls `visit` with the line and cells of each row of a block. Returns the lines that were
    /// passed over, though they have a cell for every column.
    pub(super) fn rows(
        &self,
        block: &Block,
        mut visit: impl FnMut(usize, Cells<'_>) -> Result<(), Error>,
    ) -> Result<Vec<u32>, Error> {
        let width = self.names.len();
        let mut blank_lines = Vec::new();
        let mut line = block.first_line;
        let mut counted = 0;
        self.syntax.rows(block.text(&self.path, self.syntax)?, |start, cells| {
            line += self.syntax.count_lines(&block.bytes[counted..start]);
            counted = start;
            let found = cells.len();
            if cells.is_gap(block.bytes[start], width) {
                if width > 1 && found >= width {
                    blank_lines.push(line as u32);
                }
                return Ok(());
            }
            if found < width || (width..found).any(|extra| !cells.get(extra).is_empty()) {
                let model =
                    if self.header == Header::Present { "the header" } else { "the first row" };
                let separator = char::from(self.syntax.separator);
                return Err(Place::file(&self.path).line(line).invalid(format!(
                    "this row has {found} cells but {model} has {width}; give each row a cell \
                     for every column, and put quotes around text that holds {separator:?}"
                )));
            }
            visit(line, cells)
        })?;
        Ok(blank_lines)
    }

    pub(super) fn place(&self, line: usize, column: usize) -> Place {
        let place = Place::file(&self.path).line(line);
        match self.names[column].as_str() {
            "" => place.column((column + 1).to_string()),
            name => place.column(name),
        }
    }
}

/// Where the data starts if the first of the `sample` is data, and if it is the header. Blank rows
/// stay with the data, as they may be rows of missing values.
fn data_starts(text: &str, sample: &[Row], syntax: Syntax) -> [usize; 2] {
    let is_filler = |byte: &u8| b"\" \r\n".contains(byte) || *byte == syntax.separator;
    let (bytes, first) = (text.as_bytes(), sample[0].start);
    let next = sample.get(1).map_or(bytes.len(), |row| row.start);
    let filled = bytes[..next].iter().rposition(|byte| !is_filler(byte)).unwrap_or(first);
    let line_end = memchr::memchr(syntax.line_end, &bytes[filled..next]);
    let has_title = !bytes[..first].iter().all(is_filler);
    [if has_title { first } else { 0 }, line_end.map_or(next, |end| filled + end + 1)]
}

/// Which decimal marks some cells prove.
#[derive(Clone, Copy, Default)]
struct MarksSeen {
    point: bool,
    comma: bool,
}

impl MarksSeen {
    fn add(&mut self, mark: Mark) {
        self.point |= mark == Mark::Point;
        self.comma |= mark == Mark::Comma;
    }
}

/// Each column's decimal mark: what its own cells prove, or else what the other columns agree on.
fn decimal_marks(text: &str, syntax: Syntax, width: usize) -> Vec<Mark> {
    let has_semicolons = syntax.separator == b';';
    // Between commas, a cell can hold one only in quotes.
    let cells_may_hold_commas = text.contains(if syntax.separator == b',' { '"' } else { ',' });
    if !has_semicolons && !cells_may_hold_commas {
        return vec![if text.contains('.') { Mark::Point } else { Mark::Unknown }; width];
    }
    let mut by_column = vec![MarksSeen::default(); width];
    let mut overall = MarksSeen::default();
    let Ok(()) = syntax.rows(text, |_, cells| {
        for (seen, cell) in by_column.iter_mut().zip(cells.iter()) {
            let mark = evidence(cell);
            seen.add(mark);
            overall.add(mark);
        }
        Ok::<(), std::convert::Infallible>(())
    });
    let mark = |seen: MarksSeen| match if seen.point || seen.comma { seen } else { overall } {
        MarksSeen { point: true, comma: false } => Mark::Point,
        MarksSeen { point: false, comma: true } => Mark::Comma,
        _ if has_semicolons => Mark::Doubtful,
        _ => Mark::Unknown,
    };
    by_column.into_iter().map(mark).collect()
}
