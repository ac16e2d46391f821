//! What labels are checked against.

use faultrank_core::{Columns, Features, Groups};
use faultrank_uncertainty::Probabilities;

use super::error::Error;
use crate::family::Family;
use crate::feature_store::FeatureStore;
use crate::inputs::Inputs;
use crate::labels::Labels;

/// What is known about the rows besides their labels: a classifier's outputs, features, or both.
#[derive(Clone, Debug)]
pub struct Sources<'s, 'a> {
    rows: usize,
    pub(super) classes: Columns,
    pub(super) outputs: Option<&'s Probabilities<'a>>,
    stores: Vec<(Family, FeatureStore<'s>)>,
    groups: Option<Groups>,
}

impl<'s, 'a> Sources<'s, 'a> {
    /// A classifier's outputs, with any features and groups that the inputs have.
    pub fn new(inputs: &'s Inputs<'a>) -> Self {
        let supplied = |family| Some((family, inputs.store(family)?.view()));
        Self {
            rows: inputs.rows(),
            classes: inputs.classes().clone(),
            outputs: Some(inputs.probabilities()),
            stores: inputs.families().into_iter().filter_map(supplied).collect(),
            groups: inputs.has_groups().then(|| inputs.groups_of(&inputs.all_rows())),
        }
    }

    /// Rows without a classifier. Add embeddings or features.
    pub fn without_outputs(rows: usize, classes: Columns) -> Self {
        Self { rows, classes, outputs: None, stores: Vec::new(), groups: None }
    }

    /// Adds a classifier's outputs.
    ///
    /// # Errors
    /// If the number of rows or of classes differs.
    pub fn with_outputs(self, outputs: &'s Probabilities<'a>) -> Result<Self, Error> {
        faultrank_core::Error::check_length("rows of outputs", self.rows, outputs.rows())?;
        faultrank_core::Error::check_length("classes", self.classes.len(), outputs.classes())?;
        Ok(Self { outputs: Some(outputs), ..self })
    }

    /// As [`Inputs::with_embeddings`].
    ///
    /// # Errors
    /// If the number of rows differs.
    pub fn with_embeddings(self, embeddings: &'s Features<'a>) -> Result<Self, Error> {
        self.with_family(Family::Embedding, "rows of embeddings", embeddings)
    }

    /// As [`Inputs::with_temporal`].
    ///
    /// # Errors
    /// If the number of rows differs.
    pub fn with_temporal(self, temporal: &'s Features<'a>) -> Result<Self, Error> {
        self.with_family(Family::Temporal, "rows of temporal features", temporal)
    }

    /// As [`Inputs::with_features`].
    ///
    /// # Errors
    /// If the number of rows differs.
    pub fn with_features(self, features: &'s Features<'a>) -> Result<Self, Error> {
        self.with_family(Family::Own, "rows of features", features)
    }

    /// Says which rows are related, so that they do not vouch for each other's labels. An empty id
    /// means no group.
    ///
    /// # Errors
    /// If the number of rows differs.
    pub fn with_groups(self, ids: impl IntoIterator<Item = impl ToString>) -> Result<Self, Error> {
        let key = |(row, id): (usize, String)| if id.is_empty() { Err(row) } else { Ok(id) };
        let groups =
            Groups::from_ids(ids.into_iter().map(|id| id.to_string()).enumerate().map(key));
        faultrank_core::Error::check_length("group ids", self.rows, groups.of_rows().len())?;
        Ok(Self { groups: Some(groups), ..self })
    }

    fn with_family(
        mut self,
        family: Family,
        what: &'static str,
        features: &'s Features<'a>,
    ) -> Result<Self, Error> {
        faultrank_core::Error::check_length(what, self.rows, features.rows())?;
        self.stores.retain(|(own, _)| *own != family);
        self.stores.push((family, FeatureStore::InMemory(features.view())));
        Ok(self)
    }

    /// The classes' names, or their count.
    pub fn classes(&self) -> &Columns {
        &self.classes
    }

    pub(super) fn store(&self, family: Family) -> Option<&FeatureStore<'s>> {
        let (_, store) = self.stores.iter().find(|(own, _)| *own == family)?;
        Some(store)
    }

    pub(super) fn labelled(&self, labels: &Labels) -> Result<Labelled, Error> {
        let mut labelled = Labelled::new(labels, self.rows, self.classes.len())?;
        labelled.groups = self.groups.as_ref().map(|groups| groups.select_rows(&labelled.rows));
        Ok(labelled)
    }
}

/// The labelled rows. Elsewhere in this module, a *position* is an index into these lists.
#[derive(Clone, Debug)]
pub(super) struct Labelled {
    /// Ascending.
    pub(super) rows: Vec<usize>,
    pub(super) given: Vec<usize>,
    pub(super) groups: Option<Groups>,
    pub(super) class_count: usize,
}

impl Labelled {
    pub(super) fn new(labels: &Labels, rows: usize, class_count: usize) -> Result<Self, Error> {
        faultrank_core::Error::check_length("labels", rows, labels.classes().len())?;
        let mut labelled = Self { rows: Vec::new(), given: Vec::new(), groups: None, class_count };
        for (row, &class) in labels.classes().iter().enumerate() {
            let Some(class) = class else { continue };
            if class >= class_count {
                return Err(Error::NoSuchClass { row, class, classes: class_count });
            }
            labelled.rows.push(row);
            labelled.given.push(class);
        }
        if labelled.rows.is_empty() {
            return Err(faultrank_core::Error::Empty { what: "labels to check" }.into());
        }
        Ok(labelled)
    }

    pub(super) fn len(&self) -> usize {
        self.rows.len()
    }

    /// A number that only related rows share.
    pub(super) fn group(&self, position: usize) -> usize {
        self.groups.as_ref().map_or(position, |groups| groups.of_rows()[position])
    }

    /// How many rows have each label.
    pub(super) fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.class_count];
        for &class in &self.given {
            counts[class] += 1;
        }
        counts
    }

    /// Rows to work on at once, so that a matrix of them by class stays in the cache.
    pub(super) fn block_len(&self) -> usize {
        (1_usize << 14).div_ceil(self.class_count)
    }
}
