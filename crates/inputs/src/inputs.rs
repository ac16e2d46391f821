use std::collections::BTreeMap;

use faultrank_core::{Columns, Features, Groups};
use faultrank_uncertainty::Probabilities;

use crate::{Error, Family};

/// What is known about a classifier's inputs, a row each: its outputs, and any features.
#[derive(Clone, Debug)]
pub struct Inputs<'a> {
    probabilities: Probabilities<'a>,
    classes: Columns,
    features: BTreeMap<Family, Features<'a>>,
    /// Empty if there are no groups.
    groups: Vec<String>,
}

impl<'a> Inputs<'a> {
    /// Inputs known only by the classifier's outputs.
    pub fn new(probabilities: Probabilities<'a>) -> Self {
        let classes = Columns::unnamed(probabilities.classes());
        Self { probabilities, classes, features: BTreeMap::new(), groups: Vec::new() }
    }

    /// Names the classes, so that labels can be names and a saved prioritiser matches them by name.
    ///
    /// # Errors
    /// If there is not one distinct name per class.
    pub fn with_class_names(
        self,
        names: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<Self, Error> {
        let classes = Columns::named(names)?;
        faultrank_core::Error::check_length("class names", self.classes.len(), classes.len())?;
        Ok(Self { classes, ..self })
    }

    /// Adds a vector that describes each input, such as a network's last hidden layer.
    ///
    /// # Errors
    /// If the number of rows differs.
    pub fn with_embeddings(self, embeddings: Features<'a>) -> Result<Self, Error> {
        self.with_family(Family::Embedding, "rows of embeddings", embeddings)
    }

    /// Adds each clip's temporal features.
    ///
    /// # Errors
    /// If the number of rows differs.
    pub fn with_temporal(self, temporal: Features<'a>) -> Result<Self, Error> {
        self.with_family(Family::Temporal, "rows of temporal features", temporal)
    }

    /// Adds features of your own.
    ///
    /// # Errors
    /// If the number of rows differs.
    pub fn with_features(self, features: Features<'a>) -> Result<Self, Error> {
        self.with_family(Family::Own, "rows of features", features)
    }

    fn with_family(
        mut self,
        family: Family,
        what: &'static str,
        features: Features<'a>,
    ) -> Result<Self, Error> {
        faultrank_core::Error::check_length(what, self.rows(), features.rows())?;
        self.features.insert(family, features);
        Ok(self)
    }

    /// Says which inputs are related, such as clips of one recording. A group stays on one side of
    /// every split, and its rows are never each other's neighbours. An empty id means no group.
    ///
    /// # Errors
    /// If the number of rows differs.
    pub fn with_groups(self, ids: impl IntoIterator<Item = impl ToString>) -> Result<Self, Error> {
        let groups: Vec<String> = ids.into_iter().map(|id| id.to_string()).collect();
        faultrank_core::Error::check_length("group ids", self.rows(), groups.len())?;
        Ok(Self { groups, ..self })
    }

    /// The number of inputs.
    pub fn rows(&self) -> usize {
        self.probabilities.rows()
    }

    /// The classifier's outputs.
    pub fn probabilities(&self) -> &Probabilities<'a> {
        &self.probabilities
    }

    /// The classes' names, or their count.
    pub fn classes(&self) -> &Columns {
        &self.classes
    }

    /// A class's name, or its number if the classes have no names.
    ///
    /// # Panics
    /// If the classes are named and there is no such class.
    pub fn class_name(&self, class: usize) -> String {
        crate::schema::name_or_number(&self.classes, class)
    }

    /// The families that these inputs have features of, in the paper's order.
    pub fn families(&self) -> Vec<Family> {
        let mut families: Vec<_> = self
            .features
            .keys()
            .copied()
            .chain([Family::Prediction, Family::Uncertainty])
            .collect();
        families.sort();
        families
    }

    pub(crate) fn features(&self, family: Family) -> Option<&Features<'a>> {
        self.features.get(&family)
    }

    pub(crate) fn group(&self, row: usize) -> Option<&str> {
        self.groups.get(row).map(String::as_str).filter(|id| !id.is_empty())
    }

    /// The groups of some rows, where a row without one is alone in its own.
    pub(crate) fn groups_of(&self, rows: &[usize]) -> Groups {
        Groups::from_ids(rows.iter().map(|&row| self.group(row).ok_or(row)))
    }
}
