//! What a job is given: a table that may still be in its file, or an array.

use std::path::PathBuf;
use std::sync::Arc;

use arrow_array::Float64Array;
use faultrank_core::Matrix;

use crate::error::Error;
use crate::matrix;
use crate::origin::Origin;
use crate::table::Table;

/// The rows that the roles of columns are judged from.
pub const HEAD_ROWS: usize = 64;

/// A table whose first rows are known. The rest is read once it is clear what each column is for,
/// so that a large file of numbers never has to be held as text.
pub trait Source: Send {
    /// The columns, with up to [`HEAD_ROWS`] rows.
    fn head(&self) -> Table;

    /// Says whether the first row of a text file is the columns' names.
    fn set_header(&mut self, _has_header: bool) {}

    /// The whole table. Columns that are not at one of these `positions` may be left unread.
    ///
    /// # Errors
    /// If the rest of the file cannot be read.
    fn read(self: Box<Self>, positions: &[usize]) -> Result<Table, Error>;

    /// The columns at `numbers` as a matrix, and a table with those at `others`.
    ///
    /// # Errors
    /// As [`read`](Self::read), or if a cell is not a number.
    fn read_matrix(
        self: Box<Self>,
        numbers: &[usize],
        others: &[usize],
    ) -> Result<(Matrix<'static>, Table), Error> {
        let mut table = self.read(&[numbers, others].concat())?;
        Ok((matrix::gather(&mut table, numbers, others)?, table))
    }
}

impl Source for Table {
    fn head(&self) -> Table {
        self.first_rows(HEAD_ROWS)
    }

    fn read(self: Box<Self>, _: &[usize]) -> Result<Table, Error> {
        Ok(*self)
    }
}

/// A table or an array, before its columns have roles.
pub struct Data<'a> {
    pub(crate) content: Content<'a>,
    /// The one column to take, if the user chose it.
    pub(crate) column: Option<String>,
}

pub(crate) enum Content<'a> {
    Table(Box<dyn Source>),
    Array(Origin, Matrix<'a>),
}

impl<'a> Data<'a> {
    /// A table.
    pub fn table(source: impl Source + 'static) -> Self {
        Self { content: Content::Table(Box::new(source)), column: None }
    }

    /// An array, which is moved or borrowed and never copied. Errors call it `name`.
    pub fn array(name: impl Into<PathBuf>, values: impl Into<Matrix<'a>>) -> Self {
        Self { content: Content::Array(Origin::new(name), values.into()), column: None }
    }

    /// The same data with any lifetime, so that it can go beside data that is borrowed. Only a
    /// borrowed array is copied.
    pub fn into_owned<'b>(self) -> Data<'b> {
        let content = match self.content {
            Content::Table(source) => Content::Table(source),
            Content::Array(origin, Matrix::F32(values)) => {
                Content::Array(origin, values.into_owned().into())
            }
            Content::Array(origin, Matrix::F64(values)) => {
                Content::Array(origin, values.into_owned().into())
            }
        };
        Data { content, column: self.column }
    }

    /// Takes the values from one column of a table, such as a list of embeddings.
    #[must_use]
    pub fn only_column(self, name: impl Into<String>) -> Self {
        Self { column: Some(name.into()), ..self }
    }

    /// The first rows, if this is a table.
    pub fn head(&self) -> Option<Table> {
        match &self.content {
            Content::Table(source) => Some(source.head()),
            Content::Array(..) => None,
        }
    }

    /// Every row and column.
    ///
    /// # Errors
    /// If the file cannot be read, or this is an array of several columns.
    pub fn into_table(self) -> Result<Table, Error> {
        let source = self.into_source()?;
        let positions = Vec::from_iter(0..source.head().every_column().len());
        source.read(&positions)
    }

    pub(crate) fn into_source(self) -> Result<Box<dyn Source>, Error> {
        let (origin, values) = match self.content {
            Content::Table(source) => return Ok(source),
            Content::Array(origin, values) => (origin, values),
        };
        let values = values.view();
        let (rows, columns) = values.dim();
        if columns != 1 {
            return Err(origin.whole().invalid(format!(
                "it has {columns} columns; expected one value for each item (for one-hot rows, \
                 save their `argmax(1)`)"
            )));
        }
        let column = Float64Array::from_iter_values((0..rows).map(|row| values.get(row, 0)));
        Ok(Box::new(Table::from_array(origin.path(), Arc::new(column))))
    }
}

impl From<Table> for Data<'_> {
    fn from(table: Table) -> Self {
        Self::table(table)
    }
}

impl std::fmt::Debug for Data<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Data").field("column", &self.column).finish_non_exhaustive()
    }
}
