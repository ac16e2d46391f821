//! Ranks a classifier's inputs so that its mistakes come first: VRank and a better default.
//!
//! Describe the [`Inputs`], give the [`Labels`] that you have, and call [`rank`]. The fitted
//! [`Prioritiser`] can be saved and applied to later inputs. An [`Evaluation`] compares methods on
//! fully labelled inputs.
//!
//! ```
//! use faultrank_core::Silent;
//! use faultrank_inputs::{Inputs, Labels, Method, rank};
//! use faultrank_uncertainty::Probabilities;
//! use ndarray::array;
//!
//! let outputs = array![[0.9, 0.1], [0.2, 0.8], [0.45, 0.55], [0.99, 0.01]];
//! let inputs = Inputs::new(Probabilities::new(&outputs)?);
//! let labels = Labels::from_indices([0, -1, -1, -1], 2)?;
//!
//! let ranked = rank(&inputs, &labels, &Method::Staged, 0, &Silent)?;
//! assert_eq!(ranked.order[0].row, 2);
//! // One label is too few to learn from, and the result says so.
//! assert!(ranked.prioritiser.note().is_some());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod audit;
mod error;
mod evaluation;
mod family;
mod inputs;
mod labels;
mod method;
#[allow(dead_code)]
mod neighbours;
mod prioritiser;
mod schema;
mod staged;
mod training;

pub use error::Error;
pub use evaluation::{
    Ablation, Comparison, Evaluation, MethodResult, MethodSummary, StepTimes, SubjectResult,
    Summary, TopFeature,
};
pub use family::Family;
pub use inputs::Inputs;
pub use labels::Labels;
pub use method::{Method, Variant};
pub use prioritiser::{Note, Prioritiser, Ranked, RankedInput, rank};
