//! Explanations that change a row until the ranker changes its mind.

mod allowed;
mod change;
mod contrast;
mod counterfactual;
mod search;

pub use allowed::Allowed;
pub use change::Change;
pub use contrast::{Contrast, contrast};
pub use counterfactual::{Counterfactual, counterfactual};
