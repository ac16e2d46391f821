//! Ranks a classifier's inputs so that its mistakes come first: VRank and a better default.
//!
//! Describe the [`Inputs`], give the [`Labels`] that you have, and call [`rank`]. The fitted
//! [`Prioritiser`] can be saved and applied to later inputs. An [`Evaluation`] compares methods on
//! fully labelled inputs.
//!
//! To label in rounds, let a [`Plan`] choose each batch. The same labels then find mistakes, give an
//! [`estimate`] of the accuracy, tell which inputs to [`accept`] unseen, and name the [`slices`] that fail.
//!
//! ```
//! use faultrank_core::Silent;
//! use faultrank_inputs::{Inputs, Labels, Method, rank};
//! use faultrank_uncertainty::Probabilities;
//! use ndarray::array;
//!
//! let outputs = array![[0.9, 0.1], [0.2, 0.8], [0.45, 0.55], [0.99, 0.01]];
//! let inputs = Inputs::new(Probabilities::new(&outputs)?);
//! let labels = Labels::from_options([Some(0), None, None, None], 2)?;
//!
//! let ranked = rank(&inputs, &labels, &Method::Staged, 0, &Silent)?;
//! assert_eq!(ranked.order[0].row, 2);
//! // One label is too few to learn from, and the result says so.
//! assert!(ranked.prioritiser.note().is_some());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod aligned;
pub mod audit;
pub mod baselines;
mod difference;
mod disagreement;
mod error;
mod evaluation;
mod family;
mod feature_store;
mod fnv;
mod inputs;
mod labelling;
mod labels;
mod matrices;
mod method;
mod neighbours;
mod note;
mod parallel;
mod prioritiser;
mod profile;
mod reasons;
mod runner_up;
mod sampling;
mod schema;
mod slices;
mod sorting;
mod space;
mod staged;
mod training;

pub use difference::Difference;
pub use disagreement::Disagreement;
pub use error::Error;
pub use evaluation::{
    Ablation, Comparison, Evaluation, MethodResult, MethodSummary, StepTimes, SubjectResult,
    Summary, TopFeature,
};
pub use family::Family;
pub use feature_store::RowReader;
pub use inputs::Inputs;
pub use labelling::accept::{Accepted, accept, accept_in_order};
pub use labelling::batch::{Batch, ChosenInput};
pub use labelling::candidates::Candidates;
pub use labelling::estimate::{ClassEstimate, Estimate, estimate};
pub use labelling::plan::{Goal, Plan, Request, Why};
pub use labels::Labels;
pub use method::{Method, Variant};
pub use note::Note;
pub use prioritiser::fitted::Prioritiser;
pub use prioritiser::ranked::{Ranked, RankedInput, rank};
pub use reasons::{Explained, LabelledNeighbour, Reason};
pub use slices::columns::Attribute;
pub use slices::results::{Slice, SliceKind, Slices};
pub use slices::search::slices;
