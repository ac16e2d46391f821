//! Everything about a prioritiser but its ranker.

use faultrank_core::Features;
use serde::{Deserialize, Serialize};

use crate::baselines::Fitted;
use crate::disagreement::Disagreement;
use crate::error::Error;
use crate::family::Family;
use crate::note::Note;
use crate::profile::Profile;
use crate::rival::Rival;
use crate::schema::{Reader, Schema};
use crate::staged::evidence::Evidence;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Recipe {
    pub(super) method: String,
    pub(super) note: Option<Note>,
    pub(super) basis: Basis,
    #[serde(default)]
    pub(super) calibration: Calibration,
}

/// What scores come from.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Basis {
    /// By name.
    Metric(String),
    Random {
        seed: u64,
    },
    Learned(Box<Learned>),
    Baseline(Box<Fitted>),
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
pub(super) struct Learned {
    pub(super) schema: Schema,
    pub(super) families: Vec<Family>,
    pub(super) evidence: Option<Evidence>,
}

impl Learned {
    /// The rows' features, and their rivals if the method learned about classes.
    pub(super) fn features(
        &self,
        reader: &Reader<'_, '_>,
        rows: &[usize],
    ) -> Result<(Features<'static>, Vec<Rival>), Error> {
        match &self.evidence {
            Some(evidence) => evidence.features(reader, &self.families, rows),
            None => Ok((reader.features(&self.families, rows)?, Vec::new())),
        }
    }
}
