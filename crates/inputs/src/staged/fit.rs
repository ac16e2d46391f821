//! What either way of fitting the default gives.

use std::time::Duration;

use faultrank_rankers::Model;

use super::evidence::Evidence;
use crate::family::Family;
use crate::schema::Reader;

pub(crate) struct Fit {
    /// The families whose columns the model sees directly.
    pub(crate) families: Vec<Family>,
    pub(crate) evidence: Evidence,
    pub(crate) model: Model,
    /// How much of the time went on making features.
    pub(crate) on_features: Duration,
}

impl Fit {
    /// Whether it knows nothing beyond the classifier's outputs.
    pub(crate) fn is_uninformed(&self) -> bool {
        !self.evidence.is_informed()
    }
}

/// The supplied families that can tell one class from another.
pub(super) fn probed_families(reader: &Reader<'_, '_>) -> Vec<Family> {
    reader.schema.supplied().filter(|&family| family != Family::Ensemble).collect()
}
