//! Joins what is known about a classifier's inputs: outputs, labels, groups and features.

mod audit;
mod classes;
mod details;
mod join;
mod labels;
mod misfit;
mod outputs;
mod passes;
mod tables;

pub use join::{ClassifierData, FeatureTable, JoinedRows};
pub use labels::LabelCells;
pub use tables::ClassifierTables;
