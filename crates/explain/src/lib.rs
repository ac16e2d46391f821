//! Additive explanations of rankings: Break Down, exact SHAP, contrasts and counterfactuals.
//!
//! | Question | Answer |
//! | --- | --- |
//! | Why does this row have its score? | An [`Explanation`], from [`tree_shap`] or an [`Explainer`] |
//! | Which features matter overall? | [`Importances`] |
//! | Why is A above B? | [`why_above`], or a [`Comparison`] of two explanations |
//! | Which rows are ranked for like reasons? | [`Explanation::similarity`], [`Similarities`] |
//! | Why is A predicted to fail, and B to pass? | [`contrast`] |
//! | What would lift this row? | [`counterfactual`] |
//!
//! Everything but [`tree_shap`] and a model's own importances takes any
//! [`Ranker`](faultrank_core::Ranker). A [`Model`](faultrank_rankers::Model) gets exact, fast
//! methods that cover its linear terms and its trees together. Results print as readable text.
//!
//! ```
//! use faultrank_core::{Error, Features, Ranker};
//! use faultrank_explain::{Explainer, Order};
//! use ndarray::array;
//!
//! struct FailuresPerSecond;
//!
//! impl Ranker for FailuresPerSecond {
//!     fn score(&self, tests: &Features<'_>) -> Result<Vec<f64>, Error> {
//!         let failures = tests.column(tests.columns().index("failures")?);
//!         let seconds = tests.column(tests.columns().index("seconds")?);
//!         Ok(failures.iter().zip(seconds).map(|(failures, seconds)| failures / seconds).collect())
//!     }
//! }
//!
//! let tests = Features::named(array![[8.0, 1.0], [0.0, 2.0]], ["failures", "seconds"])?;
//! let reasons = Explainer::new(&FailuresPerSecond, &tests)?.break_down(&tests, Order::Magnitude)?;
//! assert_eq!((reasons[0].baseline(), reasons[0].score()), (4.0, 8.0));
//! assert_eq!(reasons[0].amounts(), [2.0, 2.0]);
//! println!("{}", reasons[0]);
//! # Ok::<(), faultrank_explain::Error>(())
//! ```

mod attribution;
mod break_down;
mod comparison;
mod error;
mod explained;
mod explainer;
mod explanation;
mod families;
mod figure;
mod importance;
mod measure;
mod order;
mod request;
mod sampled;
mod similarity;
mod text;
mod trees;
mod what_if;

pub use comparison::{Comparison, Difference, why_above};
pub use error::Error;
pub use explainer::{Explainer, tree_shap};
pub use explanation::{Contribution, Explanation, Method};
pub use figure::Figure;
pub use importance::Importances;
pub use measure::Measure;
pub use order::Order;
pub use request::{ClassExplanations, MethodKind, Request};
pub use sampled::Sampling;
pub use similarity::Similarities;
pub use what_if::{Allowed, Change, Contrast, Counterfactual, contrast, counterfactual};
