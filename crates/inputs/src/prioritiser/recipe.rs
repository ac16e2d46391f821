//! Everything about a prioritiser but its ranker.

use faultrank_core::Features;
use serde::{Deserialize, Serialize};

use crate::aligned::AlignedInputs;
use crate::baselines::FittedBaseline;
use crate::disagreement::Disagreement;
use crate::error::Error;
use crate::family::Family;
use crate::note::Note;
use crate::profile::Profile;
use crate::runner_up::RunnerUp;
use crate::schema::Schema;
use crate::staged::learned_features::LearnedFeatures;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Recipe {
    pub(super) method: String,
    pub(super) note: Option<Note>,
    #[serde(rename = "basis")]
    pub(super) source: ScoreSource,
    #[serde(default)]
    pub(super) calibration: Calibration,
}

/// What scores come from.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum ScoreSource {
    /// An uncertainty metric, by name.
    Metric(String),
    Random {
        seed: u64,
    },
    /// A ranker, on these features.
    Learned(Box<FeatureRecipe>),
    Baseline(Box<FittedBaseline>),
    Disagreement(Disagreement),
}

/// On which inputs a ranker's scores may be shown as probabilities.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Calibration {
    /// Files of version 1 do not say.
    #[default]
    Unknown,
    /// On none.
    Withheld,
    /// On inputs with this profile.
    Holds(Profile),
}

/// How a ranker's features are made: the families' columns, then any learned ones.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct FeatureRecipe {
    pub(super) schema: Schema,
    pub(super) families: Vec<Family>,
    /// Only the default has these.
    #[serde(rename = "evidence")]
    pub(super) learned_features: Option<LearnedFeatures>,
}

impl FeatureRecipe {
    /// The rows' features, and their runners-up if the method learned about classes.
    pub(super) fn features(
        &self,
        aligned: &AlignedInputs<'_, '_>,
        rows: &[usize],
    ) -> Result<(Features<'static>, Vec<RunnerUp>), Error> {
        match &self.learned_features {
            Some(learned) => learned.features(aligned, &self.families, rows),
            None => Ok((aligned.features(&self.families, rows)?, Vec::new())),
        }
    }
}
