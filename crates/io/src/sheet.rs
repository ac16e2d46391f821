//! A matrix with row ids, from whichever kind of file holds it.

use std::path::Path;

use faultrank_core::{Columns, Features, Matrix};

use crate::npy::{Array, Opened};
use crate::table::numeric;
use crate::{Error, Ids, Place};

/// A matrix of numbers from a table, an `.npy` file or an `.npz` archive.
///
/// A table is read as [`Table`](crate::Table) reads it, into `f64`, with NaN for missing cells. Its
/// id column is the one called `id`; or a first column called `index`, `idx`, `row` or `…_id`; or
/// the first that holds text; or the unnamed index that pandas writes.
///
/// An array of `f16` or `f32` becomes `f32`, and any other numbers `f64`. One with a single
/// dimension is one column. `arrays.npz:name` names an array in an archive.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sheet {
    /// What identifies each row.
    pub ids: Ids,
    /// The values.
    pub values: Matrix<'static>,
    /// The columns' names, or their count.
    pub columns: Columns,
}

/// Which of a table's columns to read, if they have names.
#[derive(Clone, Copy)]
pub(crate) enum Selection<'a> {
    AllBut(&'a [&'a str]),
    Only(&'a Columns),
    /// Those that can be a classifier's outputs: neither text, nor its labels or predictions.
    Classes,
}

impl Sheet {
    /// Reads every column. `what`, such as "embeddings", is the array to take from an archive that
    /// holds several.
    ///
    /// # Errors
    /// If the file cannot be read, is damaged, holds no numbers, or a cell is not a number.
    pub fn read(path: impl AsRef<Path>, what: &str) -> Result<Self, Error> {
        Self::open(path.as_ref(), what, Selection::AllBut(&[]))
    }

    /// Reads the features that a model needs. A table's other columns may hold anything.
    ///
    /// # Errors
    /// As [`read`](Self::read) and [`into_features`](Self::into_features), or if a column is
    /// missing.
    pub fn read_features(
        path: impl AsRef<Path>,
        wanted: &Columns,
    ) -> Result<(Ids, Features<'static>), Error> {
        let selection =
            if wanted.is_named() { Selection::Only(wanted) } else { Selection::AllBut(&[]) };
        let mut sheet = Self::open(path.as_ref(), "features", selection)?;
        if sheet.columns.is_named() && wanted.is_named() {
            sheet.columns = spelled_as(&sheet.columns, wanted).unwrap_or(sheet.columns);
        }
        wanted.locate_in(&sheet.columns).map_err(|e| Place::file(path.as_ref()).content(e))?;
        sheet.into_features()
    }

    /// The ids, and the values as features.
    ///
    /// # Errors
    /// If a value is infinite.
    pub fn into_features(self) -> Result<(Ids, Features<'static>), Error> {
        match Features::new(self.values, self.columns) {
            Ok(features) => Ok((self.ids, features)),
            Err(faultrank_core::Error::Infinite { row, column })
                if self.ids.place(row).line.is_some() =>
            {
                let expected = "a finite number, or an empty cell for a missing one";
                Err(self.ids.place(row).column(column).unexpected("infinity", expected))
            }
            Err(cause) => Err(Place::file(self.ids.path()).content(cause)),
        }
    }

    pub(crate) fn open(path: &Path, what: &str, selection: Selection<'_>) -> Result<Self, Error> {
        let sheet = match Opened::new(path, what)? {
            Opened::Text(source) => numeric::read(path, source, selection)?,
            Opened::Array(array) => Self::from_array(path, array)?,
        };
        match sheet.values.view().dim() {
            (0, _) | (_, 0) => Err(Place::file(path).invalid(format!("there are no {what} in it"))),
            _ => Ok(sheet),
        }
    }

    fn from_array(path: &Path, array: Array) -> Result<Self, Error> {
        let values = array.into_matrix().map_err(|message| Place::file(path).invalid(message))?;
        let (rows, columns) = values.view().dim();
        let ids = Ids::new(path, rows, None, Vec::new());
        Ok(Self { ids, values, columns: Columns::unnamed(columns) })
    }
}

/// The names of `found` as `wanted` spells them. LightGBM, for one, saves `a b` as `a_b`.
fn spelled_as(found: &Columns, wanted: &Columns) -> Option<Columns> {
    if wanted.locate_in(found).is_ok() {
        return None;
    }
    let spelling = |name: std::borrow::Cow<'_, str>| {
        let exact = wanted.names().find(|own| *own == name);
        exact.or_else(|| wanted.names().find(|own| crate::table::are_alike(own, &name)))
    };
    Columns::named(found.names().map(spelling).collect::<Option<Vec<_>>>()?).ok()
}
