//! A result's table, for Python to take as arrays or through Arrow.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_array::{Array, ArrayRef, Int64Array, RecordBatch, RecordBatchIterator};
use faultrank::tables::arrow_schema::DataType;
use faultrank::tables::{Records, Value};
use numpy::IntoPyArray;
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

/// The rows that a table's text shows.
const SHOWN: usize = 10;

/// The columns of a result, with what was said about it.
#[pyclass(frozen, module = "faultrank._native")]
pub(crate) struct Table {
    batch: RecordBatch,
    /// The rows that the preview shows.
    first: Records<'static>,
    /// What was read, and what was found, in a line each.
    #[pyo3(get)]
    summary: Vec<String>,
    /// What the user should know.
    #[pyo3(get)]
    notes: Vec<String>,
}

impl Table {
    pub(crate) fn new(records: &Records<'_>) -> Self {
        let mut first = Records::new(records.header());
        for row in records.rows().take(SHOWN) {
            first.push(row.iter().cloned().map(Value::into_owned));
        }
        Self {
            batch: with_whole_ids(records.to_batch()),
            first,
            summary: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// Adds a line to the summary.
    pub(crate) fn with_summary(mut self, line: impl ToString) -> Self {
        self.summary.push(line.to_string());
        self
    }

    /// Adds notes.
    pub(crate) fn with_notes(mut self, notes: impl IntoIterator<Item = impl ToString>) -> Self {
        self.notes.extend(texts(notes));
        self
    }
}

pub(crate) fn texts(notes: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    notes.into_iter().map(|note| note.to_string()).collect()
}

/// Ids that are all plain whole numbers become numbers, so that they can index an array.
fn with_whole_ids(batch: RecordBatch) -> RecordBatch {
    let mut columns = Vec::new();
    for (field, array) in batch.schema_ref().fields().iter().zip(batch.columns()) {
        let is_id = matches!(field.name().as_str(), "id" | "row");
        let numbers = if is_id { as_whole_numbers(array) } else { None };
        columns.push((field.name(), numbers.unwrap_or_else(|| array.clone()), true));
    }
    RecordBatch::try_from_iter_with_nullable(columns).expect("the columns are as long as before")
}

/// `None` unless every text is a number exactly as it would be written, as `007` is not.
fn as_whole_numbers(texts: &ArrayRef) -> Option<ArrayRef> {
    let mut numbers = Vec::with_capacity(texts.len());
    for text in texts.as_string_opt::<i32>()? {
        let number: i64 = text?.parse().ok()?;
        if number.to_string() != text? {
            return None;
        }
        numbers.push(number);
    }
    Some(Arc::new(Int64Array::from(numbers)))
}

#[pymethods]
impl Table {
    /// The columns' names.
    #[getter]
    fn names(&self) -> Vec<String> {
        self.batch.schema_ref().fields().iter().map(|field| field.name().clone()).collect()
    }

    /// The first rows as text.
    #[getter]
    fn preview(&self) -> String {
        self.first.to_string()
    }

    fn __len__(&self) -> usize {
        self.batch.num_rows()
    }

    /// An array of numbers, with NaN for those that are missing, or else a list.
    fn column<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
        let array =
            self.batch.column_by_name(name).ok_or_else(|| PyKeyError::new_err(name.to_owned()))?;
        let numbers = |values: &mut dyn Iterator<Item = Option<f64>>| {
            Vec::from_iter(values.map(|value| value.unwrap_or(f64::NAN)))
                .into_pyarray(py)
                .into_any()
        };
        Ok(match (array.data_type(), array.null_count()) {
            (DataType::Int64, 0) => {
                array.as_primitive::<Int64Type>().values().to_vec().into_pyarray(py).into_any()
            }
            (DataType::Int64, _) => numbers(
                &mut array.as_primitive::<Int64Type>().iter().map(|value| Some(value? as f64)),
            ),
            (DataType::Float64, _) => numbers(&mut array.as_primitive::<Float64Type>().iter()),
            (DataType::Boolean, 0) => {
                Vec::from_iter(array.as_boolean().values()).into_pyarray(py).into_any()
            }
            (DataType::Boolean, _) => Vec::from_iter(array.as_boolean()).into_bound_py_any(py)?,
            _ => Vec::from_iter(array.as_string::<i32>()).into_bound_py_any(py)?,
        })
    }

    /// The columns as a stream of Arrow's PyCapsule interface.
    fn arrow_stream<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyCapsule>> {
        let batches = RecordBatchIterator::new([Ok(self.batch.clone())], self.batch.schema());
        PyCapsule::new_with_value(
            py,
            FFI_ArrowArrayStream::new(Box::new(batches)),
            c"arrow_array_stream",
        )
    }
}
