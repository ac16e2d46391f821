//! JSON records as a table.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use faultrank_tables::number::{Mark, is_number};
use faultrank_tables::{Error, Field, Grid, Header, Origin, Place, Table};
use indexmap::IndexMap;
use rayon::prelude::*;
use serde_json::value::RawValue;

use super::record::{self, Cell};
use crate::csv::MAX_COLUMNS;
use crate::input::{check_cells, too_large};

const MAX_RECORD: usize = 16 << 20;

/// The text that is parsed at a time, on all threads.
const BATCH: usize = 4 << 20;

struct Record<'a> {
    line: u32,
    json: &'a str,
}

/// A table with a row for each record. An object within one gives columns such as `data.image`.
pub(crate) fn read(path: &Path, text: &str) -> Result<Table, Error> {
    let records = records(path, text)?;
    if let [only] = &records[..]
        && text.trim_start().starts_with('{')
        && record::holds_columns(only.json)
    {
        return Err(Place::file(path).invalid(
            "this JSON is one object of lists or of objects; save a record for each row, as \
             `to_json(orient=\"records\", lines=True)` does in pandas",
        ));
    }
    let mut columns =
        Columns { grids: IndexMap::new(), rows: 0, path, file_size: text.len() as u64 };
    let batch = (BATCH * records.len() / text.len().max(1)).max(1);
    for records in records.chunks(batch) {
        let parsed: Vec<_> = records.par_iter().map(|record| record.cells(path)).collect();
        for (record, cells) in records.iter().zip(parsed) {
            columns.add_row(cells?, record)?;
        }
    }
    let has_names = columns.grids.keys().any(|name| !name.is_empty());
    let field =
        |(name, grid): (String, Grid)| Field::text(&name, &Arc::new(grid), 0, 1, Mark::Unknown);
    let fields = columns.grids.into_iter().map(field).collect();
    let origin = Origin::new(path)
        .with_lines(records.iter().map(|record| record.line).collect(), Vec::new());
    Ok(Table::new(
        origin,
        records.len(),
        if has_names { Header::Present } else { Header::Absent },
        fields,
    ))
}

/// The values on their own lines, or the items of the one array.
fn records<'a>(path: &Path, text: &'a str) -> Result<Vec<Record<'a>>, Error> {
    let first_line = text.trim_start().lines().next().unwrap_or("").trim_end();
    let is_lines =
        first_line.starts_with('{') && serde_json::from_str::<&RawValue>(first_line).is_ok();
    let values: Vec<&str> = if is_lines {
        text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()).collect()
    } else {
        let stream = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
        let values: Result<Vec<_>, _> = stream.collect();
        let values = values.and_then(|values| match values[..] {
            [array] if array.get().starts_with('[') => serde_json::from_str(array.get()),
            _ => Ok(values),
        });
        let values =
            values.map_err(|cause| malformed(Place::file(path).line(cause.line()), &cause))?;
        values.into_iter().map(RawValue::get).collect()
    };
    let (mut line, mut counted) = (1, 0);
    let numbered = values.into_iter().map(|json| {
        let start = span(text, json).start;
        line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted..start]).count() as u32;
        counted = start;
        Record { line, json }
    });
    Ok(numbered.collect())
}

/// Where `part`, which is borrowed from `text`, is in it.
fn span(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

fn malformed(place: Place, cause: &serde_json::Error) -> Error {
    let cause = cause.to_string();
    let (reason, _) = cause.split_once(" at line ").unwrap_or((&cause, ""));
    let hint = if reason == "expected value" { "; if it has NaN, write null instead" } else { "" };
    place.invalid(format!("this is not valid JSON: {reason}{hint}"))
}

impl<'a> Record<'a> {
    fn place(&self, path: &Path) -> Place {
        Place::file(path).line(self.line as usize)
    }

    fn cells(&self, path: &Path) -> Result<Vec<Cell<'a>>, Error> {
        if self.json.len() > MAX_RECORD {
            return Err(self.place(path).invalid("a record is over the limit of 16 MiB"));
        }
        record::cells(self.json).map_err(|cause| malformed(self.place(path), &cause))
    }
}

/// The columns so far, each with a cell for each of the `rows`.
struct Columns<'a> {
    grids: IndexMap<String, Grid>,
    rows: usize,
    path: &'a Path,
    file_size: u64,
}

impl Columns<'_> {
    fn add_row(&mut self, cells: Vec<Cell<'_>>, record: &Record<'_>) -> Result<(), Error> {
        let mut texts = Vec::with_capacity(cells.len());
        for (guess, cell) in cells.iter().enumerate() {
            let text = cell.text().map_err(|cause| malformed(record.place(self.path), &cause))?;
            texts.push((self.position(&cell.name, guess)?, text));
        }
        // Values under one name, such as those of two annotations, are one value if they agree.
        texts.sort();
        texts.dedup();
        for same in texts.chunk_by(|a, b| a.0 == b.0) {
            let grid = &mut self.grids[same[0].0];
            match same {
                [(_, only)] => grid.push(only),
                _ => grid.push(
                    &serde_json::Value::from_iter(same.iter().map(|own| &*own.1)).to_string(),
                ),
            }
        }
        self.rows += 1;
        for grid in self.grids.values_mut() {
            if grid.cells() < self.rows {
                grid.push("");
            }
            if grid.bytes() > Grid::MAX_BYTES {
                return Err(Error::read(self.path, too_large(Grid::MAX_BYTES)));
            }
        }
        self.check_size()
    }

    /// The position of a column, which is most likely the `guess`. A new one is added.
    fn position(&mut self, name: &str, guess: usize) -> Result<usize, Error> {
        if self.grids.get_index(guess).is_some_and(|(own, _)| own == name) {
            return Ok(guess);
        }
        if let Some(position) = self.grids.get_index_of(name) {
            return Ok(position);
        }
        self.check_size()?;
        let mut grid = Grid::default();
        (0..self.rows).for_each(|_| grid.push(""));
        Ok(self.grids.insert_full(name.to_owned(), grid).0)
    }

    /// Records with ever new keys would need memory for the square of their number.
    fn check_size(&self) -> Result<(), Error> {
        const CELL_BYTES: u64 = 10;
        if self.grids.len() > MAX_COLUMNS {
            return Err(Place::file(self.path).invalid("it is over the limit of 262,144 columns"));
        }
        let bytes = CELL_BYTES * self.rows as u64 * self.grids.len() as u64;
        // JSON is not packed, so its cells may take only 20 times its size where others take 200.
        check_cells(self.file_size / 10, bytes).map_err(|cause| Error::read(self.path, cause))
    }
}

/// The spans of `text` to replace, so that these rows get new values under `name`.
pub(crate) fn edit(
    path: &Path,
    text: &str,
    name: &str,
    changes: &[(usize, String)],
) -> Result<Vec<(Range<usize>, String)>, Error> {
    let (records, mut edits) = (records(path, text)?, Vec::new());
    for (row, value) in changes {
        let mut cells = records[*row].cells(path)?;
        cells.retain(|cell| cell.name == name);
        if cells.is_empty() {
            let message =
                format!("this record has no `{name}` to change; write a .csv file instead");
            return Err(records[*row].place(path).invalid(message));
        }
        for cell in cells {
            let is_bare = is_number(value) || matches!(value.as_str(), "true" | "false");
            let json = match value.as_str() {
                "" => "null".to_owned(),
                bare if is_bare && !cell.json.starts_with('"') => bare.to_owned(),
                text => serde_json::Value::from(text).to_string(),
            };
            edits.push((span(text, cell.json), json));
        }
    }
    Ok(edits)
}
