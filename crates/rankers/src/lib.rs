//! Gradient boosting, LambdaMART, random forests and logistic rankers, with LightGBM and XGBoost
//! import.

pub mod adapters;
pub mod exact;
pub mod import;
mod model;
mod tree;

pub use model::{Importance, Link, Model, ModelError, Term};
pub use tree::{MAX_DEPTH, Node, NodeStats, Rule, Split, Tree};
