//! Tables of CI runs and of tests, and the tables of what is found in them.

mod cells;
mod export;
mod options;
mod read;
mod results;
mod roles;

pub use export::HistoryTable;
pub use options::{TableOptions, ZeroMeans};
pub use read::{Imported, history_in, suite_in};
pub use results::{
    backtest_records, counts_records, curve_records, flaky_records, import_records, plan_records,
    study_records,
};
