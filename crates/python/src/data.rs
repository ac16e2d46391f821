//! Python's arrays, frames and paths as the tables' data.
//!
//! `_data.py` has already reduced every object to one of the few kinds that are here.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

use arrow_array::ffi_stream::{FFI_ArrowArrayStream, RecordBatchStreamReader};
use arrow_array::{
    ArrayRef, BooleanArray, FixedSizeListArray, Float64Array, Int64Array, RecordBatch,
    RecordBatchReader, StringArray,
};
use faultrank::MatrixView;
use faultrank::ndarray::ArrayView1;
use faultrank::tables::arrow_schema::{DataType, Field};
use faultrank::tables::{ColumnOptions, Data, Table};
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyDict, PyString, PyTuple};

use crate::failure::Result;

/// An argument, which keeps any array that it borrows alive and unchanged by Rust.
pub(crate) enum Given<'py> {
    F32(PyReadonlyArray2<'py, f32>),
    F64(PyReadonlyArray2<'py, f64>),
    Table(Table),
    Path(PathBuf),
}

/// A [`Given`] that can cross to other threads.
#[derive(Clone)]
pub(crate) enum View<'a> {
    Array(MatrixView<'a>),
    Table(Table),
    Path(&'a std::path::Path),
}

impl<'py> Given<'py> {
    /// Errors will call it `name`.
    pub(crate) fn new(name: &str, object: &Bound<'py, PyAny>) -> Result<Self> {
        if let Ok(path) = object.cast::<PyString>() {
            return Ok(Self::Path(path.extract()?));
        }
        if let Ok(capsule) = object.cast::<PyCapsule>() {
            return Ok(Self::Table(from_stream(name, capsule)?));
        }
        if let Ok(columns) = object.cast::<PyDict>() {
            return Ok(Self::Table(from_columns(name, columns)?));
        }
        if let Ok(pair) = object.cast::<PyTuple>() {
            let (names, values) = pair.extract()?;
            return Ok(Self::Table(from_matrix(name, names, &values)?));
        }
        if let Ok(array) = object.extract() {
            return Ok(Self::F64(array));
        }
        match object.extract() {
            Ok(array) => Ok(Self::F32(array)),
            Err(_) => Ok(Self::Table(Table::from_array(name, column(object)?))),
        }
    }

    /// As [`new`](Self::new), unless the object is `None`.
    pub(crate) fn optional(name: &str, object: &Bound<'py, PyAny>) -> Result<Option<Self>> {
        (!object.is_none()).then(|| Self::new(name, object)).transpose()
    }

    pub(crate) fn view(&self) -> View<'_> {
        match self {
            Self::F32(array) => View::Array(MatrixView::F32(array.as_array())),
            Self::F64(array) => View::Array(MatrixView::F64(array.as_array())),
            Self::Table(table) => View::Table(table.clone()),
            Self::Path(path) => View::Path(path),
        }
    }
}

impl<'a> View<'a> {
    /// Whether any job with a fixed amount of work for each value is over within a moment.
    pub(crate) fn is_small(&self) -> bool {
        const MAX_ROWS: usize = 1000;
        const MAX_VALUES: usize = 50_000;
        let (rows, columns) = match self {
            Self::Array(values) => values.dim(),
            Self::Table(table) => (table.rows(), table.every_column().len()),
            Self::Path(_) => return false,
        };
        rows <= MAX_ROWS && rows * columns <= MAX_VALUES
    }

    /// The first of `aliases` is what errors call an array. A file's part is found by any of them.
    pub(crate) fn into_data(self, aliases: &[&str]) -> Result<Data<'a>> {
        Ok(match self {
            Self::Array(values) => Data::array(aliases[0], values),
            Self::Table(table) => table.into(),
            Self::Path(path) => faultrank::io::open(path, aliases)?.into_owned(),
        })
    }
}

/// Takes over a stream of Arrow's PyCapsule interface. The buffers stay the frame's own.
fn from_stream(name: &str, capsule: &Bound<'_, PyCapsule>) -> Result<Table> {
    let pointer =
        capsule.pointer_checked(Some(c"arrow_array_stream"))?.cast::<FFI_ArrowArrayStream>();
    #[expect(unsafe_code, reason = "Arrow's C interface hands over a raw pointer")]
    // SAFETY: the interface promises that a capsule of this name holds a valid stream. `from_raw`
    // leaves a released one in its place, so the capsule's destructor frees nothing twice.
    let reader = unsafe { RecordBatchStreamReader::from_raw(pointer.as_ptr()) }?;
    let schema = reader.schema();
    let batches: Vec<RecordBatch> = reader.collect::<std::result::Result<_, _>>()?;
    Ok(Table::from_batches(name, &schema, &batches))
}

fn from_columns(name: &str, columns: &Bound<'_, PyDict>) -> Result<Table> {
    let mut arrays = Vec::new();
    for (key, values) in columns {
        arrays.push((key.extract::<String>()?, column(&values)?));
    }
    let batch = RecordBatch::try_from_iter(arrays)?;
    Ok(Table::from_batches(name, &batch.schema(), &[batch]))
}

/// A matrix with a name for each column.
fn from_matrix(
    name: &str,
    names: Vec<String>,
    values: &PyReadonlyArray2<'_, f64>,
) -> Result<Table> {
    let values = values.as_array();
    let arrays = values
        .columns()
        .into_iter()
        .map(|column| Arc::new(Float64Array::from(column.to_vec())) as ArrayRef);
    let batch = RecordBatch::try_from_iter(names.into_iter().zip(arrays))?;
    Ok(Table::from_batches(name, &batch.schema(), &[batch]))
}

/// What `_data._column` gives: an array of one or two axes, or a list of texts.
fn column(object: &Bound<'_, PyAny>) -> Result<ArrayRef> {
    if let Ok(array) = object.extract::<PyReadonlyArray1<'_, i64>>() {
        return Ok(Arc::new(Int64Array::from(array.as_array().to_vec())));
    }
    if let Ok(array) = object.extract::<PyReadonlyArray1<'_, f64>>() {
        return Ok(Arc::new(Float64Array::from(array.as_array().to_vec())));
    }
    if let Ok(array) = object.extract::<PyReadonlyArray1<'_, bool>>() {
        return Ok(Arc::new(BooleanArray::from(array.as_array().to_vec())));
    }
    if let Ok(array) = object.extract::<PyReadonlyArray2<'_, f64>>() {
        let array = array.as_array();
        let item = Field::new("item", DataType::Float64, true);
        let items = Arc::new(Float64Array::from_iter_values(array.iter().copied()));
        return Ok(Arc::new(FixedSizeListArray::try_new(
            item.into(),
            array.ncols().try_into()?,
            items,
            None,
        )?));
    }
    Ok(Arc::new(StringArray::from(object.extract::<Vec<Option<String>>>()?)))
}

/// The values of an array with one axis. They are copied only if they are not adjacent.
pub(crate) fn slice<T: Clone>(array: ArrayView1<'_, T>) -> Cow<'_, [T]> {
    array.to_slice().map_or_else(|| array.to_vec().into(), Cow::Borrowed)
}

/// `_data.Columns`.
#[derive(FromPyObject)]
pub(crate) struct Columns {
    id_columns: Vec<String>,
    label_column: Option<String>,
    class_columns: Vec<String>,
    categorical: Vec<String>,
    header: Option<bool>,
}

/// The options, which are the usual ones if there are none.
pub(crate) fn options(columns: Option<Columns>) -> ColumnOptions {
    columns.map_or_else(ColumnOptions::default, |columns| ColumnOptions {
        id_columns: columns.id_columns,
        label_column: columns.label_column,
        class_columns: columns.class_columns,
        categorical_columns: columns.categorical,
        header: columns.header,
    })
}
