//! Bridges to linfa and smartcore.
//!
//! | To | Use |
//! | --- | --- |
//! | Fit any [`Learner`](faultrank_core::Learner) to a linfa `Dataset`, or cross-validate it there | [`ToLinfa`] |
//! | Use a linfa classifier wherever faultrank takes a learner | [`FromLinfa`] |
//! | Rank with smartcore's random forest | `SmartcoreForest`, with the `smartcore` feature |

mod foreign;
mod from_linfa;
#[cfg(feature = "smartcore")]
mod smartcore_forest;
mod to_linfa;

pub use foreign::MissingValue;
pub use from_linfa::FromLinfa;
#[cfg(feature = "smartcore")]
pub use smartcore_forest::SmartcoreForest;
pub use to_linfa::{LinfaError, LinfaModel, ToLinfa};
