//! The columns of a Parquet or Arrow file.

use std::io;
use std::path::Path;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, Int64Array, RecordBatch, StringArray, UInt64Array};
use faultrank_tables::arrow_schema::{DataType, Schema, SchemaRef};
use faultrank_tables::{Column, Table};

use crate::input::invalid;

/// Each field of a schema, in chunks.
pub(crate) struct Columns {
    pub(super) schema: SchemaRef,
    pub(super) rows: usize,
    pub(super) chunks: Vec<Vec<ArrayRef>>,
}

impl Columns {
    /// Checks that the columns are as long as each other.
    pub(super) fn new(
        schema: SchemaRef,
        rows: usize,
        chunks: Vec<Vec<ArrayRef>>,
    ) -> io::Result<Self> {
        if chunks.iter().any(|column| column.iter().map(|chunk| chunk.len()).sum::<usize>() != rows)
        {
            return Err(invalid("its columns differ in length; save it again"));
        }
        Ok(Self { schema, rows, chunks })
    }

    pub(crate) fn to_table(&self, path: &Path) -> Table {
        Table::from_chunks(path, &self.schema, self.rows, self.chunks.clone())
    }

    /// One batch, in which these rows have new values in `column`, which is of this table.
    pub(crate) fn edited(
        self,
        column: Column<'_>,
        changes: &[(usize, String)],
    ) -> io::Result<RecordBatch> {
        let whole = |chunks: &Vec<ArrayRef>| {
            arrow_select::concat::concat(&Vec::from_iter(chunks.iter().map(|chunk| &**chunk)))
        };
        let mut arrays: Vec<_> =
            self.chunks.iter().map(whole).collect::<Result<_, _>>().map_err(invalid)?;
        let position = self.schema.index_of(column.name()).map_err(|_| {
            invalid(format!(
                "`{}` is within another column; write a .csv file instead",
                column.name()
            ))
        })?;
        let array = with_changes(&arrays[position], column, changes)?;
        let mut fields = self.schema.fields().to_vec();
        let field = (*fields[position]).clone().with_data_type(array.data_type().clone());
        fields[position] = field.with_nullable(true).into();
        arrays[position] = array;
        let schema = Schema::new_with_metadata(fields, self.schema.metadata().clone());
        RecordBatch::try_new(schema.into(), arrays).map_err(invalid)
    }
}

/// A value that another row has is copied from there, which keeps the column's type, whatever it is.
/// One that no row has makes it a column of whole numbers or of text.
fn with_changes(
    array: &ArrayRef,
    column: Column<'_>,
    changes: &[(usize, String)],
) -> io::Result<ArrayRef> {
    let rows_by_text: std::collections::HashMap<&str, u64> = column.texts().zip(0..).collect();
    let mut texts: Vec<&str> = column.texts().collect();
    changes.iter().for_each(|(row, value)| texts[*row] = value);
    let source = |(row, text): (usize, &&str)| match *text {
        same if same == column.text(row) => Some(Some(row as u64)),
        "" => Some(None),
        other => rows_by_text.get(other).copied().map(Some),
    };
    if let Some(sources) = texts.iter().enumerate().map(source).collect::<Option<UInt64Array>>() {
        return arrow_select::take::take(array, &sources, None).map_err(invalid);
    }
    let filled = texts.iter().map(|text| Some(*text).filter(|text| !text.is_empty()));
    let numbers: Result<Int64Array, _> =
        filled.clone().map(|text| text.map(str::parse::<i64>).transpose()).collect();
    Ok(match numbers {
        Ok(numbers) if array.data_type().is_numeric() => Arc::new(numbers),
        _ => Arc::new(StringArray::from_iter(filled)),
    })
}

/// The text of an array whose rows point at shared values, as if each had its own. Readers check
/// that it is not out of all proportion to the file.
pub(super) fn shared_bytes(array: &dyn Array) -> u64 {
    let lengths = |views: &[u128]| views.iter().map(|&view| u64::from(view as u32)).sum();
    match array.data_type() {
        DataType::Utf8View => lengths(array.as_string_view().views()),
        DataType::BinaryView => lengths(array.as_binary_view().views()),
        DataType::Dictionary(..) => {
            let values = array.as_any_dictionary().values();
            let stored = (values.get_buffer_memory_size() / values.len().max(1)) as u64;
            stored.max(shared_bytes(values) / values.len().max(1) as u64) * array.len() as u64
        }
        DataType::Struct(_) => {
            array.as_struct().columns().iter().map(|child| shared_bytes(child)).sum()
        }
        DataType::List(_) => shared_bytes(array.as_list::<i32>().values()),
        DataType::LargeList(_) => shared_bytes(array.as_list::<i64>().values()),
        _ => 0,
    }
}
