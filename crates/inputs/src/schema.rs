//! The classes and columns that a prioritiser was fitted on.

use std::collections::BTreeMap;

use faultrank_core::Columns;
use faultrank_uncertainty::Metric;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::family::Family;
use crate::inputs::{Inputs, name_or_number};

/// The most indicators that one categorical column gets. Further categories share them.
const MOST_INDICATORS: usize = 64;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Schema {
    classes: Columns,
    /// The families that the caller supplies. The others are computed from the outputs.
    supplied: BTreeMap<Family, Columns>,
}

impl Schema {
    /// The inputs' classes, and their columns in those of these families that they have.
    pub(crate) fn of(inputs: &Inputs<'_>, families: &[Family]) -> Self {
        let mut supplied = BTreeMap::new();
        for &family in families {
            if let Some(store) = inputs.store(family) {
                supplied.insert(family, store.columns().clone());
            }
        }
        Self { classes: inputs.classes().clone(), supplied }
    }

    /// Whether a loaded schema lists only families that a caller can supply.
    pub(crate) fn is_valid(&self) -> bool {
        let computed = [Family::Prediction, Family::Uncertainty, Family::Learned];
        computed.iter().all(|family| !self.supplied.contains_key(family))
    }

    pub(crate) fn classes(&self) -> &Columns {
        &self.classes
    }

    pub(crate) fn class_count(&self) -> usize {
        self.classes.len()
    }

    /// The families that the caller supplies, in order.
    pub(crate) fn supplied(&self) -> Vec<Family> {
        self.supplied.keys().copied().collect()
    }

    pub(crate) fn supplied_columns(&self, family: Family) -> Option<&Columns> {
        self.supplied.get(&family)
    }

    /// The number of columns in a family.
    pub(crate) fn width(&self, family: Family) -> usize {
        match family {
            Family::Prediction => self.classes.len(),
            Family::Uncertainty => Metric::ALL.len(),
            _ => self.supplied_columns(family).map_or(0, Columns::len),
        }
    }

    /// The number of a family's coordinates: its width once each categorical column is one-hot.
    pub(crate) fn dimensions(&self, family: Family) -> usize {
        let mut dimensions = self.width(family);
        if let Some(columns) = self.supplied_columns(family) {
            for (column, _) in columns.categorical() {
                dimensions += self.indicator_count(family, column).unwrap_or(1) - 1;
            }
        }
        dimensions
    }

    /// The number of one-hot indicators that a column gets; `None` if it is numeric.
    pub(crate) fn indicator_count(&self, family: Family, column: usize) -> Option<usize> {
        let categories = self.supplied_columns(family)?.categories(column)?;
        Some(categories.names().len().clamp(1, MOST_INDICATORS))
    }

    /// The families' columns with their categories, and then some `more` numeric ones.
    pub(crate) fn columns(&self, families: &[Family], more: Vec<String>) -> Result<Columns, Error> {
        let mut names = Vec::new();
        let mut categories = Vec::new();
        for &family in families {
            if let Some(columns) = self.supplied_columns(family) {
                for (column, own) in columns.categorical() {
                    categories.push((names.len() + column, own.clone()));
                }
            }
            for column in 0..self.width(family) {
                names.push(self.column_name(family, column));
            }
        }
        names.extend(more);
        Ok(Columns::named(names)?.with_categories(categories)?)
    }

    fn column_name(&self, family: Family, column: usize) -> String {
        match family {
            Family::Prediction => family.column(name_or_number(&self.classes, column)),
            Family::Uncertainty => family.column(Metric::ALL[column]),
            _ => family.column(name_or_number(&self.supplied[&family], column)),
        }
    }
}
