//! What is known about a classifier's inputs, apart from their labels.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use faultrank_core::{Columns, Features, Groups};
use faultrank_uncertainty::{Probabilities, mean_probabilities};
use ndarray::Array2;

use crate::disagreement::Disagreement;
use crate::error::Error;
use crate::family::Family;
use crate::feature_store::{FeatureStore, RowReader};

/// What is known about a classifier's inputs, a row each: its outputs, and any features.
#[derive(Clone, Debug)]
pub struct Inputs<'a> {
    probabilities: Probabilities<'a>,
    classes: Columns,
    /// The families that the caller supplied.
    stores: Vec<(Family, FeatureStore<'a>)>,
    /// Empty if there are no groups.
    groups: Vec<String>,
    /// Empty if inputs go by their row.
    ids: Vec<String>,
}

impl<'a> Inputs<'a> {
    /// Inputs known only by the classifier's outputs.
    pub fn new(probabilities: Probabilities<'a>) -> Self {
        let classes = Columns::unnamed(probabilities.classes());
        Self { probabilities, classes, stores: Vec::new(), groups: Vec::new(), ids: Vec::new() }
    }

    /// Inputs seen by each member of an ensemble, or in several passes of Monte Carlo dropout.
    /// The outputs are the passes' mean, and their [`Disagreement`] becomes a feature family.
    ///
    /// # Errors
    /// If there are no passes, or their shapes differ.
    pub fn from_passes(passes: &[Probabilities<'_>]) -> Result<Self, Error> {
        let inputs = Self::new(Probabilities::new(mean_probabilities(passes)?)?);
        let mut scores = Array2::zeros((inputs.rows(), Disagreement::ALL.len()));
        for (column, measure) in Disagreement::ALL.into_iter().enumerate() {
            for (row, score) in measure.of(passes)?.into_iter().enumerate() {
                scores[(row, column)] = score;
            }
        }
        let scores = Features::named(scores, Disagreement::ALL.map(Disagreement::name))?;
        inputs.with_family(Family::Ensemble, "rows of passes", FeatureStore::InMemory(scores))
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
        self.with_family(
            Family::Embedding,
            "rows of embeddings",
            FeatureStore::InMemory(embeddings),
        )
    }

    /// Adds embeddings that are too large to hold. A fitted [`Prioritiser`](crate::Prioritiser)
    /// reads a block of rows at a time to rank, score or explain, and gives the same results as with
    /// [`with_embeddings`](Self::with_embeddings). Anything else, such as a fit or a
    /// [`Baseline`](crate::baselines::Baseline), reads them all.
    ///
    /// # Errors
    /// If the number of rows differs.
    pub fn with_embeddings_from(self, reader: Arc<dyn RowReader>) -> Result<Self, Error> {
        self.with_family(Family::Embedding, "rows of embeddings", FeatureStore::OnDemand(reader))
    }

    /// Adds each clip's temporal features.
    ///
    /// # Errors
    /// If the number of rows differs.
    pub fn with_temporal(self, temporal: Features<'a>) -> Result<Self, Error> {
        self.with_family(
            Family::Temporal,
            "rows of temporal features",
            FeatureStore::InMemory(temporal),
        )
    }

    /// Adds features of your own.
    ///
    /// # Errors
    /// If the number of rows differs.
    pub fn with_features(self, features: Features<'a>) -> Result<Self, Error> {
        self.with_family(Family::Own, "rows of features", FeatureStore::InMemory(features))
    }

    fn with_family(
        mut self,
        family: Family,
        what: &'static str,
        store: FeatureStore<'a>,
    ) -> Result<Self, Error> {
        faultrank_core::Error::check_length(what, self.rows(), store.rows())?;
        self.stores.retain(|(own, _)| *own != family);
        self.stores.push((family, store));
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
        let mut families = Family::ALL.to_vec();
        families.retain(|&family| {
            matches!(family, Family::Prediction | Family::Uncertainty)
                || self.store(family).is_some()
        });
        families
    }

    /// A copy of the given rows, in the given order. Repeating a row drops the ids.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn select_rows(&self, rows: &[usize]) -> Inputs<'static> {
        let mut stores = Vec::new();
        for (family, store) in &self.stores {
            stores.push((*family, store.select_rows(rows)));
        }
        let are_distinct = rows.iter().collect::<HashSet<_>>().len() == rows.len();
        Inputs {
            probabilities: self.probabilities.select_rows(rows),
            classes: self.classes.clone(),
            stores,
            groups: names_of_rows(&self.groups, rows),
            ids: if are_distinct { names_of_rows(&self.ids, rows) } else { Vec::new() },
        }
    }

    pub(crate) fn all_rows(&self) -> Vec<usize> {
        (0..self.rows()).collect()
    }

    pub(crate) fn ids(&self) -> &[String] {
        &self.ids
    }

    /// A family that the caller supplied.
    pub(crate) fn store(&self, family: Family) -> Option<&FeatureStore<'a>> {
        let (_, store) = self.stores.iter().find(|(own, _)| *own == family)?;
        Some(store)
    }

    /// A supplied family's values, if they are in memory, as all but embeddings always are.
    pub(crate) fn features(&self, family: Family) -> Option<&Features<'a>> {
        match self.store(family)? {
            FeatureStore::InMemory(features) => Some(features),
            FeatureStore::OnDemand(_) => None,
        }
    }

    pub(crate) fn has_groups(&self) -> bool {
        self.groups.iter().any(|id| !id.is_empty())
    }

    pub(crate) fn group(&self, row: usize) -> Option<&str> {
        self.groups.get(row).map(String::as_str).filter(|id| !id.is_empty())
    }

    /// The groups of some rows, where a row without one is alone in its own.
    pub(crate) fn groups_of(&self, rows: &[usize]) -> Groups {
        Groups::from_ids(rows.iter().map(|&row| self.group(row).ok_or(row)))
    }
}

/// The names of these rows, or none if the list of `names` is empty.
fn names_of_rows(names: &[String], rows: &[usize]) -> Vec<String> {
    rows.iter().filter_map(|&row| names.get(row).cloned()).collect()
}

pub(crate) fn name_or_number(columns: &Columns, column: usize) -> String {
    if columns.is_named() { columns.name(column).into() } else { column.to_string() }
}
