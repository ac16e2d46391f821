//! What either way of fitting the default gives.

use std::time::Duration;

use faultrank_rankers::Model;

use super::learned_features::LearnedFeatures;
use crate::family::Family;

pub(crate) struct StagedFit {
    /// The families whose columns the model sees as they are, ahead of the learned ones.
    pub(crate) families: Vec<Family>,
    pub(crate) learned_features: LearnedFeatures,
    pub(crate) model: Model,
    /// How much of the fit's time went on the learned features.
    pub(crate) feature_time: Duration,
}
