//! CI around faultrank's test ordering: reports, the store, git and test runners.
//!
//! | To | Use |
//! | --- | --- |
//! | Order, select and shard a build | `OrderRequest::run`, on a `Source` |
//! | Record a build, or merge histories | `record`, `import` |
//! | Backtest, find flaky tests, or explain | The methods of `Source` |
//! | Read a build's results | [`read_reports`], or [`Report::new`] for those in memory |
//! | Read or write many builds | [`read_history`], [`write_history_csv`] |
//! | Find what changed | [`Change`], and [`Checkout`] for the range, the branch and the build |
//! | Read a runner's list of tests | [`read_suite`] |
//! | Hand an order to a runner | [`Runner`] |
//!
//! The first three, and the `Store`, need the `store` feature. A runner's plugin needs no file but
//! the store:
//!
//! ```
//! # #[cfg(feature = "store")] {
//! use faultrank_ci::{Case, OrderRequest, Recording, Report, Runner, Source, record};
//! use faultrank_core::Silent;
//! use faultrank_history::{Suite, Verdict};
//!
//! # let folder = tempfile::tempdir()?;
//! # let store = folder.path().join("ci.db");
//! let ids = ["tests/test_cart.py::test_adds", "tests/test_login.py::test_greets"];
//! let report = Report::new([
//!     Case::from_node_id(ids[0], Verdict::Passed, Some(0.2)),
//!     Case::from_node_id(ids[1], Verdict::Failed, Some(0.3)),
//! ]);
//! let recording = Recording { build: "41".into(), ..Recording::default() };
//! record(&store, &recording, &report.into(), &Silent)?;
//!
//! let (list, runner) = (Some(Suite::new(ids)), Some(Runner::Pytest));
//! let request = OrderRequest { list, runner, ..OrderRequest::default() };
//! let ordered = request.run(Source::open_or_empty(&store, &Default::default())?, &Silent)?;
//! assert!(ordered.to_run().eq([ids[1], ids[0]]));
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod change;
mod files;
mod lists;
mod reports;
mod runners;
#[cfg(feature = "store")]
mod store;
mod text;
#[cfg(feature = "store")]
mod workflow;

pub use change::{Change, Checkout, changed_in_git, read_changed};
pub use faultrank_tables::history::{HistoryTable, Imported, TableOptions, ZeroMeans};
pub use files::{read_history, write_history_csv};
pub use lists::read_suite;
pub use reports::{Case, Report, Reports, read_reports};
pub use runners::{HandOverError, Runner};
#[cfg(feature = "store")]
pub use store::{Receipt, Recording, Store};
#[cfg(feature = "store")]
pub use workflow::{
    Error, Merged, Note, Noted, OrderRequest, Ordered, Origin, Recorded, Source, import, record,
};
