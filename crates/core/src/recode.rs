//! Translates one column of a table into the codes, or the numbers, that a model expects.

use crate::{Categories, Error};

/// How the values of one column are translated. An unseen category becomes a missing value.
pub(crate) enum Recoding<'a> {
    /// The value for each of the `given` codes.
    Codes { given: &'a Categories, values: Vec<f64> },
    /// The table has numbers where the model has categories.
    Numbers { wanted: &'a Categories },
}

impl<'a> Recoding<'a> {
    /// `None` if the values can stay as they are.
    pub(crate) fn new(
        column: &str,
        given: Option<&'a Categories>,
        wanted: Option<&'a Categories>,
    ) -> Result<Option<Self>, Error> {
        Ok(match (given, wanted) {
            (None, None) => None,
            (Some(given), Some(wanted)) if given == wanted => None,
            (None, Some(wanted)) => Some(Self::Numbers { wanted }),
            (Some(given), Some(wanted)) => {
                let values = wanted.codes_of(given)?.into_iter().map(matrix_value).collect();
                Some(Self::Codes { given, values })
            }
            (Some(given), None) => {
                let values = given.names().iter().map(|name| spelled_number(column, name));
                Some(Self::Codes { given, values: values.collect::<Result<_, _>>()? })
            }
        })
    }

    #[inline]
    pub(crate) fn apply(&self, value: f64) -> Result<f64, Error> {
        Ok(match self {
            Self::Codes { given, values } => {
                given.position(value).map_or(f64::NAN, |at| values[at])
            }
            Self::Numbers { wanted } if wanted.are_words() => matrix_value(wanted.position(value)),
            Self::Numbers { wanted } => matrix_value(wanted.code_of_number(value)?),
        })
    }
}

fn matrix_value(code: Option<usize>) -> f64 {
    code.map_or(f64::NAN, |code| code as f64)
}

fn spelled_number(column: &str, name: &str) -> Result<f64, Error> {
    Categories::number(name)
        .ok_or_else(|| Error::NotNumeric { column: column.to_owned(), value: name.to_owned() })
}
