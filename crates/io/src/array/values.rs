//! The values of an array, whichever format held them.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array, StringArray, UInt64Array};
use faultrank_core::{Matrix, pages};
use faultrank_tables::{Data, Error, Place, Table};
use ndarray::{Array2, ArrayD, ArrayViewD, Axis, IxDyn, ShapeBuilder};
use rayon::prelude::*;

use crate::input::invalid;

/// The values that are decoded at a time.
const CHUNK: usize = 1 << 15;

/// A whole array.
pub(crate) struct Array {
    pub(super) shape: Vec<usize>,
    pub(super) is_fortran: bool,
    pub(super) values: Values,
}

pub(super) enum Values {
    F32(Vec<f32>),
    F64(Vec<f64>),
    Integer(Vec<i64>),
    /// Hashes and the like do not fit in `i64`.
    Unsigned(Vec<u64>),
    Text(Vec<String>),
}

impl Array {
    #[cfg(feature = "images")]
    pub(crate) fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// What is at one `index` of the first axis. `None` for text.
    pub(crate) fn item(&self, index: usize) -> Option<ArrayD<f64>> {
        match &self.values {
            Values::F32(values) => self.item_of(values, index, f64::from),
            Values::F64(values) => self.item_of(values, index, f64::from),
            Values::Integer(values) => self.item_of(values, index, |value| value as f64),
            Values::Unsigned(values) => self.item_of(values, index, |value| value as f64),
            Values::Text(_) => None,
        }
    }

    fn item_of<T: Copy>(
        &self,
        values: &[T],
        index: usize,
        widen: fn(T) -> f64,
    ) -> Option<ArrayD<f64>> {
        let whole =
            ArrayViewD::from_shape(IxDyn(&self.shape).set_f(self.is_fortran), values).ok()?;
        (index < *self.shape.first()?).then(|| whole.index_axis(Axis(0), index).mapv(widen))
    }

    /// A matrix for each pass if it is by pass, input and class, and otherwise just itself.
    pub(crate) fn into_passes(self, path: &Path) -> Result<Vec<Data<'static>>, Error> {
        /// More passes than this, and than inputs, are likelier to be inputs.
        const FEW: usize = 20;
        let (passes, inputs) = match self.shape[..] {
            [passes, inputs, classes] if passes > 0 && inputs > 1 && classes > 1 => {
                (passes, inputs)
            }
            _ => return Ok(vec![self.into_data(path)?]),
        };
        if passes > inputs.max(FEW) {
            return Err(Place::file(path).invalid(format!(
                "its shape is {:?}; an array of passes goes by pass, input and class, so if these \
                 are {passes} inputs, save its `swapaxes(0, 1)`",
                self.shape
            )));
        }
        let pass = |index| {
            Some(Data::array(path, self.item(index)?.into_dimensionality::<ndarray::Ix2>().ok()?))
        };
        let passes: Option<Vec<_>> = (0..passes).map(pass).collect();
        passes.ok_or_else(|| Place::file(path).invalid("it holds text; expected numbers"))
    }

    /// A matrix, or a table of one column if it holds text or whole numbers that must stay exact.
    pub(crate) fn into_data(self, path: &Path) -> Result<Data<'static>, Error> {
        // Pooled embeddings often come as (n, 2048, 1, 1).
        let lengths: Vec<usize> = self.shape.iter().skip(1).copied().filter(|&n| n != 1).collect();
        let (rows, columns) = match (self.shape.first(), lengths.as_slice()) {
            (Some(&rows), []) => (rows, 1),
            (Some(&rows), &[columns]) => (rows, columns),
            _ => {
                let message =
                    format!("its shape is {:?}; expected a row for each item", self.shape);
                return Err(Place::file(path).invalid(message));
            }
        };
        let column = |array: ArrayRef| Ok(Table::from_array(path, array).into());
        let shape = (rows, columns).set_f(self.is_fortran);
        let widened = |values: Vec<f64>| Array2::from_shape_vec(shape, values).map(Matrix::from);
        let matrix = match self.values {
            Values::Integer(values) if columns == 1 => {
                return column(Arc::new(Int64Array::from(values)));
            }
            Values::Unsigned(values) if columns == 1 => {
                return column(Arc::new(UInt64Array::from(values)));
            }
            Values::Text(texts) if columns == 1 => {
                return column(Arc::new(StringArray::from(texts)));
            }
            Values::Text(_) => {
                return Err(Place::file(path).invalid("it holds text; expected numbers"));
            }
            Values::F32(values) => Array2::from_shape_vec(shape, values).map(Matrix::from),
            Values::F64(values) => widened(values),
            Values::Integer(values) => {
                widened(values.into_iter().map(|value| value as f64).collect())
            }
            Values::Unsigned(values) => {
                widened(values.into_iter().map(|value| value as f64).collect())
            }
        };
        Ok(Data::array(path, matrix.map_err(|cause| Place::file(path).content(cause))?))
    }
}

/// The values that follow a header.
pub(super) struct Body<'a> {
    pub(super) stream: &'a mut dyn Read,
    /// The file and offset to find them at, if its length shows that they are all there.
    pub(super) file: Option<(&'a Path, u64)>,
    pub(super) count: usize,
    pub(super) is_big_endian: bool,
}

impl Body<'_> {
    pub(super) fn integers<const N: usize, T: Into<i64>>(
        self,
        from_le: impl Fn([u8; N]) -> T + Sync,
    ) -> io::Result<Values> {
        self.decode(|bytes| from_le(bytes).into()).map(Values::Integer)
    }

    pub(super) fn decode<const N: usize, T: Copy + Default + Send>(
        self,
        from_le: impl Fn([u8; N]) -> T + Sync,
    ) -> io::Result<Vec<T>> {
        let is_big_endian = self.is_big_endian;
        let fill = |stream: &mut dyn Read, values: &mut [T]| {
            let mut buffer = vec![[0; N]; values.len().min(CHUNK)];
            values.chunks_mut(CHUNK).try_for_each(|values| {
                stream.read_exact(buffer[..values.len()].as_flattened_mut())?;
                if is_big_endian {
                    buffer.iter_mut().for_each(|bytes| bytes.reverse());
                }
                values.iter_mut().zip(&buffer).for_each(|(value, &bytes)| *value = from_le(bytes));
                io::Result::Ok(())
            })
        };
        let mut values = Vec::new();
        let Some((path, offset)) = self.file else {
            // Memory grows only as data really arrives.
            while values.len() < self.count {
                let (start, more) = (values.len(), CHUNK.min(self.count - values.len()));
                values.try_reserve(more)?;
                pages::prefer_huge(values.as_ptr(), values.capacity());
                values.resize(start + more, T::default());
                fill(self.stream, &mut values[start..])?;
            }
            return Ok(values);
        };
        // Zeroed pages come for free, but asking for too many would abort.
        values.try_reserve_exact(self.count)?;
        drop(values);
        let mut values = pages::zeroed(T::default(), self.count);
        values.par_chunks_mut(32 * CHUNK).enumerate().try_for_each(|(part, values)| {
            let mut file = File::open(path)?;
            file.seek(SeekFrom::Start(offset + (part * 32 * CHUNK * N) as u64))?;
            fill(&mut file, values)
        })?;
        Ok(values)
    }
}

pub(super) fn cut_off(cause: io::Error) -> io::Error {
    match cause.kind() {
        ErrorKind::UnexpectedEof => invalid("it is shorter than its header says; copy it again"),
        _ => cause,
    }
}
