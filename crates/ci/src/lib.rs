//! CI history: JUnit reports, history tables, the store, changed files and runners' formats.
//!
//! | To | Use |
//! | --- | --- |
//! | Read a build's results | [`read_reports`] |
//! | Read or write many builds | [`read_history`], [`HistoryTable`] |
//! | Keep builds between CI runs | `Store`, with the `store` feature |
//! | Find what changed | [`changed_in_git`], [`read_changed`] |
//! | Read a runner's list of tests | [`read_suite`] |
//! | Hand an order to a runner | [`Runner`] |

mod changes;
mod export;
mod junit;
mod lists;
mod runners;
#[cfg(feature = "store")]
mod store;
mod table;

pub use changes::{changed_in_git, read_changed};
pub use export::HistoryTable;
pub use junit::{Reports, read_reports};
pub use lists::read_suite;
pub use runners::{HandOverError, Runner};
#[cfg(feature = "store")]
pub use store::Store;
pub use table::{Imported, TableOptions, Unused, read_history};
