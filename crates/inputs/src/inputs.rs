use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};

use faultrank_core::{Columns, Features, Groups};
use faultrank_uncertainty::{Probabilities, mean_probabilities};
use ndarray::{Array2, aview1};

use crate::disagreement::Disagreement;
use crate::error::Error;
use crate::family::Family;

/// What is known about a classifier's inputs, a row each: its outputs, and any features.
#[derive(Clone, Debug)]
pub struct Inputs<'a> {
    probabilities: Probabilities<'a>,
    classes: Columns,
    features: BTreeMap<Family, Features<'a>>,
    /// Empty if there are no groups.
    groups: Vec<String>,
    /// Empty if inputs go by their row.
    ids: Vec<String>,
}

impl<'a> Inputs<'a> {
    /// Inputs known only by the classifier's outputs.
    pub fn new(probabilities: Probabilities<'a>) -> Self {
        let classes = Columns::unnamed(probabilities.classes());
        Self {
            probabilities,
            classes,
            features: BTreeMap::new(),
            groups: Vec::new(),
            ids: Vec::new(),
        }
    }

    /// Inputs seen by each member of an ensemble, or in several passes of Monte Carlo dropout.
    /// The outputs are the passes' mean, and their [`Disagreement`] becomes a feature family.
    ///
    /// # Errors
    /// If there are no passes, or their shapes differ.
    pub fn from_passes(passes: &[Probabilities<'_>]) -> Result<Self, Error> {
        let inputs = Self::new(Probabilities::new(mean_probabilities(passes)?)?);
        let mut scores = Array2::zeros((inputs.rows(), Disagreement::ALL.len()));
        for (mut column, measure) in scores.columns_mut().into_iter().zip(Disagreement::ALL) {
            column.assign(&aview1(&measure.of(passes)?));
        }
        let scores = Features::named(scores, Disagreement::ALL.map(Disagreement::name))?;
        inputs.with_family(Family::Ensemble, "rows of passes", scores)
    }

    /// Names the inputs, so that a [`Plan`](crate::Plan) still finds them after the rows are sorted.
    ///
    /// # Errors
    /// If there is not one distinct id per row.
    pub fn with_ids(self, ids: impl IntoIterator<Item = impl Into<String>>) -> Result<Self, Error> {
        let ids: Vec<String> = ids.into_iter().map(Into::into).collect();
        faultrank_core::Error::check_length("ids", self.rows(), ids.len())?;
        let mut seen = HashSet::with_capacity(ids.len());
        if let Some(id) = ids.iter().find(|&id| !seen.insert(id)) {
            return Err(Error::RepeatedId { id: id.clone() });
        }
        Ok(Self { ids, ..self })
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
        name_or_number(&self.classes, class)
    }

    /// A class as a sentence names it: `coat`, or `class 4` if its name is only a number.
    ///
    /// # Panics
    /// If the classes are named and there is no such class.
    pub fn class_in_words(&self, class: usize) -> String {
        let name = self.class_name(class);
        if name.parse::<f64>().is_ok() { format!("class {name}") } else { name }
    }

    /// An input's id, or its row if there are no ids.
    pub fn id(&self, row: usize) -> Cow<'_, str> {
        self.ids.get(row).map_or_else(|| row.to_string().into(), Into::into)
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

    /// A copy of the given rows, in the given order. Repeating a row drops the ids.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn select_rows(&self, rows: &[usize]) -> Inputs<'static> {
        let of_rows =
            |all: &[String]| rows.iter().filter_map(|&row| all.get(row).cloned()).collect();
        let are_distinct = rows.iter().collect::<HashSet<_>>().len() == rows.len();
        Inputs {
            probabilities: self.probabilities.select_rows(rows),
            classes: self.classes.clone(),
            features: self
                .features
                .iter()
                .map(|(&family, own)| (family, own.select_rows(rows)))
                .collect(),
            groups: of_rows(&self.groups),
            ids: if are_distinct { of_rows(&self.ids) } else { Vec::new() },
        }
    }

    pub(crate) fn ids(&self) -> &[String] {
        &self.ids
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

pub(crate) fn name_or_number(columns: &Columns, column: usize) -> String {
    if columns.is_named() { columns.name(column).into() } else { column.to_string() }
}
