//! A model's file, read together with the table that it is to score.

use std::path::{Path, PathBuf};

use faultrank_core::{Cancelled, Progress};
use faultrank_explain::Request;
use faultrank_rankers::import::{self, ImportError, Imported};

use super::explained::Explained;
use super::note::Note;
use super::rows::ModelRows;
use crate::data::{Content, Data};
use crate::error::{Error, Place};
use crate::options::ColumnOptions;
use crate::results::{self, Records};

/// A model, and the rows to apply it to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Applied<'a> {
    /// What errors call the model.
    pub name: PathBuf,
    /// The model.
    pub model: Imported,
    /// Its features for each row.
    pub rows: ModelRows<'a>,
}

impl<'a> Applied<'a> {
    /// Reads the `bytes` of a model's file, and then that model's columns of `data`.
    ///
    /// # Errors
    /// As [`import::read`] and [`ModelRows::new`].
    pub fn new(
        name: &Path,
        bytes: &[u8],
        import_options: &import::Options,
        mut data: Data<'a>,
        options: &ColumnOptions,
    ) -> Result<Self, Error> {
        let mut model = match &data.content {
            Content::Table(source) => import::read(bytes, import_options, &source.head()),
            Content::Array(..) => import::read(bytes, import_options, &()),
        };
        // The later rows may settle what the first leave open.
        if let Err(ImportError::UntiedCategories { .. } | ImportError::GarbledCategories { .. }) =
            model
            && data.head().is_some_and(|head| head.has_header())
            && data.column.is_none()
        {
            let table = data.into_table()?;
            model = import::read(bytes, import_options, &table);
            data = table.into();
        }
        let model = model.map_err(|cause| Place::file(name).content(cause))?;
        Self::of_model(name, model, data, options)
    }

    /// Reads a loaded model's columns of `data`.
    ///
    /// # Errors
    /// As [`ModelRows::new`].
    pub fn of_model(
        name: &Path,
        model: Imported,
        data: Data<'a>,
        options: &ColumnOptions,
    ) -> Result<Self, Error> {
        let rows = ModelRows::new(data, model.columns(), options)?;
        Ok(Self { name: name.into(), model, rows })
    }

    /// What the user should know about the model and the rows.
    pub fn notes(&self) -> Vec<Note> {
        let of_model = self.model.notes().iter().cloned().map(Note::Import);
        of_model.chain(self.rows.notes.iter().cloned()).collect()
    }

    /// The table of scores, and what the user should know about it.
    ///
    /// A model with one score gives `id,score`, and then `probability` if that is asked for. A
    /// multiclass model gives `id,0,1,…`: each class's raw score, or else its probability.
    ///
    /// # Errors
    /// If a probability is asked of scores that only order rows, or a number fits two categories.
    pub fn scores(&self, with_probability: bool) -> Result<(Records<'_>, Vec<Note>), Error> {
        let ModelRows { ids, features, .. } = &self.rows;
        let scores =
            self.model.scores(features).map_err(|cause| ids.origin().whole().content(cause))?;
        let mut notes = self.notes();
        let probabilities = match with_probability {
            true => Some(self.model.probabilities(scores.view()).ok_or_else(|| {
                Place::file(&self.name)
                    .invalid("this model's scores only order rows; leave out --probability")
            })?),
            false => None,
        };
        if !self.model.is_multiclass() {
            let probabilities = probabilities.as_ref().map(|all| all.column(0));
            return Ok((results::model::scores(ids, scores.column(0), probabilities), notes));
        }
        if !with_probability && self.model.has_probabilities() && !self.model.scores_are_logits() {
            notes.push(Note::NotLogits);
        }
        Ok((results::model::class_scores(ids, probabilities.unwrap_or(scores).view()), notes))
    }

    /// Explains the rows with these `ids`, or all rows if there are none. The request's own choice
    /// of rows is not used.
    ///
    /// # Errors
    /// If no row has one of the ids, or as [`Request::explain`].
    pub fn explain(
        &self,
        request: &Request<'_>,
        ids: &[String],
        progress: &dyn Progress,
    ) -> Result<Explained, Error> {
        let all = &self.rows.ids;
        let chosen: Vec<usize> = ids.iter().map(|id| all.find(id)).collect::<Result<_, _>>()?;
        let were_chosen = !chosen.is_empty();
        let rows = if were_chosen { chosen } else { (0..all.rows()).collect() };
        let request = Request {
            method: request.method,
            background: request.background.as_ref().map(|given| given.view()),
            rows: were_chosen.then_some(&rows[..]),
            class: request.class,
        };
        let classes =
            request.explain(&self.model, &self.rows.features, progress).map_err(|cause| {
                let place = Place::file(&self.name);
                if cause.is_cancelled() { place.content(Cancelled) } else { place.content(cause) }
            })?;
        let ids = rows.iter().map(|&row| all.get(row).into_owned()).collect();
        Ok(Explained { ids, classes, were_chosen })
    }
}
