//! A matrix in either precision.

use ndarray::{Array2, ArrayView2, Axis, CowArray, Ix2};

/// A matrix of `f32` or `f64` in any layout, owned or borrowed. Make one with `into()`.
#[derive(Clone, Debug)]
pub enum Matrix<'a> {
    /// Single precision.
    F32(CowArray<'a, f32, Ix2>),
    /// Double precision.
    F64(CowArray<'a, f64, Ix2>),
}

/// A borrowed [`Matrix`], to match on when calling code that is generic over precision.
#[derive(Clone, Copy, Debug)]
pub enum MatrixView<'a> {
    /// Single precision.
    F32(ArrayView2<'a, f32>),
    /// Double precision.
    F64(ArrayView2<'a, f64>),
}

impl Matrix<'_> {
    /// Borrows the values.
    pub fn view(&self) -> MatrixView<'_> {
        match self {
            Self::F32(values) => MatrixView::F32(values.view()),
            Self::F64(values) => MatrixView::F64(values.view()),
        }
    }
}

impl MatrixView<'_> {
    /// The number of rows and of columns.
    pub fn dim(&self) -> (usize, usize) {
        match self {
            Self::F32(values) => values.dim(),
            Self::F64(values) => values.dim(),
        }
    }

    /// One value.
    ///
    /// # Panics
    /// If there is no such row or column.
    #[inline]
    pub fn get(&self, row: usize, column: usize) -> f64 {
        match self {
            Self::F32(values) => values[(row, column)].into(),
            Self::F64(values) => values[(row, column)],
        }
    }

    /// A row-major copy in double precision.
    pub fn to_f64(&self) -> Array2<f64> {
        Array2::from_shape_fn(self.dim(), |(row, column)| self.get(row, column))
    }

    /// A copy of the given rows or columns, in the same precision.
    pub(crate) fn select(&self, axis: Axis, indices: &[usize]) -> Matrix<'static> {
        match self {
            Self::F32(values) => values.select(axis, indices).into(),
            Self::F64(values) => values.select(axis, indices).into(),
        }
    }
}

impl<'a> From<MatrixView<'a>> for Matrix<'a> {
    fn from(view: MatrixView<'a>) -> Self {
        match view {
            MatrixView::F32(values) => values.into(),
            MatrixView::F64(values) => values.into(),
        }
    }
}

macro_rules! matrix_from {
    ($variant:ident, $($source:ty),+) => {$(
        impl<'a> From<$source> for Matrix<'a> {
            fn from(values: $source) -> Self {
                Self::$variant(values.into())
            }
        }
    )+};
}

matrix_from!(F32, Array2<f32>, &'a Array2<f32>, ArrayView2<'a, f32>);
matrix_from!(F64, Array2<f64>, &'a Array2<f64>, ArrayView2<'a, f64>);
