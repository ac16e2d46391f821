//! The libraries' errors as Python's exceptions.

use std::error::Error;

use faultrank::tables::{self, Place};
use faultrank::{ci, stats};
use pyo3::prelude::*;

pyo3::import_exception!(faultrank.errors, DataError);
pyo3::import_exception!(faultrank.errors, FileError);
pyo3::import_exception!(faultrank.errors, SettingError);
pyo3::import_exception!(faultrank.errors, UndefinedError);

pub(crate) type Result<T> = std::result::Result<T, Failure>;

/// Any error, on its way to Python. `?` makes one.
pub(crate) struct Failure(Box<dyn Error + Send + Sync>);

impl<E: Error + Send + Sync + 'static> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(Box::new(error))
    }
}

/// A setting that is given by name or as text, such as a method or a budget.
pub(crate) fn setting<T: std::str::FromStr<Err: ToString>>(text: &str) -> Result<T> {
    text.parse().map_err(|cause: T::Err| bad_setting(cause.to_string()))
}

pub(crate) fn bad_setting(message: impl ToString) -> Failure {
    SettingError::new_err(message.to_string()).into()
}

impl From<Failure> for PyErr {
    fn from(Failure(error): Failure) -> Self {
        let error = match error.downcast::<Self>() {
            Ok(exception) => return *exception,
            Err(error) => error,
        };
        let message = error.to_string();
        let about_data = match error.downcast_ref() {
            Some(ci::Error::File(cause)) => Some(cause),
            _ => error.downcast_ref::<tables::Error>(),
        };
        match about_data {
            Some(tables::Error::Read { cause, .. } | tables::Error::Write { cause, .. })
                if cause.raw_os_error().is_some() =>
            {
                FileError::new_err(message)
            }
            Some(
                tables::Error::Value { place, .. }
                | tables::Error::Invalid { place, .. }
                | tables::Error::Content { place, .. },
            ) => at_place(message, place),
            _ if matches!(error.downcast_ref(), Some(stats::Error::Undefined(_))) => {
                UndefinedError::new_err(message)
            }
            _ => DataError::new_err(message),
        }
    }
}

fn at_place(message: String, place: &Place) -> PyErr {
    let source = place.path.display().to_string();
    DataError::new_err((message, source, place.line, place.row, place.column.clone()))
}
