//! Explanations that change a row until the ranker changes its mind.

mod allowed;
mod contrast;
mod counterfactual;
mod search;

pub use allowed::Allowed;
pub use contrast::{Contrast, contrast};
pub use counterfactual::{Counterfactual, counterfactual};

/// A new value for one feature.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// The feature's name.
    pub name: String,
    /// The row's own value; NaN if it is missing.
    pub from: f64,
    /// The value in its place.
    pub to: f64,
}
