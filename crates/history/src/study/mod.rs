//! Explanations of an order, within one build and across builds.

mod across;
mod answers;
mod change;
mod figures;
mod findings;
mod questions;
mod text;
mod trend;
mod within;

pub use across::Across;
pub use answers::{Answer, Evidence};
pub use change::{Move, Standing, VerdictChange};
pub use figures::StudyRow;
pub use findings::{Pair, Study};
pub use questions::{Questions, Subject};
pub use trend::{Series, Trend};
pub use within::Likelier;
