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
//! | Pin, select or shard tests | [`Order::plan`], with a [`Selection`] |
//! | Order classes or files | [`Memory::expand`], then [`Order::plan_list`] |
//! | Find flaky tests | [`FlakySearch`] |
//! | Plug in a learner | [`Recipe::new`] |
//! | Get the features alone | [`Memory::features`] |
//! | Compare methods | [`Backtest`] |
//! | Ask why | [`Order::reasons`], [`Order::explain`], [`Study`] |
//!
//! The default method is set out in `src/blend/mod.rs`.
//!
//! Nothing here reads a file. `faultrank-ci` has the reports, the runners and the store.

mod average;
mod backtest;
mod baseline;
mod blend;
mod build;
mod calibration;
mod cost;
mod diff;
mod error;
mod feature;
mod fitting;
mod flaky;
mod history;
mod memory;
mod method;
mod names;
mod order;
mod outcome;
mod parallel;
mod plan;
mod prioritiser;
mod reason;
mod recipe;
mod record;
mod run;
mod sequence;
mod snapshot;
mod sort;
mod study;
mod suite;
mod trainer;
mod units;

pub use backtest::{
    Backtest, Quality, Replayed, Scorecard, SubsetScore, replay_orders, replay_subsets,
};
pub use baseline::Baseline;
pub use blend::StartingWeights;
pub use build::Build;
pub use calibration::{Confidence, TURN};
pub use diff::{Diff, SourceFile};
pub use error::Error;
pub use feature::Feature;
pub use fitting::FailingBuilds;
pub use flaky::{FlakySearch, FlakyTest, FlakyTests};
pub use history::{Builds, History};
pub use memory::{Memory, Withheld};
pub use method::{Method, Tuning};
pub use names::{Granularity, Locator, Name, is_source_path};
pub use order::{Basis, Order};
pub use outcome::Objective;
pub use plan::{Budget, Plan, Selection, Shard, Subset, Unit};
pub use prioritiser::Prioritiser;
pub use recipe::{Fit, Inputs, Recipe, Target};
pub use run::{Counts, Detail, Run, Verdict};
pub use sequence::sort_builds;
pub use snapshot::Snapshot;
pub use study::{
    Across, Answer, Evidence, Likelier, Move, Pair, Questions, Series, Standing, Study, StudyRow,
    Subject, Trend, VerdictChange,
};
pub use suite::{MAX_OWN_COLUMNS, Suite};
pub use units::Listed;
