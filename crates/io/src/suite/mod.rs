//! Labelled test suites, answers about them, saved exchanges, and programs to run.
//!
//! | To | Use |
//! | --- | --- |
//! | Read a suite | [`SuiteFile`] |
//! | Answer questions from a table | [`Answers`] |
//! | Save each answer and correction, and resume | [`Ledger`] |
//! | Read suites with known mistakes | [`read_trials`] |
//! | Run a program under test | [`Executable`] |

mod exchange;
mod executable;
mod file;
mod ledger;

pub use exchange::{resume_exchange, save_exchange};
pub use executable::{Executable, RunError};
pub use faultrank_tables::suite::SuiteOptions;
pub use file::{Answers, SuiteFile, read_trials, resume_suite};
pub use ledger::Ledger;
