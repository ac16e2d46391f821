//! Reports on a classifier's inputs: one [`ranking`] of them, an [`estimate`] of the accuracy, the
//! [`slices`] that fail, or an [`evaluation`] of methods.

mod estimate;
mod evaluation;
mod gallery;
mod ranking;
mod slices;
mod top;

pub use estimate::estimate;
pub use evaluation::evaluation;
pub use gallery::{Appearance, Gallery};
pub use ranking::ranking;
pub use slices::slices;
pub use top::TopInput;
