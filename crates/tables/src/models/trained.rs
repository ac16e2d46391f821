use std::fmt;

use faultrank_core::{Error, Progress};
use faultrank_rankers::{Model, Trainer};
use serde::Serialize;

use super::note::Note;
use crate::training::TrainingData;

/// A model that was fitted to a table.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Trained {
    /// The model.
    pub model: Model,
    /// The rows that it was fitted to.
    pub rows: usize,
    /// What the user should know.
    pub notes: Vec<Note>,
}

impl TrainingData<'_> {
    /// Fits a model to these rows.
    ///
    /// # Errors
    /// As [`Trainer::train`].
    pub fn train(&self, trainer: &Trainer, progress: &dyn Progress) -> Result<Trained, Error> {
        let model = trainer.train(&self.examples()?, progress)?;
        let mut notes = Vec::new();
        if model.columns().has_categories() {
            let names =
                model.columns().categorical().map(|(at, _)| model.columns().name(at).into());
            notes.push(Note::Categorical { columns: names.collect() });
        }
        if self.groups.is_some() && !trainer.uses_groups() {
            notes.push(Note::GroupsUnused);
        }
        if model.is_constant() {
            notes.push(Note::NoSplit);
        }
        Ok(Trained { model, rows: self.features.rows(), notes })
    }
}

impl fmt::Display for Trained {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "fitted to {} rows of {} features", self.rows, self.model.columns().len())
    }
}
