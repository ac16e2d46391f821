//! What a model's file does not say, and the user or their table can.

use std::collections::BTreeSet;
use std::str::FromStr;

use faultrank_core::{Columns, Features};

use super::error::ImportError;

/// How to [`read`](super::read) a model.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// Which rounds of boosting to use.
    pub rounds: Rounds,
    /// The `missing` value that an XGBoost model was trained with, such as −999.
    pub missing: Option<f64>,
    /// Whether the table holds each category's position, as pandas' `.cat.codes` gives it, and not
    /// the category itself.
    pub category_positions: bool,
    /// The columns of a LightGBM model that had pandas' dtype `category`. They are needed only
    /// where neither the model nor the table tells.
    pub category_columns: Option<Vec<String>>,
}

/// Which rounds of boosting to use. It parses from `best`, `all` or a number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rounds {
    /// Those up to the best round of an early stop, if the file records one, as XGBoost's
    /// scikit-learn models use.
    #[default]
    Best,
    /// Every round, as XGBoost's `Booster.predict` uses.
    All,
    /// The first so many.
    First(usize),
}

impl FromStr for Rounds {
    type Err = ImportError;

    fn from_str(text: &str) -> Result<Self, ImportError> {
        match (text.to_lowercase().as_str(), text.parse()) {
            ("best", _) => Ok(Self::Best),
            ("all", _) => Ok(Self::All),
            (_, Ok(count)) => Ok(Self::First(count)),
            _ => Err(ImportError::Option {
                option: "--rounds",
                reason: "takes best, all or a number".into(),
            }),
        }
    }
}

/// A look at the table that a model will score, for when its file leaves open which column some
/// categories belong to. [`Features`] are one, and `()` stands for no table.
pub trait Preview {
    /// The distinct values, as text, that the table has for one of the model's `columns`. Missing
    /// values are left out. It is empty if the table lacks the column.
    fn distinct_values(&self, columns: &Columns, column: usize) -> Vec<String>;
}

impl Preview for () {
    fn distinct_values(&self, _columns: &Columns, _column: usize) -> Vec<String> {
        Vec::new()
    }
}

impl Preview for Features<'_> {
    fn distinct_values(&self, columns: &Columns, column: usize) -> Vec<String> {
        let place = match columns.is_named() && self.columns().is_named() {
            true => self.columns().index(&columns.name(column)).ok(),
            false => Some(column).filter(|_| columns.len() == self.columns().len()),
        };
        let Some(place) = place else { return Vec::new() };
        let present = self.column(place).into_iter().filter(|value| !value.is_nan());
        let distinct: BTreeSet<u64> = present.map(f64::to_bits).collect();
        let values = distinct.into_iter().map(f64::from_bits);
        match self.columns().categories(place) {
            Some(categories) => {
                values.filter_map(|code| categories.name(code)).map(String::from).collect()
            }
            None => values.map(|number| number.to_string()).collect(),
        }
    }
}
