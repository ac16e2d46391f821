//! The tables about a classifier's inputs, and the order in which they are joined.

use faultrank_core::Columns;

use super::join::{FeatureTable, JoinedRows, outcome_names};
use super::{classes, labels};
use crate::data::Data;
use crate::error::Error;
use crate::names;
use crate::options::ColumnOptions;
use crate::roles::classes::OutputKind;

/// The tables and arrays about one classifier's inputs.
#[derive(Debug, Default)]
pub struct ClassifierTables<'a> {
    /// The classifier's outputs, which decide which inputs there are and in what order. Without
    /// them the embeddings do.
    pub outputs: Option<(Data<'a>, OutputKind)>,
    /// The outputs of an ensemble's other members, or of further passes of dropout, of the same kind.
    pub more_passes: Vec<Data<'a>>,
    /// The classes' names in order, if the outputs do not give them.
    pub classes: Option<Vec<String>>,
    /// Tables `id,label[,group]` or arrays, of class names or indices. An absent row, a blank, −1
    /// and −100 are unlabelled.
    pub labels: Vec<Data<'a>>,
    /// A table `id,group` or an array, in place of the groups among the labels.
    pub groups: Option<Data<'a>>,
    /// An embedding of each input.
    pub embeddings: Option<FeatureTable<'a>>,
    /// The temporal features of each clip.
    pub temporal: Option<FeatureTable<'a>>,
    /// Your own features.
    pub features: Option<FeatureTable<'a>>,
    /// What the tables leave open.
    pub columns: ColumnOptions,
}

impl<'a> ClassifierTables<'a> {
    /// Gives every column its role and joins the tables: two with ids by id, and anything else by
    /// row order. Labels may also name the rows of outputs that have no ids by their numbers from 0.
    /// A column of labels is never a feature.
    ///
    /// # Errors
    /// If the outputs are not of their kind, the tables disagree about which inputs there are, a
    /// label is no class, or a role or a join is not certain.
    pub fn join(mut self) -> Result<JoinedRows<'a>, Error> {
        self.check_id_columns()?;
        let options = std::mem::take(&mut self.columns);
        let has_outputs = self.outputs.is_some();
        let mut rows = match self.outputs.take() {
            Some((data, kind)) => {
                let read =
                    |data| JoinedRows::of_outputs(data, kind, self.classes.as_deref(), &options);
                let first = read(data)?;
                let others = std::mem::take(&mut self.more_passes).into_iter().map(read);
                first.with_passes(others.collect::<Result<_, _>>()?)?
            }
            None => JoinedRows::of_embeddings(self.embeddings.take(), &self.labels, &options)?,
        };
        rows.ids.check_distinct()?;

        let listings = rows.read_labels(self.labels, &options)?;
        if !has_outputs {
            let declared = self.classes.as_ref().map(Columns::named).transpose();
            let declared = declared.map_err(|cause| rows.ids.origin().whole().content(cause))?;
            rows.classes = declared.unwrap_or_else(|| classes::of_labels(&listings));
        }
        let outcomes = outcome_names(listings.iter().map(|listing| listing.values().name()));
        let mut join = |table: Option<FeatureTable<'a>>, aliases, what| {
            table
                .map(|table| rows.join_features(table, aliases, what, &outcomes, &options))
                .transpose()
        };
        let features = join(self.features, names::FEATURES, "rows of features")?;
        let embeddings = join(self.embeddings, names::EMBEDDINGS, "embeddings")?;
        let temporal = join(self.temporal, names::TEMPORAL, "rows of temporal features")?;
        rows.features = features;
        rows.embeddings = rows.embeddings.or(embeddings);
        rows.temporal = temporal;

        for listing in &listings {
            rows.join_labels(listing, self.classes.is_some())?;
        }
        rows.check_separate_ids()?;
        rows.labels = labels::merge(&rows.label_cells, &rows.ids, rows.classes.len())?;
        if let Some(groups) = self.groups {
            rows.join_groups(groups, &options)?;
        }
        rows.note_mistakes();
        Ok(rows)
    }

    fn check_id_columns(&self) -> Result<(), Error> {
        let features = [&self.embeddings, &self.temporal, &self.features].into_iter().flatten();
        let tables = (self.outputs.iter().map(|(data, _)| data))
            .chain(&self.labels)
            .chain(&self.groups)
            .chain(features.map(|table| &table.data));
        self.columns.check_id_columns(&Vec::from_iter(tables.filter_map(Data::head)))
    }
}
