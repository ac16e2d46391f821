//! The vocabulary that faultrank's crates share.
//!
//! A [`Learner`] holds settings and fits [`Examples`]. The result is a [`Ranker`], which scores
//! [`Features`]. A [`Ranking`] turns scores into an order. A higher score always means "check
//! sooner".
//!
//! ```
//! use faultrank_core::{Error, Features, Ranker};
//! use ndarray::array;
//!
//! struct Slowest;
//!
//! impl Ranker for Slowest {
//!     fn score(&self, features: &Features<'_>) -> Result<Vec<f64>, Error> {
//!         Ok(features.column(features.columns().index("seconds")?))
//!     }
//! }
//!
//! let tests = Features::named(array![[3.0, 0.2], [1.0, 9.5]], ["age", "seconds"])?;
//! assert_eq!(Slowest.rank(&tests)?.order(), [1, 0]);
//! # Ok::<(), Error>(())
//! ```

mod categories;
mod columns;
mod error;
mod examples;
mod features;
mod groups;
mod matrix;
#[doc(hidden)]
pub mod pages;
mod progress;
mod random;
mod ranking;
mod recode;
#[doc(hidden)]
pub mod saved;
#[doc(hidden)]
pub mod text;
mod traits;

pub use categories::Categories;
pub use columns::Columns;
pub use error::Error;
pub use examples::Examples;
pub use features::Features;
pub use groups::Groups;
pub use matrix::{Matrix, MatrixView};
pub use progress::{Cancelled, Progress, Silent};
pub use random::{SeededRng, seeded};
pub use ranking::Ranking;
pub use traits::{Learner, Ranker, Scale};
