//! Why the first inputs of an order are there, in plain words.

mod explained;
mod facts;
mod reason;
mod topic;

pub use explained::Explained;
pub use reason::{LabelledNeighbour, Reason};
