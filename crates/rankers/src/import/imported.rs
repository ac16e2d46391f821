//! A model that was read from a file, with one score or with a score for each class.

use std::fmt;

use faultrank_core::{Columns, Error, Features, Ranker};
use ndarray::{Array2, ArrayView2, ArrayViewMut1, aview1};
use serde::Serialize;

use super::ensemble::{ClassLink, Ensemble};
use super::error::ImportError;
use super::note::Note;
use super::options::Options;
use crate::model::Count;
use crate::{Link, Model};

/// What [`read`](super::read) gives: one [`Model`], or one for each class.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Imported {
    models: Vec<Model>,
    link: ClassLink,
    missing: Option<MissingValue>,
    notes: Vec<Note>,
}

/// A number that stands for a missing value.
#[derive(Clone, Debug, PartialEq, Serialize)]
struct MissingValue {
    /// XGBoost compares in single precision.
    number: f32,
    /// The columns whose categories are matched by value, where it is just one of them. Ascending.
    exempt: Vec<usize>,
}

impl From<Model> for Imported {
    fn from(model: Model) -> Self {
        let notes = Vec::from_iter(model.is_constant().then_some(Note::Constant));
        Self { link: ClassLink::Each(model.link()), models: vec![model], missing: None, notes }
    }
}

impl Imported {
    pub(super) fn new(mut ensemble: Ensemble, options: &Options) -> Result<Self, ImportError> {
        ensemble.keep(options.rounds)?;
        let by_value = ensemble.categories.iter().filter(|(_, list)| !list.are_positions());
        let exempt = by_value.map(|&(column, _)| column).collect();
        let missing = options.missing.map(|number| MissingValue { number: number as f32, exempt });
        let (link, mut notes) = (ensemble.link, std::mem::take(&mut ensemble.notes));
        let models = ensemble.into_models(options)?;
        if models.iter().all(Model::is_constant) {
            notes.push(Note::Constant);
        }
        Ok(Self { models, link, missing, notes })
    }

    /// The one model, or a model for each class in order. Each gives its tool's raw score, and can
    /// be explained like any other. Give it features that went through [`align`](Self::align).
    pub fn models(&self) -> &[Model] {
        &self.models
    }

    /// Whether there is a score for each of several classes.
    pub fn is_multiclass(&self) -> bool {
        self.models.len() > 1
    }

    /// The columns that it was fitted on.
    pub fn columns(&self) -> &Columns {
        self.models[0].columns()
    }

    /// What the user should know.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// The one model.
    ///
    /// # Errors
    /// If there are several classes.
    pub fn into_model(mut self) -> Result<Model, ImportError> {
        match self.models.len() {
            1 => Ok(self.models.remove(0)),
            classes => Err(ImportError::Multiclass { classes }),
        }
    }

    /// The features in its columns and codes, with NaN in place of [`Options::missing`].
    ///
    /// # Errors
    /// As [`Features::align`].
    pub fn align<'a>(&self, features: &'a Features<'_>) -> Result<Features<'a>, Error> {
        let columns = self.columns().named_like(features.columns())?;
        let aligned = features.align(&columns)?;
        let Some(MissingValue { number, exempt }) = &self.missing else { return Ok(aligned) };
        let mut values = aligned.values().to_f64();
        for (column, mut values) in values.columns_mut().into_iter().enumerate() {
            if exempt.binary_search(&column).is_err() {
                values.mapv_inplace(|value| if value as f32 == *number { f64::NAN } else { value });
            }
        }
        Features::new(values, columns)
    }

    /// The raw scores: a row for each row, and a column for each of the [`models`](Self::models).
    ///
    /// # Errors
    /// As [`align`](Self::align).
    pub fn scores(&self, features: &Features<'_>) -> Result<Array2<f64>, Error> {
        let features = self.align(features)?;
        let mut scores = Array2::zeros((features.rows(), self.models.len()));
        for (mut column, model) in scores.columns_mut().into_iter().zip(&self.models) {
            column.assign(&aview1(&model.checked_score(&features)?));
        }
        Ok(scores)
    }

    /// The tool's probabilities for these [`scores`](Self::scores); `None` if they only order rows.
    ///
    /// Those of LightGBM's `multiclassova` need not add up to 1.
    pub fn probabilities(&self, scores: ArrayView2<'_, f64>) -> Option<Array2<f64>> {
        match self.link {
            ClassLink::Each(Link::None) => None,
            ClassLink::Each(link) => {
                Some(scores.mapv(|score| link.probability(score).unwrap_or(score)))
            }
            ClassLink::Softmax { slope } => {
                let mut scores = &scores * slope;
                scores.rows_mut().into_iter().for_each(softmax);
                Some(scores)
            }
        }
    }

    /// Whether its scores can be turned into [`probabilities`](Self::probabilities).
    pub fn has_probabilities(&self) -> bool {
        self.link != ClassLink::Each(Link::None)
    }

    /// Whether the softmax of a row's scores gives the tool's probabilities. It does not for
    /// LightGBM's forests and one-against-all models.
    pub fn scores_are_logits(&self) -> bool {
        self.link == ClassLink::Softmax { slope: 1.0 }
    }
}

fn softmax(mut scores: ArrayViewMut1<'_, f64>) {
    let highest = scores.fold(f64::NEG_INFINITY, |highest, &score| highest.max(score));
    scores.mapv_inplace(|score| (score - highest).exp());
    scores /= scores.sum();
}

/// A summary, such as `300 trees on 12 features, for 3 classes`.
impl fmt::Display for Imported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let [model] = &self.models[..] {
            return model.fmt(f);
        }
        let trees = Count(self.models.iter().map(|model| model.trees().len()).sum(), "tree");
        let features = Count(self.columns().len(), "feature");
        write!(f, "{trees} on {features}, for {} classes", self.models.len())
    }
}
