//! Finds the wrong labels in a classifier's data.
//!
//! [`find`] scores every label by how strongly the other labels contradict it, through a
//! classifier's out-of-sample outputs, through embeddings, or both. A [`Review`] then asks about
//! the likeliest first, learns from each answer, and estimates how many labels were wrong.
//!
//! ```
//! use faultrank_core::Silent;
//! use faultrank_inputs::audit::{Review, Settings, Sources, Verdict, find};
//! use faultrank_inputs::{Inputs, Labels};
//! use faultrank_uncertainty::Probabilities;
//! use ndarray::array;
//!
//! let outputs = array![[0.9, 0.1], [0.2, 0.8], [0.02, 0.98], [0.7, 0.3]];
//! let inputs = Inputs::new(Probabilities::new(&outputs)?);
//! let labels = Labels::from_indices([0, 1, 0, 0], 2)?;
//!
//! let audit = find(&Sources::new(&inputs), &labels, &Settings::default(), &Silent)?;
//! assert_eq!((audit.suspects()[0].row, audit.suspects()[0].suggested), (2, 1));
//!
//! let truth = [0, 1, 1, 0];
//! let mut review = Review::new(audit);
//! while let Some(question) = review.next_question() {
//!     review.answer(question.row, Verdict::Class(truth[question.row]))?;
//! }
//! assert_eq!(review.log().corrections().count(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod baselines;
mod error;
mod in_sample;
mod method;
mod noise;
mod probes;
mod result;
mod review;
mod scoring;
mod settings;
mod shortlist;
mod sources;

pub use error::Error;
pub use method::find;
pub use result::{Audit, MixUp, Note, Suspect};
pub use review::{
    Answer, Ending, Limits, Question, Reply, Review, ReviewLog, ReviewSummary, Reviewer, Verdict,
};
pub use settings::{Outputs, Scorer, Settings};
pub use sources::Sources;
