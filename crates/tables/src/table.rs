//! A table in memory.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, Int64Array, RecordBatch};
use arrow_schema::{DataType, Schema};

use crate::arrow::metadata::Metadata;
use crate::arrow::typed::Typed;
use crate::column::{Cells, Column, Field};
use crate::error::{Error, Place, listed};
use crate::names::are_alike;
use crate::origin::Origin;

/// What the first row of a text file turned out to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Header {
    /// The columns' names.
    Present,
    /// Data.
    Absent,
    /// Numbers such as `0,1,2`, which may be either. Until that is settled they are the first row.
    Doubtful,
}

/// Columns of text, numbers or lists, from a file of any format or from a data frame.
///
/// Typed columns stay the Arrow arrays that they came as, and text stays packed as it was read.
/// A clone shares the cells.
#[derive(Clone, Debug)]
pub struct Table {
    origin: Origin,
    rows: usize,
    header: Header,
    fields: Vec<Field>,
}

impl Table {
    /// A table of `fields`, each with a cell for each of the `rows`.
    pub fn new(origin: Origin, rows: usize, header: Header, fields: Vec<Field>) -> Self {
        Self { origin, rows, header, fields }
    }

    /// The table that some Arrow batches of one `schema` make up. Errors call it `name`.
    ///
    /// Nothing is copied. A struct's fields become columns such as `image.path`, and a pandas index
    /// comes first.
    pub fn from_batches(
        name: impl Into<PathBuf>,
        schema: &Schema,
        batches: &[RecordBatch],
    ) -> Self {
        let chunks = |column| batches.iter().map(|batch| batch.column(column).clone()).collect();
        let rows = batches.iter().map(RecordBatch::num_rows).sum();
        Self::from_chunks(name, schema, rows, (0..schema.fields().len()).map(chunks).collect())
    }

    /// [`from_batches`](Self::from_batches), for `columns` that are each in chunks of their own.
    pub fn from_chunks(
        name: impl Into<PathBuf>,
        schema: &Schema,
        rows: usize,
        columns: Vec<Vec<ArrayRef>>,
    ) -> Self {
        let metadata = Metadata::of(schema);
        let mut fields = Vec::new();
        if let Some((name, start, step)) = metadata.range_index(rows) {
            let numbers = (0..rows as i64).map(|row| start.wrapping_add(row.wrapping_mul(step)));
            let index = Arc::new(Int64Array::from_iter_values(numbers));
            add_typed(&mut fields, name, Typed::new(DataType::Int64, vec![index]));
        }
        for (field, chunks) in schema.fields().iter().zip(columns) {
            let mut typed = Typed::new(field.data_type().clone(), chunks);
            typed.value_names = metadata.class_names(field.name());
            add_typed(&mut fields, field.name(), typed);
        }
        // Nameless columns come first, as in a CSV file.
        fields.sort_by_key(|field| !field.name.is_empty());
        Self { origin: Origin::new(name), rows, header: Header::Present, fields }
    }

    /// A table of one column that has no name.
    pub fn from_array(name: impl Into<PathBuf>, array: ArrayRef) -> Self {
        let (rows, mut fields) = (array.len(), Vec::new());
        add_typed(&mut fields, "", Typed::new(array.data_type().clone(), vec![array]));
        Self { origin: Origin::new(name), rows, header: Header::Absent, fields }
    }

    /// Where the rows came from.
    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    /// The file that it came from, or its name.
    pub fn path(&self) -> &Path {
        self.origin.path()
    }

    /// The number of rows of data.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// What the first row was.
    pub fn header(&self) -> Header {
        self.header
    }

    /// Whether the columns have names. If not, every name is empty.
    pub fn has_header(&self) -> bool {
        self.header == Header::Present
    }

    /// The columns from left to right, but for those that the header leaves without a name.
    pub fn columns(&self) -> impl Iterator<Item = Column<'_>> + Clone {
        self.every_column().filter(|column| !self.has_header() || !column.name().is_empty())
    }

    /// The columns from left to right, named or not.
    pub fn every_column(&self) -> impl ExactSizeIterator<Item = Column<'_>> + Clone {
        (0..self.fields.len()).map(|position| self.at(position))
    }

    /// The column at a position.
    ///
    /// # Panics
    /// If there is none.
    pub fn at(&self, position: usize) -> Column<'_> {
        Column { field: &self.fields[position], origin: &self.origin, position, rows: self.rows }
    }

    /// The unnamed first column that pandas and R write, if there is one.
    ///
    /// A frame that was saved, read back and saved again has several. The last is its own.
    pub fn index(&self) -> Option<Column<'_>> {
        let nameless = self.every_column().take_while(|column| column.name().is_empty());
        let filled = nameless.filter(|column| column.texts().any(|text| !text.is_empty()));
        self.has_header().then(|| filled.last()).flatten()
    }

    /// The column with this name. Case, spaces, hyphens and underscores count only if they must,
    /// and `image` also finds `data.image`.
    ///
    /// # Errors
    /// If there is no such column, or there are two.
    pub fn column(&self, name: &str) -> Result<Column<'_>, Error> {
        self.named(name)?.ok_or_else(|| self.missing(name))
    }

    /// The column that a user means by `name`, as [`column`](Self::column) finds it.
    pub(crate) fn named(&self, name: &str) -> Result<Option<Column<'_>>, Error> {
        let is_nested = |own: &str| own.rsplit_once('.').is_some_and(|(_, last)| last == name);
        match self.find(&[name])? {
            None => self.only_match(name, &is_nested),
            found => Ok(found),
        }
    }

    /// The column with the first of these names that the table has, whatever its case, spaces,
    /// hyphens and underscores.
    ///
    /// # Errors
    /// If two columns have that name.
    pub fn find(&self, names: &[&str]) -> Result<Option<Column<'_>>, Error> {
        for &name in names {
            let found = match self.only_match(name, &|own| own == name)? {
                None => self.only_match(name, &|own| are_alike(own, name))?,
                exact => exact,
            };
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// The column for a role: the one with the first of its `aliases`, or else the only one with
    /// any of them.
    ///
    /// # Errors
    /// If there are several. The message says to name one with `option`.
    pub fn find_role(&self, aliases: &[&str], option: &str) -> Result<Option<Column<'_>>, Error> {
        let mut found = Vec::new();
        for (rank, alias) in aliases.iter().enumerate() {
            match self.find(&[alias])? {
                Some(column) if rank == 0 => return Ok(Some(column)),
                column => found.extend(column),
            }
        }
        match found[..] {
            [] => Ok(None),
            [only] => Ok(Some(only)),
            _ => Err(self.ambiguous(&found, aliases[0], option)),
        }
    }

    /// "Each of these columns may hold the `role`; name the right one with `option`".
    pub(crate) fn ambiguous(&self, columns: &[Column<'_>], role: &str, option: &str) -> Error {
        let shown = |column: &Column<'_>| match column.name() {
            "" => "index".to_owned(),
            name => name.to_owned(),
        };
        let names = listed(&columns.iter().map(shown).collect::<Vec<_>>());
        let message = format!("each of {names} may hold the {role}; name the right one {option}");
        self.origin.whole().invalid(message)
    }

    fn only_match(
        &self,
        name: &str,
        matches: &dyn Fn(&str) -> bool,
    ) -> Result<Option<Column<'_>>, Error> {
        let mut found = self.every_column().filter(|column| matches(column.name()));
        match (found.next(), found.next()) {
            (only, None) => Ok(only),
            _ => {
                let message = format!("two columns are called `{name}`; rename one");
                Err(self.origin.whole().invalid(message))
            }
        }
    }

    pub(crate) fn missing(&self, name: &str) -> Error {
        if !self.has_header() {
            let message = format!("there is no header; add one that names the column `{name}`");
            return self.origin.whole().invalid(message);
        }
        let columns = self.columns().map(|column| column.name().to_owned()).collect();
        Error::MissingColumn { path: self.path().into(), name: name.into(), columns }
    }

    /// The file and line of a row, to make an error about it.
    pub fn place(&self, row: usize) -> Place {
        self.origin.place(row)
    }

    /// The same table, with no more than this many rows.
    pub fn first_rows(&self, rows: usize) -> Self {
        let mut first = Self { rows: rows.min(self.rows), ..self.clone() };
        for field in &mut first.fields {
            if let Cells::Typed(typed) = &mut field.cells {
                *typed = typed.first_rows(rows).into();
            }
        }
        first
    }

    /// The same text, with its first row as the columns' names.
    pub(crate) fn with_first_row_as_header(&self) -> Self {
        let (origin, rows) = (self.origin.without_first_row(), self.rows - 1);
        let mut table = Self { origin, rows, header: Header::Present, fields: self.fields.clone() };
        for (field, column) in table.fields.iter_mut().zip(self.every_column()) {
            field.name = column.text(0).into();
            if let Cells::Text { first, step, .. } = &mut field.cells {
                *first += *step;
            }
        }
        table
    }

    /// Takes a column's cells away, so that they are freed once the caller is done with them.
    pub(crate) fn take(&mut self, position: usize) -> Field {
        let unread = Field::unread(&self.fields[position].name);
        std::mem::replace(&mut self.fields[position], unread)
    }
}

/// Adds a column, or one for each field of a struct.
fn add_typed(fields: &mut Vec<Field>, name: &str, typed: Typed) {
    let DataType::Struct(children) = &typed.kind else {
        let is_index = name.starts_with("__index_level_") || name.starts_with("Unnamed: ");
        let name = if is_index { "" } else { name.trim() };
        return fields.push(Field { name: name.into(), cells: Cells::Typed(typed.into()) });
    };
    for (position, child) in children.iter().enumerate() {
        // Flattening marks a field as missing wherever its struct is.
        let of_chunk = |chunk: &ArrayRef| chunk.as_struct().flatten().1.swap_remove(position);
        let chunks = typed.chunks.iter().map(of_chunk).collect();
        let name = format!("{name}.{}", child.name());
        add_typed(fields, &name, Typed::new(child.data_type().clone(), chunks));
    }
}
