//! Published ways to find mistakes from embeddings, as plain functions and as methods.
//!
//! All but [`nns`] compare each input with a [`Reference`]: inputs whose classes are known, such as
//! the training set. As a [`Method::Baseline`](crate::Method::Baseline), the reference is the
//! labelled inputs.
//!
//! ```
//! use faultrank_core::Silent;
//! use faultrank_inputs::baselines::{Reference, dsa};
//! use ndarray::array;
//!
//! let reference = Reference::new(array![[0.0, 0.0], [4.0, 0.0]], &[0, 1])?;
//! // Both are predicted as class 0, and the second is far more like class 1.
//! let surprise = dsa(&reference, array![[1.0, 0.0], [3.0, 0.0]], &[0, 0], &Silent)?;
//! assert_eq!(surprise, [0.25, 0.75]);
//! # Ok::<(), faultrank_inputs::Error>(())
//! ```
//!
//! An input whose predicted class has too few references to be judged gets the most suspect score
//! there is, which for a surprise is [`f64::MAX`].

mod densities;
mod distances;
mod method;
mod reference;
mod votes;

pub use densities::{lsa, mahalanobis};
pub use distances::{dsa, trust_score};
pub use method::Baseline;
pub(crate) use method::FittedBaseline;
pub use reference::Reference;
pub use votes::{datis, nns};
