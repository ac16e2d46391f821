//! Checked class probabilities and their uncertainty metrics: DeepGini, entropy, margin and more.
//!
//! One metric is one call, on a matrix with a row per input and a column per class: `f32` or `f64`,
//! in any layout, never copied.
//!
//! ```
//! use faultrank_uncertainty::{Metric, Probabilities, as_rows, deep_gini};
//! use ndarray::array;
//!
//! assert_eq!(deep_gini(&array![[0.5, 0.5], [1.0, 0.0]])?, [0.5, 0.0]);
//! // The same without ndarray, or from another release of it.
//! assert_eq!(deep_gini(as_rows(&[0.5, 0.5, 1.0, 0.0], 2)?)?, [0.5, 0.0]);
//!
//! // `Probabilities` checks the rows and computes every metric in one pass.
//! let outputs = Probabilities::from_logits(array![[9.0_f32, 0.0, 1.0], [0.1, 0.3, 0.2]])?;
//! assert_eq!(outputs.predicted(), [0, 1]);
//! for metric in Metric::ALL {
//!     let priority = outputs.priority(metric);
//!     assert!(priority[1] > priority[0], "{metric} checks the doubtful row first");
//! }
//! # Ok::<(), faultrank_uncertainty::Error>(())
//! ```
//!
//! For an ensemble or Monte Carlo dropout, see [`variation_ratio`], [`predictive_entropy`] and
//! [`mutual_information`].
//!
//! Scores are `f64` and have the relative precision of the input, however close to 0 they are. They
//! do not depend on the layout or on the number of threads in the caller's rayon pool.

mod check;
mod ensemble;
mod error;
mod kernel;
mod metric;
mod normalize;
mod outputs;
mod probabilities;

pub use ensemble::{
    mean_probabilities, mutual_information, of_passes, predictive_entropy, variation_ratio,
};
pub use error::Error;
pub use metric::{Metric, deep_gini, entropy, least_confidence, margin, pcs, vanilla_softmax};
pub use outputs::{Float, as_rows};
pub use probabilities::Probabilities;
