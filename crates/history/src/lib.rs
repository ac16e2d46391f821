//! Orders CI tests from their history so that failures come first, and explains the order.
//!
//! ```
//! use faultrank_core::Silent;
//! use faultrank_history::Verdict::{Failed, Passed};
//! use faultrank_history::{Build, Method, Prioritiser, Run, Suite};
//!
//! let mut prioritiser = Prioritiser::new(Method::default())?;
//! for (id, login) in [("1", Passed), ("2", Passed), ("3", Failed)] {
//!     let runs = [Run::new("cart", Passed, 2.0), Run::new("login", login, 3.0)];
//!     prioritiser.observe(&Build::new(id, runs)?)?;
//! }
//! let order = prioritiser.order(&Suite::new(["cart", "login"]), &Silent)?;
//! assert!(order.tests().eq(["login", "cart"]));
//! assert!(order.reasons()?[order.row("login")?].starts_with("failed in its last run"));
//! # Ok::<(), faultrank_history::Error>(())
//! ```
//!
//! | To | Use |
//! | --- | --- |
//! | Hold results | [`Build`], [`History`], or your own [`Builds`] |
//! | Order the next build | [`Prioritiser`], with a [`Method`] and a [`Suite`] |
//! | Pin tests, or fit a budget | [`Order::plan`] |
//! | Plug in a learner | [`Recipe::new`] |
//! | Get the features alone | [`Memory::features`] |
//! | Compare methods | [`Backtest`] |
//! | Ask why | [`Order::reasons`], [`Order::explain`], [`Study`] |
//!
//! Nothing here reads a file. `faultrank-io` has the readers and the store.

mod backtest;
mod blend;
mod build;
mod error;
mod feature;
mod history;
mod memory;
mod method;
mod order;
mod outcome;
mod plan;
mod prioritiser;
mod reason;
mod recipe;
mod study;
mod suite;
mod trainer;

pub use backtest::{Backtest, Quality, Replayed, Scorecard, replay_orders};
pub use build::{Build, Counts, MAX_OWN_COLUMNS, Run, Verdict};
pub use error::Error;
pub use feature::Feature;
pub use history::{Builds, History, sort_builds};
pub use memory::{Memory, Withheld};
pub use method::{Baseline, Method, Objective};
pub use order::Order;
pub use plan::{Budget, Plan};
pub use prioritiser::{Basis, Prioritiser};
pub use recipe::{Fit, Inputs, Recipe, Target};
pub use study::{
    Across, Answer, Evidence, Likelier, Move, Pair, Questions, Series, Snapshot, Standing, Study,
    Subject, Trend, VerdictChange,
};
pub use suite::Suite;
