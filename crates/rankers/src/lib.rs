//! Gradient boosting, LambdaMART, random forests and logistic rankers, with LightGBM and XGBoost
//! import.
//!
//! | Learner | Matches the defaults of |
//! | --- | --- |
//! | [`Boosting::lightgbm`] | LightGBM's classifier |
//! | [`Boosting::xgboost`] | XGBoost's classifier |
//! | [`Boosting::lambdamart`] | LightGBM's ranker |
//! | [`Forest`] | scikit-learn's random forest |
//! | [`Logistic`] | scikit-learn's logistic regression, on standardised columns |
//!
//! Each gives a [`Model`], as do the [`exact`] tree and the [`import`]ers. The same data and seed
//! give the same model on any number of threads.
//!
//! ```
//! use faultrank_core::{Examples, Features, Ranker, Silent};
//! use faultrank_rankers::{Boosting, Model};
//! use ndarray::{Array2, array};
//!
//! let ages = Array2::from_shape_fn((30, 1), |(row, _)| row as f64);
//! let failed: Vec<f64> = ages.iter().map(|&age| f64::from(age < 10.0)).collect();
//! let features = Features::named(&ages, ["age"])?;
//! let model = Boosting::lightgbm().train(&Examples::new(&features, &failed)?, &Silent)?;
//!
//! let loaded = Model::from_json(&model.to_json())?;
//! assert_eq!(loaded.rank(&Features::named(array![[25.0], [2.0]], ["age"])?)?.order(), [1, 0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod adapters;
mod binning;
mod boosting;
mod category_bins;
mod category_splits;
mod choice;
mod error;
pub mod exact;
mod forest;
pub mod import;
mod logistic;
mod model;
mod saved;
mod scoring;
mod term;
#[cfg(test)]
mod testing;
mod tree;
mod tree_builder;
mod value;

pub use boosting::{Boosting, Objective};
pub use category_splits::CategorySplits;
pub use choice::{RankerKind, SettingsError, TrainSettings, Trainer};
pub use error::ModelError;
#[doc(inline)]
pub use faultrank_core::saved::LoadError;
pub use faultrank_stats::Gain;
pub use forest::Forest;
pub use logistic::Logistic;
pub use model::{Importance, Link, Model};
pub use term::Term;
pub use tree::{MAX_DEPTH, Node, NodeStats, Rule, Split, Tree};
