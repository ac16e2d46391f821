//! Each job's results as tables.

mod arrow;
pub mod audit;
mod display;
pub mod inputs;
pub mod inputs_evaluation;
pub mod model;
pub(crate) mod records;

pub use records::{Records, Value};
