//! Joins each table to a classifier's inputs, and gives the job's data.

use std::collections::HashSet;

use faultrank_core::{Columns, Features, Groups};
use faultrank_inputs::{Inputs, Labels};
use faultrank_uncertainty::Probabilities;

use super::labels::{self, LabelCells};
use super::passes::{self, Pass};
use super::{classes, misfit, outputs};
use crate::data::Data;
use crate::error::{Error, Place};
use crate::ids::{Ids, Join};
use crate::listing::{self, Listing, Role};
use crate::options::ColumnOptions;
use crate::reading::{Reading, Step};
use crate::roles::classes::OutputKind;
use crate::sheet::Unsettled;
use crate::{matrix, names, number};

/// Features to join to the inputs.
#[derive(Debug)]
pub struct FeatureTable<'a> {
    /// The values.
    pub data: Data<'a>,
    /// The ids of an array's rows, if they are kept apart from it.
    pub ids: Option<Ids>,
}

impl<'a> From<Data<'a>> for FeatureTable<'a> {
    fn from(data: Data<'a>) -> Self {
        Self { data, ids: None }
    }
}

/// What [`ClassifierTables`](super::ClassifierTables) hold, with every part in one order. The outputs may be absent.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct JoinedRows<'a> {
    /// Each input's id: from the outputs, or else from the first other table that names them all.
    pub ids: Ids,
    /// The classes. Without outputs they are the distinct labels, in order.
    pub classes: Columns,
    /// The classifier's outputs.
    pub probabilities: Option<Probabilities<'a>>,
    /// An embedding of each input.
    pub embeddings: Option<Features<'a>>,
    /// The temporal features of each clip.
    pub temporal: Option<Features<'a>>,
    /// Your own features.
    pub features: Option<Features<'a>>,
    /// Each input's class, where it is known.
    pub labels: Labels,
    /// Where the labels came from, table by table.
    pub label_cells: Vec<LabelCells>,
    /// Each input's group, which is empty if it has none.
    pub groups: Option<Vec<String>>,
    /// What was read and joined.
    pub reading: Reading,
    /// The ids of arrays that were joined by position, as the inputs had none yet.
    separate_ids: Vec<Ids>,
    /// The passes' mean and their disagreement, if there were several.
    ensemble: Option<Inputs<'a>>,
}

/// A classifier's inputs, ready to be ranked.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ClassifierData<'a> {
    /// Each input's id: from the outputs, or else from the first other table that names them all.
    pub ids: Ids,
    /// The classifier's outputs, with the features and groups.
    pub inputs: Inputs<'a>,
    /// Each input's true class, where it is known.
    pub labels: Labels,
    /// Which inputs are related. One without a group is alone in its own.
    pub groups: Groups,
    /// What was read and joined.
    pub reading: Reading,
}

/// The names of the columns that would give the labels away as features.
pub(super) fn outcome_names<'n>(own: impl Iterator<Item = &'n str>) -> Vec<&'n str> {
    let usual = names::TRUTH.iter().copied().chain(["label"]);
    own.chain(usual).collect()
}

impl<'a> JoinedRows<'a> {
    fn new(ids: Ids, classes: Columns, reading: Reading) -> Self {
        let labels = Labels::none(ids.rows());
        Self {
            ids,
            classes,
            probabilities: None,
            embeddings: None,
            temporal: None,
            features: None,
            labels,
            label_cells: Vec::new(),
            groups: None,
            reading,
            separate_ids: Vec::new(),
            ensemble: None,
        }
    }

    pub(super) fn of_outputs(
        data: Data<'a>,
        kind: OutputKind,
        declared: Option<&[String]>,
        options: &ColumnOptions,
    ) -> Result<Self, Error> {
        let sheet = outputs::sheet(data, kind, declared.unwrap_or_default(), options)?;
        let (ids, header) = (sheet.ids, sheet.columns);
        let probabilities = outputs::probabilities(sheet.values, kind, &ids, &header)?;
        let classes =
            classes::of_outputs(&header, probabilities.classes(), declared, ids.origin())?;
        let mut reading = Reading::default();
        reading.read(&ids, "inputs", classes.len(), "classes");
        reading.left_out(&sheet.left_out);
        Ok(Self { probabilities: Some(probabilities), ..Self::new(ids, classes, reading) })
    }

    pub(super) fn with_passes(mut self, others: Vec<Self>) -> Result<Self, Error> {
        if others.is_empty() {
            return Ok(self);
        }
        let pass = |own: Self| {
            Some(Pass { ids: own.ids, classes: own.classes, probabilities: own.probabilities? })
        };
        let first = pass(self.clone()).ok_or_else(no_outputs)?;
        let (count, others) = (others.len(), others.into_iter().filter_map(pass).collect());
        let (ensemble, join) = passes::ensemble(first, others)?;
        self.reading.joined(count, "further passes", join);
        self.probabilities = Some(ensemble.probabilities().clone());
        Ok(Self { ensemble: Some(ensemble), ..self })
    }

    pub(super) fn of_embeddings(
        table: Option<FeatureTable<'a>>,
        labels: &[Data<'_>],
        options: &ColumnOptions,
    ) -> Result<Self, Error> {
        let table = table.ok_or_else(no_outputs)?;
        let chosen = labels.iter().filter_map(|data| data.column.as_deref());
        // A name of one letter, such as `y`, may as well be a coordinate.
        let usual = names::LABEL.iter().copied().filter(|name| name.len() > 1);
        let outcomes = outcome_names(chosen.chain(options.label_column.as_deref()).chain(usual));
        let unsettled =
            Unsettled::features(table.data, names::EMBEDDINGS, &outcomes, &[], options)?;
        let sheet = unsettled.settle(None, options.header)?;
        let mut reading = Reading::default();
        reading.read(&sheet.ids, "embeddings", sheet.columns.len(), "values");
        let (ids, embeddings) = sheet.into_features()?;
        let ids = table.ids.filter(|listed| listed.rows() == ids.rows()).unwrap_or(ids);
        Ok(Self { embeddings: Some(embeddings), ..Self::new(ids, Columns::unnamed(0), reading) })
    }

    pub(super) fn read_labels(
        &self,
        tables: Vec<Data<'_>>,
        options: &ColumnOptions,
    ) -> Result<Vec<Listing>, Error> {
        let named = Some(&self.classes).filter(|classes| classes.is_named());
        let classes: HashSet<String> =
            named.into_iter().flat_map(Columns::names).map(|name| name.to_lowercase()).collect();
        let is_class = |name: &str| classes.contains(&name.to_lowercase());
        // Where one table holds both, its columns of outputs are no ids.
        let is_output = |name: &str| is_class(name) || number::is_number(name);
        let read = |data| {
            let listing = Listing::read(data, Role::Labels, &is_class, &is_output, options)?;
            listing.settle(self.ids.rows(), options)
        };
        tables.into_iter().map(read).collect()
    }

    pub(super) fn join_features(
        &mut self,
        table: FeatureTable<'a>,
        aliases: &[&str],
        what: &'static str,
        outcomes: &[&str],
        options: &ColumnOptions,
    ) -> Result<Features<'a>, Error> {
        let unsettled = Unsettled::features(table.data, aliases, outcomes, &[], options)?;
        let mut sheet = unsettled.settle(Some(self.ids.rows()), options.header)?;
        let left_out = std::mem::take(&mut sheet.left_out);
        let (ids, features) = sheet.into_features()?;
        let listed = table.ids.filter(|listed| listed.rows() == ids.rows());
        let (rows, join) = self.ids.locate_in(listed.as_ref().unwrap_or(&ids))?;
        if join == Join::ByPosition {
            self.ids.adopt(&ids)?;
            self.separate_ids.extend(listed);
        }
        self.reading.joined(rows.len(), what, join);
        self.reading.left_out(&left_out);
        let is_in_order = rows.iter().copied().eq(0..ids.rows());
        if is_in_order {
            return Ok(features);
        }
        let values = matrix::select_rows(features.values(), &rows);
        Features::new(values, features.columns().clone())
            .map_err(|cause| ids.origin().whole().content(cause))
    }

    pub(super) fn join_labels(
        &mut self,
        listing: &Listing,
        are_classes_declared: bool,
    ) -> Result<(), Error> {
        let matched = listing::join(listing, &self.ids)?;
        matched.check_all_used(&self.ids)?;
        let classes = labels::parse(listing.values(), &self.classes, are_classes_declared)?;
        let cells = LabelCells::new(listing, &matched, classes);
        if let Some(outputs) = &self.probabilities {
            if matched.join != Join::ByPosition && !listing.has_named_ids {
                misfit::check_ids(&cells, &matched, &self.ids, outputs)?;
            }
            if !are_classes_declared && cells.are_numbers() {
                misfit::check_classes(&cells, outputs)?;
            }
        }
        if matched.join == Join::ByPosition && matched.ids.rows() == self.ids.rows() {
            self.ids.adopt(&matched.ids)?;
        }
        if let Some(column) = listing.groups() {
            let groups = self.groups.get_or_insert_with(|| vec![String::new(); self.ids.rows()]);
            for (row, &input) in cells.inputs.iter().enumerate() {
                if !column.is_missing(row) {
                    groups[input] = column.text(row).to_owned();
                }
            }
        }
        self.reading.joined(cells.classes.iter().flatten().count(), "labels", matched.join);
        self.label_cells.push(cells);
        Ok(())
    }

    /// Ids that the inputs took from a later table must be those that an array was joined under.
    pub(super) fn check_separate_ids(&self) -> Result<(), Error> {
        let differs = |listed: &&Ids| listed.names() != self.ids.names();
        match self.separate_ids.iter().find(differs) {
            Some(listed) if !self.ids.only_number_the_rows() => Err(listed.origin().whole().invalid(format!(
                "its ids are not those of {}, row for row, and the outputs have none to say which \
                 order is theirs; give the outputs a column of ids",
                self.ids.path().display()
            ))),
            _ => Ok(()),
        }
    }

    pub(super) fn join_groups(
        &mut self,
        data: Data<'_>,
        options: &ColumnOptions,
    ) -> Result<(), Error> {
        let listing = Listing::read(data, Role::Groups, &|_| false, &|_| false, options)?;
        let listing = listing.settle(self.ids.rows(), options)?;
        let (matched, values) = (listing::join(&listing, &self.ids)?, listing.values());
        let name =
            |row| if values.is_missing(row) { String::new() } else { values.text(row).into() };
        self.groups = Some(matched.row_of_each(values, &self.ids)?.into_iter().map(name).collect());
        self.reading.joined(self.ids.rows(), "rows of groups", matched.join);
        Ok(())
    }

    pub(super) fn note_mistakes(&mut self) {
        let Some(outputs) = &self.probabilities else { return };
        let pairs = self.labels.classes().iter().zip(outputs.predicted());
        let mistakes: Vec<bool> =
            pairs.filter_map(|(label, &own)| Some((*label)? != own)).collect();
        if !mistakes.is_empty() {
            let count = mistakes.iter().filter(|&&is_mistake| is_mistake).count();
            let share = count as f64 / mistakes.len() as f64;
            self.reading.steps.push(Step::Misclassified { share });
        }
    }

    /// The rows as inputs to rank.
    ///
    /// # Errors
    /// If there are no outputs.
    pub fn into_classifier_data(self) -> Result<ClassifierData<'a>, Error> {
        let refused = |cause| self.ids.origin().whole().content(cause);
        let outputs = self.ensemble.or(self.probabilities.map(Inputs::new));
        let mut inputs = outputs.ok_or_else(no_outputs)?;
        if self.classes.is_named() {
            inputs = inputs.with_class_names(self.classes.names()).map_err(refused)?;
        }
        let families: [(_, fn(_, _) -> _); 3] = [
            (self.features, Inputs::with_features),
            (self.embeddings, Inputs::with_embeddings),
            (self.temporal, Inputs::with_temporal),
        ];
        for (features, add) in families {
            if let Some(features) = features {
                inputs = add(inputs, features).map_err(refused)?;
            }
        }
        let mut groups = Groups::from_ids(0..self.ids.rows());
        if let Some(names) = &self.groups {
            inputs = inputs.with_groups(names).map_err(refused)?;
            groups = listing::groups(names.iter().map(String::as_str));
        }
        Ok(ClassifierData {
            ids: self.ids,
            inputs,
            labels: self.labels,
            groups,
            reading: self.reading,
        })
    }
}

fn no_outputs() -> Error {
    Place::file("outputs")
        .invalid("give the classifier's outputs with --probabilities, --logits or --sigmoid")
}
