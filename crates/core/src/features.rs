use ndarray::{ArrayView2, Axis, NdFloat};
use rayon::prelude::*;

use crate::{Columns, Error, Matrix, MatrixView};

/// What a ranker sees: a row per item and a column per feature.
///
/// NaN means missing, and no value is infinite. An array is moved or borrowed, never copied.
#[derive(Clone, Debug)]
pub struct Features<'a> {
    values: Matrix<'a>,
    columns: Columns,
}

impl<'a> Features<'a> {
    /// Features whose columns go by position.
    ///
    /// # Errors
    /// If a value is infinite.
    pub fn unnamed(values: impl Into<Matrix<'a>>) -> Result<Self, Error> {
        let values = values.into();
        let columns = Columns::unnamed(values.view().dim().1);
        Self::new(values, columns)
    }

    /// Features whose columns go by name.
    ///
    /// # Errors
    /// If a value is infinite, or there is not one distinct name per column.
    pub fn named(
        values: impl Into<Matrix<'a>>,
        names: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<Self, Error> {
        Self::new(values, Columns::named(names)?)
    }

    /// Features with the given columns, such as those of a model.
    ///
    /// # Errors
    /// If a value is infinite, or the number of columns differs.
    pub fn new(values: impl Into<Matrix<'a>>, columns: Columns) -> Result<Self, Error> {
        let values = values.into();
        Error::check_length("column names", values.view().dim().1, columns.len())?;
        let infinite = match values.view() {
            MatrixView::F32(values) => first_infinite(values),
            MatrixView::F64(values) => first_infinite(values),
        };
        match infinite {
            Some((row, column)) => {
                Err(Error::Infinite { row, column: columns.name(column).into() })
            }
            None => Ok(Self { values, columns }),
        }
    }

    /// Borrows row-major values, for callers who use another ndarray release or none.
    ///
    /// # Errors
    /// If a value is infinite, or the values do not fill whole rows.
    pub fn from_slice<T>(values: &'a [T], columns: Columns) -> Result<Self, Error>
    where
        ArrayView2<'a, T>: Into<Matrix<'a>>,
    {
        let rows = values.len().checked_div(columns.len()).unwrap_or(0);
        Error::check_length("values", rows * columns.len(), values.len())?;
        let view = ArrayView2::from_shape((rows, columns.len()), values).map_err(Error::custom)?;
        Self::new(view, columns)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.values().dim().0
    }

    /// The columns' names, or their count.
    pub fn columns(&self) -> &Columns {
        &self.columns
    }

    /// The values, in the precision and layout they came in.
    pub fn values(&self) -> MatrixView<'_> {
        self.values.view()
    }

    /// A copy of one row.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn row(&self, row: usize) -> Vec<f64> {
        let values = self.values();
        (0..self.columns.len()).map(|column| values.get(row, column)).collect()
    }

    /// A copy of one column.
    ///
    /// # Panics
    /// If there is no such column.
    pub fn column(&self, column: usize) -> Vec<f64> {
        let values = self.values();
        (0..self.rows()).map(|row| values.get(row, column)).collect()
    }

    /// Borrows these features, without checking them again.
    pub fn view(&self) -> Features<'_> {
        Features { values: self.values().into(), columns: self.columns.clone() }
    }

    /// A copy of the given rows, in the given order.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn select_rows(&self, rows: &[usize]) -> Features<'static> {
        Features { values: self.values().select(Axis(0), rows), columns: self.columns.clone() }
    }

    /// These features with just the `wanted` columns, in that order. Copies only if they differ.
    ///
    /// # Errors
    /// As [`Columns::locate_in`].
    pub fn align(&self, wanted: &Columns) -> Result<Features<'_>, Error> {
        let places = wanted.locate_in(&self.columns)?;
        let values = if places.iter().copied().eq(0..self.columns.len()) {
            self.values().into()
        } else {
            match self.values().select(Axis(1), &places) {
                Matrix::F32(values) => values.into_owned().into(),
                Matrix::F64(values) => values.into_owned().into(),
            }
        };
        Ok(Features { values, columns: wanted.clone() })
    }
}

fn first_infinite<T: NdFloat>(values: ArrayView2<'_, T>) -> Option<(usize, usize)> {
    const CHUNK: usize = 1 << 18;
    // No early exit within a chunk, so that the usual, clean case vectorises.
    let holds_one =
        |chunk: &[T]| chunk.iter().fold(false, |any, x| any | (x.abs() > T::max_value()));
    let clean = values.as_slice_memory_order().is_some_and(|all| match all.len() {
        ..=CHUNK => !holds_one(all),
        _ => !all.par_chunks(CHUNK).any(holds_one),
    });
    if clean {
        return None;
    }
    values.indexed_iter().find(|(_, value)| value.is_infinite()).map(|(place, _)| place)
}
