use std::fmt;

use serde::Serialize;

/// One clip's features.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClipFeatures {
    /// As [`temporal_features`](crate::temporal_features).
    pub temporal: Vec<f64>,
    /// As [`Embedder::embed`](crate::Embedder::embed).
    pub embedding: Vec<f32>,
}

impl fmt::Display for ClipFeatures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (temporal, embedding) = (self.temporal.len(), self.embedding.len());
        write!(f, "{temporal} temporal features and {embedding} embedding values")
    }
}
