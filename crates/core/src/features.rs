//! What a ranker scores.

use ndarray::{Array2, ArrayView2, Axis, NdFloat};
use rayon::prelude::*;

use crate::recode::Recoding;
use crate::{Columns, Error, Matrix, MatrixView};

/// What a ranker sees: a row per item and a column per feature.
///
/// NaN means missing, and no value is infinite. An array is moved or borrowed, never copied.
///
/// A categorical column holds codes, and its [`Columns`] entry has their names:
///
/// ```
/// use faultrank_core::{Categories, Columns, Features};
/// use ndarray::array;
///
/// let systems = Categories::texts(["linux", "macos", "windows"])?;
/// let columns = Columns::named(["age", "os"])?.with_categories([(1, systems)])?;
/// let features = Features::new(array![[3.0, 2.0], [8.0, 0.0]], columns)?;
/// assert_eq!(features.category(0, 1), Some("windows"));
/// # Ok::<(), faultrank_core::Error>(())
/// ```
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

    /// The name of a row's category; `None` if it is missing or the column is numeric.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn category(&self, row: usize, column: usize) -> Option<&str> {
        self.columns.categories(column)?.name(self.values().get(row, column))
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

    /// These features with just the `wanted` columns, in that order and with their codes. Copies only
    /// if they differ.
    ///
    /// | Here | Wanted | Result |
    /// | --- | --- | --- |
    /// | Categories | Categories | Matched by [value](crate::Categories::codes_of) |
    /// | Numbers | Categories | Matched by value, or taken as codes if no category spells a number |
    /// | Categories | Numbers | The numbers that their names spell |
    ///
    /// A category that is not among the wanted ones becomes a missing value.
    ///
    /// # Errors
    /// As [`Columns::locate_in`], or if a number fits two categories, or a word is given for a number.
    pub fn align(&self, wanted: &Columns) -> Result<Features<'_>, Error> {
        let places = wanted.locate_in(&self.columns)?;
        let recodings = self.recodings(wanted, &places)?;
        let values = if !recodings.is_empty() {
            self.recoded(&places, &recodings)?.into()
        } else if places.iter().copied().eq(0..self.columns.len()) {
            self.values().into()
        } else {
            match self.values().select(Axis(1), &places) {
                Matrix::F32(values) => values.into_owned().into(),
                Matrix::F64(values) => values.into_owned().into(),
            }
        };
        Ok(Features { values, columns: wanted.clone() })
    }

    /// The wanted columns whose values must be translated, each with its position among them.
    fn recodings<'c>(
        &'c self,
        wanted: &'c Columns,
        places: &[usize],
    ) -> Result<Vec<(usize, Recoding<'c>)>, Error> {
        let mut recodings = Vec::new();
        if wanted.has_categories() || self.columns.has_categories() {
            for (column, &place) in places.iter().enumerate() {
                let (name, given) = (self.columns.name(place), self.columns.categories(place));
                let recoding = Recoding::new(&name, given, wanted.categories(column))?;
                recodings.extend(recoding.map(|recoding| (column, recoding)));
            }
        }
        Ok(recodings)
    }

    /// A copy of the columns at `places`, translated.
    fn recoded(
        &self,
        places: &[usize],
        recodings: &[(usize, Recoding<'_>)],
    ) -> Result<Array2<f64>, Error> {
        const ROWS_PER_TASK: usize = 1024;
        let given = self.values();
        let mut values = crate::pages::zeroed(0.0, self.rows() * places.len());
        let rows = values.par_chunks_mut(places.len()).with_min_len(ROWS_PER_TASK).enumerate();
        let translated = rows.map(|(row, values)| {
            for (value, &place) in values.iter_mut().zip(places) {
                *value = given.get(row, place);
            }
            for (column, recoding) in recodings {
                values[*column] = recoding.apply(values[*column])?;
            }
            Ok(())
        });
        // The first row's error, whichever thread meets one first.
        translated.find_first(Result::<(), Error>::is_err).transpose()?;
        Array2::from_shape_vec((self.rows(), places.len()), values).map_err(Error::custom)
    }
}

fn first_infinite<T: NdFloat>(values: ArrayView2<'_, T>) -> Option<(usize, usize)> {
    const CHUNK: usize = 1 << 18;
    // No early exit within a chunk, so that the usual, clean case vectorises.
    let has_infinity =
        |chunk: &[T]| chunk.iter().fold(false, |any, x| any | (x.abs() > T::max_value()));
    let may_have_infinity = match values.as_slice_memory_order() {
        Some(all) if all.len() <= CHUNK => has_infinity(all),
        Some(all) => all.par_chunks(CHUNK).any(has_infinity),
        None => true,
    };
    if !may_have_infinity {
        return None;
    }
    values.indexed_iter().find(|(_, value)| value.is_infinite()).map(|(place, _)| place)
}
