//! The default method.
//!
//! Its [`evidence`] is a [`label_free`] classifier, a [`probe`] of the *true classes* for each
//! feature family, and their [`pooling`] with the classifier's own probabilities. From there:
//!
//! - a random sample of labels gives a [`calibrated`] model: a logistic [`blend`] of the evidence,
//!   and then shallow [`trees`];
//! - any other labels, or none, give an [`anchored`] one, which only orders the inputs.

pub(crate) mod anchored;
mod blend;
pub(crate) mod calibrated;
pub(crate) mod conditional_logit;
mod design;
pub(crate) mod evidence;
pub(crate) mod fit;
pub(crate) mod folds;
pub(crate) mod kernel_ridge;
mod label_free;
pub(crate) mod landmarks;
pub(crate) mod log_loss;
pub(crate) mod pooling;
pub(crate) mod probe;
pub(crate) mod scaling;
mod trees;
