//! The labelling loop: what to label next, and what the labels then say of the model.

pub(crate) mod accept;
mod allocation;
pub(crate) mod batch;
pub(crate) mod candidates;
mod copies;
pub(crate) mod estimate;
pub(crate) mod plan;
pub(crate) mod sample;
