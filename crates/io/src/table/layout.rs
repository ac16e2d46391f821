//! Works out from a table's first lines how it is written: separator, header and decimal marks.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::blocks::{Block, Blocks, Cells, Syntax};
use super::number::{Mark, evidence, is_missing, is_number};
use crate::source::Source;
use crate::{Error, Place};

const MAX_COLUMNS: usize = 1 << 18;
const SAMPLE_ROWS: usize = 64;

/// How a table is written.
#[derive(Debug)]
pub(super) struct Layout {
    pub(super) path: PathBuf,
    pub(super) syntax: Syntax,
    /// Each column's name, which is empty if it has none.
    pub(super) names: Vec<String>,
    pub(super) has_header: bool,
    pub(super) marks: Vec<Mark>,
    /// The first rows below the header.
    sample: Vec<Row>,
}

#[derive(Debug)]
struct Row {
    start: usize,
    cells: Vec<String>,
}

impl Row {
    /// The number of cells up to the last that holds something.
    fn extent(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    fn filled(&self) -> &[String] {
        &self.cells[..self.extent()]
    }

    fn has_numbers(&self) -> bool {
        self.cells.iter().any(|cell| is_number(cell))
    }

    fn is_all_numbers(&self) -> bool {
        self.filled().iter().all(|cell| is_number(cell))
    }
}

impl Layout {
    /// The layout, and the text from the first row of data on.
    pub(super) fn open(path: &Path, source: Source, limit: u64) -> Result<(Self, Blocks), Error> {
        let invalid = |message: &str| Place::file(path).invalid(message);
        if source.starts_with(b"PK\x03\x04") || source.starts_with(b"\xd0\xcf\x11\xe0") {
            return Err(invalid("this is a workbook or an archive; save the table as CSV"));
        }
        let mut blocks = Blocks::new(path, source.into_text(path, limit)?);
        let head = blocks.head()?;
        if head.iter().take(64).filter(|&&byte| byte == 0).count() > 1 || head.starts_with(b"PAR1")
        {
            return Err(invalid("this is not a text table; save it as CSV in UTF-8"));
        }
        let line_end = if memchr::memchr(b'\n', head).is_some() { b'\n' } else { b'\r' };
        let head = Block { bytes: head.to_vec(), first_line: 1 };
        let text = head.text(path, Syntax { separator: b',', line_end })?;

        let (syntax, mut sample) = best_syntax(text, line_end);
        let widest = sample.iter().map(|row| row.cells.len()).max();
        if widest.ok_or_else(|| invalid("the file is empty; expected a table"))? > MAX_COLUMNS {
            return Err(invalid("the table is over the limit of 262,144 columns"));
        }
        sample.drain(..title_rows(&sample));
        let has_header = is_header(&sample[0], sample.get(1));
        let names = if has_header {
            column_names(&sample.remove(0))
        } else {
            vec![
                String::new();
                sample.iter().map(Row::extent).max().unwrap_or(0).min(sample[0].cells.len())
            ]
        };
        let start = sample.first().map_or(text.len(), |row| row.start);
        let marks = decimal_marks(&text[start..], syntax, names.len());
        blocks.skip(start, syntax);
        Ok((Self { path: path.into(), syntax, names, has_header, marks, sample }, blocks))
    }

    #[cfg(test)]
    pub(super) fn of(text: &str) -> Self {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        Self::open(file.path(), Source::open(file.path()).unwrap(), 100).unwrap().0
    }

    /// Calls `visit` with the line and cells of each row of a block.
    pub(super) fn rows(
        &self,
        block: &Block,
        mut visit: impl FnMut(usize, Cells<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let width = self.names.len();
        let (mut line, mut counted) = (block.first_line, 0);
        self.syntax.rows(block.text(&self.path, self.syntax)?, |start, cells| {
            line += self.syntax.count_lines(&block.bytes[counted..start]);
            counted = start;
            let found = cells.len();
            if found < width || (width..found).any(|extra| !cells.get(extra).is_empty()) {
                let (model, separator) = (
                    if self.has_header { "the header" } else { "the first row" },
                    char::from(self.syntax.separator),
                );
                return Err(Place::file(&self.path).line(line).invalid(format!(
                    "this row has {found} cells but {model} has {width}; give each row a cell \
                     for every column, and put quotes around text that holds {separator:?}"
                )));
            }
            visit(line, cells)
        })
    }

    /// The first cells of a column that are not missing.
    pub(super) fn sample(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        let cells = self.sample.iter().filter_map(move |row| row.cells.get(column));
        cells.map(String::as_str).filter(|cell| !is_missing(cell))
    }

    /// Whether a column is the unnamed index that pandas and R write, or a gap between columns.
    pub(super) fn is_nameless(&self, column: usize) -> bool {
        self.has_header && self.names[column].is_empty()
    }

    /// The column with this name or, failing that, with a name that differs only in case, spaces,
    /// hyphens and underscores.
    pub(super) fn find(&self, name: &str) -> Result<Option<usize>, Error> {
        let rules: [&dyn Fn(&str) -> bool; 2] =
            [&|own| own == name, &|own| super::are_alike(own, name)];
        for rule in rules {
            let mut found = (0..self.names.len()).filter(|&column| rule(&self.names[column]));
            match (found.next(), found.next()) {
                (Some(_), Some(_)) => {
                    let message = format!("two columns are called `{name}`; rename one");
                    return Err(Place::file(&self.path).invalid(message));
                }
                (Some(column), None) => return Ok(Some(column)),
                (None, _) => {}
            }
        }
        Ok(None)
    }

    pub(super) fn missing(&self, name: &str) -> Error {
        if !self.has_header {
            let message = format!("there is no header; add one that names the column `{name}`");
            return Place::file(&self.path).invalid(message);
        }
        let columns = self.names.iter().filter(|name| !name.is_empty()).cloned().collect();
        Error::MissingColumn { path: self.path.clone(), name: name.into(), columns }
    }

    pub(super) fn place(&self, line: usize, column: usize) -> Place {
        let place = Place::file(&self.path).line(line);
        match self.names[column].as_str() {
            "" => place.column((column + 1).to_string()),
            name => place.column(name),
        }
    }
}

fn sample(text: &str, syntax: Syntax) -> Vec<Row> {
    let mut rows = Vec::new();
    let mut cell_count = 0;
    // The error only says that the sample is big enough.
    let _ = syntax.rows(text, |start, cells| {
        cell_count += cells.len();
        let cells = cells.iter().take(MAX_COLUMNS + 1).map(str::to_owned).collect();
        rows.push(Row { start, cells });
        let is_enough = rows.len() == SAMPLE_ROWS || (rows.len() > 4 && cell_count > 1 << 16);
        if is_enough { Err(()) } else { Ok(()) }
    });
    rows
}

/// The commonest value, the larger on a tie, and how often it occurs.
fn mode(values: impl Iterator<Item = usize>) -> (usize, usize) {
    let mut counts = BTreeMap::new();
    values.for_each(|value| *counts.entry(value).or_insert(0) += 1);
    counts.into_iter().max_by_key(|&(_, count)| count).unwrap_or((0, 0))
}

/// The separator that gives the most rows the same number of cells, with the rows that it gives.
fn best_syntax(text: &str, line_end: u8) -> (Syntax, Vec<Row>) {
    let try_with = |separator| {
        let syntax = Syntax { separator, line_end };
        (syntax, sample(text, syntax))
    };
    let agreement = |rows: &[Row]| {
        let widths = rows.iter().map(|row| row.cells.len());
        let (_, count) = mode(widths.clone().filter(|&width| width > 1));
        // A name above `0,5` and `1,5` is one column, not a title above two.
        let first_split = rows.iter().position(|row| row.cells.len() > 1);
        let is_one_column = first_split.is_some_and(|at| {
            at > 0 && is_number(&rows[at].cells.join(",")) && !rows[0].cells[0].starts_with('#')
        });
        let is_rare = count * 2 < rows.len() && rows.last().is_some_and(|row| row.cells.len() == 1);
        if is_one_column || is_rare { 0 } else { count }
    };
    // The last wins a tie: commas are the likeliest to be inside cells.
    let present = b"|,;\t".iter().filter(|&&byte| memchr::memchr(byte, text.as_bytes()).is_some());
    let best = present.map(|&byte| try_with(byte)).max_by_key(|(_, rows)| agreement(rows));
    best.filter(|(_, rows)| agreement(rows) > 0).unwrap_or_else(|| {
        // NumPy's `savetxt` separates with spaces. Otherwise there is one column.
        let (spaces, rows) = try_with(b' ');
        let is_matrix = rows.last().is_some_and(|row| row.extent() > 1 && row.is_all_numbers());
        if is_matrix && rows.iter().filter(|row| row.cells[0] != "#").all(Row::is_all_numbers) {
            (spaces, rows.into_iter().filter(|row| row.cells[0] != "#").collect())
        } else {
            try_with(0x1f)
        }
    })
}

/// How many rows come before the table: titles, comments, details of an export, or `sep=;`.
fn title_rows(rows: &[Row]) -> usize {
    let Some(first_wide) = rows.iter().position(|row| row.extent() > 1) else {
        return rows
            .iter()
            .take(rows.len() - 1)
            .take_while(|row| row.cells[0].starts_with("# "))
            .count();
    };
    let (usual, _) = mode(rows[first_wide..].iter().map(Row::extent));
    let is_full = |row: &Row| row.extent() >= usual.max(2) && !row.cells[0].ends_with(':');
    let is_comment = |row: &Row| row.extent() == 1 || row.cells[0].starts_with('#');
    match rows.iter().position(is_full) {
        // A short first row above full rows of data is a faulty header, to be reported as one.
        Some(at) if !rows[at].has_numbers() || rows[..at].iter().all(is_comment) => at,
        _ => first_wide,
    }
}

/// Whether the first row names the columns. It does unless it holds numbers where names would be.
fn is_header(first: &Row, next: Option<&Row>) -> bool {
    let cells = first.filled();
    let has_id = !is_number(&cells[0]);
    let values = &cells[usize::from(has_id)..];
    if !first.has_numbers() || !values.iter().all(|cell| is_number(cell) || is_missing(cell)) {
        return true;
    }
    // pandas numbers the columns that have no names, and classes are often numbers.
    let counts_from = |start: usize| values.iter().zip(start..).all(|(c, n)| *c == n.to_string());
    let are_whole = |cells: &[String]| cells.iter().all(|cell| cell.parse::<i64>().is_ok());
    let above_fractions = next.is_some_and(|row| {
        row.cells
            .iter()
            .skip(usize::from(has_id))
            .take(values.len())
            .all(|cell| cell.parse::<i64>().is_err())
    });
    cells[0].eq_ignore_ascii_case("id")
        || (counts_from(0) && (values.len() > 2 || cells[0].is_empty()))
        || ((counts_from(0) || counts_from(1)) && values.len() > 1 && above_fractions)
        || (has_id && values.len() > 1 && are_whole(values) && above_fractions)
}

fn column_names(header: &Row) -> Vec<String> {
    let name = |(column, cell): (usize, &String)| match cell.strip_prefix("# ") {
        // As NumPy's `savetxt` writes a header.
        Some(name) if column == 0 => name.to_owned(),
        // As pandas saves an unnamed index that it has read back.
        _ if cell.starts_with("Unnamed: ") => String::new(),
        _ => cell.clone(),
    };
    header.filled().iter().enumerate().map(name).collect()
}

/// Each column's decimal mark: what its own cells prove, or else what the other columns agree on.
fn decimal_marks(text: &str, syntax: Syntax, width: usize) -> Vec<Mark> {
    let mut seen = vec![(false, false); width];
    let has_semicolons = syntax.separator == b';';
    if has_semicolons || text.contains(if syntax.separator == b',' { '"' } else { ',' }) {
        let Ok(()) = syntax.rows(text, |_, cells| {
            for ((point, comma), cell) in seen.iter_mut().zip(cells.iter()) {
                let mark = evidence(cell);
                (*point, *comma) = (*point || mark == Mark::Point, *comma || mark == Mark::Comma);
            }
            Ok::<(), std::convert::Infallible>(())
        });
    } else if text.contains('.') {
        return vec![Mark::Point; width];
    }
    let overall = seen.iter().fold((false, false), |all, own| (all.0 || own.0, all.1 || own.1));
    let mark = |own: &(bool, bool)| match if *own == (false, false) { overall } else { *own } {
        (true, false) => Mark::Point,
        (false, true) => Mark::Comma,
        _ if has_semicolons => Mark::Doubtful,
        _ => Mark::Unknown,
    };
    seen.iter().map(mark).collect()
}
