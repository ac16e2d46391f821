//! A matrix that stays in its `.npy` file, and is read some rows at a time.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use faultrank_core::{Columns, Features, Matrix, pages};
use faultrank_inputs::RowReader;
use faultrank_tables::{Error, Place};
use ndarray::Array2;
use npyz::{DType, Endianness, Order, TypeChar};
use rayon::prelude::*;

use super::npy::{MAGIC, read_header};
use super::values::cut_off;
use crate::input::{Input, invalid};

const ROWS_PER_TASK: usize = 256;

#[derive(Debug)]
pub(crate) struct OnDiskMatrix {
    path: PathBuf,
    /// Where the values start in the file.
    offset: u64,
    /// The bytes in a value: 2, 4 or 8.
    value_size: usize,
    columns: Columns,
    /// For each row, its number in the file.
    file_rows: Vec<usize>,
}

impl OnDiskMatrix {
    /// `None` unless this is a whole, uncompressed `.npy` file of little-endian floats, stored by
    /// row. Anything else is left to the ordinary readers, which also say what is wrong with a file.
    pub(crate) fn open(path: &Path) -> Option<Self> {
        // Opening a pipe would use up its first bytes.
        if path == "-" || !path.is_file() {
            return None;
        }
        let input = Input::open(path).ok()?;
        let length = input.length.filter(|_| input.magic().starts_with(MAGIC))?;
        let (header, offset) = read_header(&mut input.into_stream()).ok()?;
        let DType::Plain(kind) = header.dtype() else { return None };
        let value_size = kind.num_bytes().filter(|size| [2, 4, 8].contains(size))?;
        let is_plain = kind.type_char() == TypeChar::Float
            && kind.endianness() == Endianness::Little
            && header.order() == Order::C;
        // Pooled embeddings often come as (n, 2048, 1, 1).
        let (&rows, other_axes) = header.shape().split_first()?;
        let width: u64 = other_axes.iter().product();
        let is_matrix = rows > 0 && width > 0 && other_axes.contains(&width);
        let is_whole = length >= offset + rows * width * value_size as u64;
        (is_plain && is_matrix && is_whole).then(|| Self {
            path: path.into(),
            offset,
            value_size,
            columns: Columns::unnamed(width as usize),
            file_rows: (0..rows as usize).collect(),
        })
    }

    /// The matrix of just these rows of the file, in this order.
    pub(crate) fn with_file_rows(self, file_rows: Vec<usize>) -> Self {
        Self { file_rows, ..self }
    }

    fn features(&self, rows: &[usize]) -> Result<Features<'static>, Error> {
        let matrix: io::Result<Matrix<'static>> = match self.value_size {
            2 => self.decode(rows, |b| half::f16::from_le_bytes(b).to_f32_const()).map(Into::into),
            4 => self.decode(rows, f32::from_le_bytes).map(Into::into),
            _ => self.decode(rows, f64::from_le_bytes).map(Into::into),
        };
        let matrix = matrix.map_err(|cause| Error::read(&self.path, cut_off(cause)))?;
        let mut place = Place::file(&self.path);
        Features::new(matrix, self.columns.clone()).map_err(|cause| match cause {
            faultrank_core::Error::Infinite { row, column } => {
                place.row = Some(self.file_rows[rows[row]]);
                place
                    .column(column)
                    .unexpected("infinity", "a finite number, or NaN if it is missing")
            }
            cause => place.content(cause),
        })
    }

    fn decode<const SIZE: usize, T: Copy + Default + Send>(
        &self,
        rows: &[usize],
        from_le_bytes: impl Fn([u8; SIZE]) -> T + Sync,
    ) -> io::Result<Array2<T>> {
        let width = self.columns.len();
        let row_size = (width * SIZE) as u64;
        let mut values = pages::zeroed(T::default(), rows.len() * width);
        values.par_chunks_mut(ROWS_PER_TASK * width).enumerate().try_for_each(
            |(task, values)| {
                let mut file = BufReader::new(File::open(&self.path)?);
                let mut position = 0;
                let mut buffer = vec![[0; SIZE]; width];
                for (values, &row) in values.chunks_mut(width).zip(&rows[task * ROWS_PER_TASK..]) {
                    let start = self.offset + self.file_rows[row] as u64 * row_size;
                    file.seek_relative(start as i64 - position as i64)?;
                    file.read_exact(buffer.as_flattened_mut())?;
                    position = start + row_size;
                    for (value, &bytes) in values.iter_mut().zip(&buffer) {
                        *value = from_le_bytes(bytes);
                    }
                }
                io::Result::Ok(())
            },
        )?;
        Array2::from_shape_vec((rows.len(), width), values).map_err(invalid)
    }
}

impl RowReader for OnDiskMatrix {
    fn rows(&self) -> usize {
        self.file_rows.len()
    }

    fn columns(&self) -> &Columns {
        &self.columns
    }

    fn read_rows(&self, rows: &[usize]) -> Result<Features<'static>, faultrank_core::Error> {
        self.features(rows).map_err(faultrank_core::Error::custom)
    }
}
