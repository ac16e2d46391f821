//! Excel workbooks. A sheet is rendered as text, so that titles, headers and blank rows are read
//! exactly as in a CSV file.

use std::io::{self, Read, Seek};
use std::path::Path;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use faultrank_tables::Grid;
use faultrank_tables::number::is_number;
use zip::ZipArchive;

use crate::array::Member;
use crate::input::{Seekable, check_expansion, invalid};

pub(crate) const SEPARATOR: u8 = b'\t';

/// The most XML that a workbook may unpack to, and the most text that a sheet may render as.
const MAX_XML: u64 = 1 << 30;
const MAX_TEXT: u64 = 128 << 20;

/// The most that the texts which cells share may unpack to. They are all held in memory.
const MAX_SHARED_TEXTS: u64 = 128 << 20;

type Workbook = Xlsx<Box<dyn Seekable>>;

/// The wanted sheet, with a line for each row and tabs between its cells.
pub(crate) fn as_text(
    mut archive: ZipArchive<Box<dyn Seekable>>,
    packed: u64,
    member: Member<'_>,
    path: &Path,
) -> io::Result<Vec<u8>> {
    check_size(&mut archive, packed)?;
    let mut file = archive.into_inner();
    file.rewind()?;
    let mut workbook = Xlsx::new(file).map_err(damaged)?;
    let mut sheets = Vec::new();
    for sheet in workbook.sheets_metadata().to_vec() {
        let is_offered = sheet.visible == SheetVisible::Visible || member.named.is_some();
        if sheet.typ == SheetType::WorkSheet
            && is_offered
            && (member.named.is_some() || may_be_table(&mut workbook, &sheet.name)?)
        {
            sheets.push(sheet.name);
        }
    }
    if sheets.is_empty() {
        return Err(invalid("no sheet holds a table"));
    }
    let sheet = &sheets[member.choose(&sheets, "sheet", path)?];
    Cells::read(&mut workbook, sheet)?.render()
}

/// Unpacks everything once, since the sizes that an archive states may be false.
fn check_size(archive: &mut ZipArchive<Box<dyn Seekable>>, packed: u64) -> io::Result<()> {
    let mut total = 0;
    for position in 0..archive.len() {
        let file = archive.by_index(position)?;
        let is_sheet = file.name()?.contains("worksheets/");
        let (size, limit) = (file.size(), if is_sheet { MAX_XML } else { MAX_SHARED_TEXTS });
        total += size.min(MAX_XML + 1);
        check_expansion(packed, total)?;
        if size > limit || total > MAX_XML {
            return Err(over_limit());
        }
        if io::copy(&mut file.take(size + 1), &mut io::sink())? > size {
            return Err(damaged("a part is longer than it says"));
        }
    }
    Ok(())
}

/// Whether a sheet is more than empty, or a few lines of prose such as a "Read me".
fn may_be_table(workbook: &mut Workbook, sheet: &str) -> io::Result<bool> {
    const MOST_LINES: usize = 20;
    let mut reader = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
    let (mut rows, mut has_sentence) = (Vec::new(), false);
    while let Some(cell) = reader.next_cell().map_err(damaged)? {
        let (text, (row, _)) = (text(cell.get_value()), cell.get_position());
        if text.is_empty() {
            continue;
        }
        if rows.contains(&row) || rows.len() == MOST_LINES || is_number(&text) {
            return Ok(true);
        }
        rows.push(row);
        has_sentence |= text.split_whitespace().count() > 3;
    }
    Ok(!rows.is_empty() && !has_sentence)
}

/// The cells that hold something.
#[derive(Default)]
struct Cells {
    texts: Grid,
    /// Each one's row and column.
    places: Vec<(u32, u32)>,
}

impl Cells {
    fn read(workbook: &mut Workbook, sheet: &str) -> io::Result<Self> {
        let mut cells = Self::default();
        let mut reader = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
        while let Some(cell) = reader.next_cell().map_err(damaged)? {
            let text = text(cell.get_value());
            if cells.places.last().is_some_and(|&last| last >= cell.get_position()) {
                return Err(damaged("its cells are out of order"));
            }
            if !text.trim().is_empty() {
                cells.texts.push(&text);
                cells.places.push(cell.get_position());
            }
            if cells.texts.bytes() + 4 * cells.places.len() as u64 > MAX_TEXT {
                return Err(over_limit());
            }
        }
        Ok(cells)
    }

    fn render(&self) -> io::Result<Vec<u8>> {
        let (Some(&(first_row, _)), Some(&(last_row, _))) =
            (self.places.first(), self.places.last())
        else {
            return Ok(Vec::new());
        };
        let columns = || self.places.iter().map(|&(_, column)| column);
        let columns = columns().min().unwrap_or(0)..=columns().max().unwrap_or(0);
        let width = u64::from(columns.end() - columns.start()) + 1;
        if (u64::from(last_row) + 1).saturating_mul(width) > MAX_TEXT / 4 {
            return Err(over_limit());
        }
        // Empty lines above the table keep each row on the line of its number.
        let mut text = vec![b'\n'; first_row as usize];
        let mut cells = self.places.iter().enumerate().peekable();
        for row in first_row..=last_row {
            for column in columns.clone() {
                if let Some((cell, _)) = cells.next_if(|&(_, &place)| place == (row, column)) {
                    push_cell(&mut text, self.texts.get(cell));
                }
                text.push(if column == *columns.end() { b'\n' } else { SEPARATOR });
            }
        }
        Ok(text)
    }
}

fn push_cell(text: &mut Vec<u8>, cell: &str) {
    if cell.contains(['\t', '"', '\n', '\r']) {
        text.extend(format!("\"{}\"", cell.replace('"', "\"\"")).bytes());
    } else {
        text.extend(cell.bytes());
    }
}

/// A cell's value, not its display. A span of time is a number of seconds.
fn text(value: &DataRef<'_>) -> String {
    const SECONDS_IN_DAY: f64 = 86_400.0;
    match value {
        DataRef::Empty => String::new(),
        DataRef::Int(integer) => integer.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
        DataRef::Error(error) => error.to_string(),
        DataRef::DateTime(time) => {
            match time.as_datetime().filter(|_| time.is_datetime() && time.as_f64() >= 1.0) {
                Some(moment) => moment.to_string().trim_end_matches(" 00:00:00").to_owned(),
                None => ((time.as_f64() * SECONDS_IN_DAY * 1e3).round() / 1e3).to_string(),
            }
        }
    }
}

fn damaged(cause: impl std::fmt::Display) -> io::Error {
    invalid(format!("the workbook is damaged ({cause}); save it again"))
}

fn over_limit() -> io::Error {
    let message = "the workbook is over the limit of 1 GiB of XML, or 128 MiB of cells in a sheet; \
                   save the table as CSV or Parquet";
    io::Error::new(io::ErrorKind::FileTooLarge, message)
}
