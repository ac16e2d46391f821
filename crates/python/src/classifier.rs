//! The arguments that describe a classifier's inputs.

use faultrank::tables::{ClassifierTables, ColumnOptions, JoinedRows, OutputKind, names};
use pyo3::prelude::*;

use crate::data::{self, Given, View};
use crate::failure::Result;

/// `_classifier.Classifier`, with `T` for each table or array.
#[derive(Clone)]
pub(crate) struct Classifier<T> {
    kind: OutputKind,
    /// One for each pass of an ensemble.
    outputs: Vec<T>,
    labels: Vec<T>,
    groups: Option<T>,
    embeddings: Option<T>,
    temporal: Option<T>,
    features: Option<T>,
    classes: Option<Vec<String>>,
    pub(crate) columns: ColumnOptions,
}

impl<'py> Classifier<Given<'py>> {
    pub(crate) fn new(object: &Bound<'py, PyAny>) -> Result<Self> {
        let one = |name| Given::optional(name, &object.getattr(name)?);
        let several = |attribute, name| -> Result<Vec<_>> {
            object.getattr(attribute)?.try_iter()?.map(|item| Given::new(name, &item?)).collect()
        };
        let kind = match &*object.getattr("kind")?.extract::<String>()? {
            "logits" => OutputKind::Logits,
            "sigmoid" => OutputKind::Sigmoid,
            _ => OutputKind::Probabilities,
        };
        Ok(Self {
            kind,
            outputs: several("outputs", kind.name())?,
            labels: several("labels", "labels")?,
            groups: one("groups")?,
            embeddings: one("embeddings")?,
            temporal: one("temporal")?,
            features: one("features")?,
            classes: object.getattr("classes")?.extract()?,
            columns: data::options(object.getattr("columns")?.extract()?),
        })
    }

    pub(crate) fn view(&self) -> Classifier<View<'_>> {
        Classifier {
            kind: self.kind,
            outputs: self.outputs.iter().map(Given::view).collect(),
            labels: self.labels.iter().map(Given::view).collect(),
            groups: self.groups.as_ref().map(Given::view),
            embeddings: self.embeddings.as_ref().map(Given::view),
            temporal: self.temporal.as_ref().map(Given::view),
            features: self.features.as_ref().map(Given::view),
            classes: self.classes.clone(),
            columns: self.columns.clone(),
        }
    }
}

impl<'a> Classifier<View<'a>> {
    pub(crate) fn is_small(&self) -> bool {
        let others = [&self.groups, &self.embeddings, &self.temporal, &self.features];
        self.outputs
            .iter()
            .chain(&self.labels)
            .chain(others.into_iter().flatten())
            .all(View::is_small)
    }

    pub(crate) fn join(self) -> Result<JoinedRows<'a>> {
        let all = |views: Vec<View<'a>>, aliases: &[&str]| -> Result<Vec<_>> {
            views.into_iter().map(|view| view.into_data(aliases)).collect()
        };
        let features = |view: Option<View<'a>>, aliases| -> Result<_> {
            let Some(view) = view else { return Ok(None) };
            let ids =
                if let View::Path(path) = view { faultrank::io::clip_ids(path) } else { None };
            Ok(Some(faultrank::tables::FeatureTable { data: view.into_data(aliases)?, ids }))
        };
        let mut passes =
            all(self.outputs, &[&[self.kind.name()], self.kind.aliases()].concat())?.into_iter();
        let tables = ClassifierTables {
            outputs: passes.next().map(|first| (first, self.kind)),
            more_passes: passes.collect(),
            classes: self.classes,
            labels: all(self.labels, names::arrays::LABELS)?,
            groups: self.groups.map(|view| view.into_data(names::arrays::GROUPS)).transpose()?,
            embeddings: features(self.embeddings, names::EMBEDDINGS)?,
            temporal: features(self.temporal, names::TEMPORAL)?,
            features: features(self.features, names::FEATURES)?,
            columns: self.columns,
        };
        Ok(tables.join()?)
    }
}
