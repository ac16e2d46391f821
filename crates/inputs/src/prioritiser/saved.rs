//! The saved form of a prioritiser.

use std::collections::HashSet;
use std::sync::Arc;

use faultrank_core::Ranker;
use faultrank_core::saved::Format;
use faultrank_rankers::Model;
use serde::{Deserialize, Serialize};

use super::fitted::Prioritiser;
use super::recipe::{Calibration, FeatureRecipe, Recipe, ScoreSource};
use crate::error::Error;
use crate::family::Family;

/// Version 2 only added fields, and stopped writing the names of groups.
const FORMAT: Format = Format { name: "faultrank-prioritiser", version: 2, oldest: 1 };

#[derive(Serialize, Deserialize)]
struct Saved<R, M> {
    recipe: R,
    model: Option<M>,
}

impl Prioritiser {
    /// The prioritiser as JSON, which every later release will load with the same scores.
    ///
    /// It holds no ids and no names of groups. The default's holds the features and classes of about
    /// a thousand labelled inputs and the embeddings of a few thousand others, and a
    /// [`Baseline`](crate::baselines::Baseline)'s those of every labelled input.
    ///
    /// # Errors
    /// If its ranker is not one of faultrank's.
    pub fn to_json(&self) -> Result<String, Error> {
        let model = self
            .ranker()
            .map(|ranker| Model::of(ranker).ok_or(Error::ForeignRanker))
            .transpose()?;
        Ok(FORMAT.save(&Saved { recipe: &self.recipe, model }))
    }

    /// Loads what [`to_json`](Self::to_json) wrote.
    ///
    /// # Errors
    /// If the text is not a prioritiser, is from a later release, or is cut short or damaged.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        let Saved::<Recipe, Model> { recipe, model } = FORMAT.load(text)?;
        let is_valid = match &recipe.source {
            ScoreSource::Learned(features) => model
                .as_ref()
                .is_some_and(|model| features.is_valid_for(model, &recipe.calibration)),
            ScoreSource::Baseline(baseline) => model.is_none() && baseline.is_valid(),
            _ => model.is_none(),
        };
        let ranker = model.map(|model| Arc::new(model) as Arc<dyn Ranker>);
        if is_valid { Ok(Self { recipe, ranker }) } else { Err(Error::Damaged) }
    }
}

impl FeatureRecipe {
    /// Whether loaded parts are as a fit leaves them. A repeated family or a bare count of columns
    /// would let a small file ask for any amount of memory.
    fn is_valid_for(&self, model: &Model, calibration: &Calibration) -> bool {
        HashSet::<&Family>::from_iter(&self.families).len() == self.families.len()
            && model.columns().is_named()
            && self.schema.is_valid()
            && !matches!(calibration, Calibration::Holds(profile) if !profile.is_valid_for(&self.schema))
            && self
                .learned_features
                .as_ref()
                .is_none_or(|learned| learned.is_valid_for(&self.schema))
    }
}
