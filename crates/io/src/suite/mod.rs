//! Labelled test suites, answers about them, saved exchanges, and programs to run.
//!
//! | To | Use |
//! | --- | --- |
//! | Read a suite, and write it back corrected | [`SuiteFile`] |
//! | Answer questions from a table | [`Answers`] |
//! | Pause and resume a check | [`save_exchange`], [`resume_exchange`] |
//! | Read suites with known mistakes | [`read_trials`] |
//! | Run a program under test | [`Executable`] |

mod answers;
mod cells;
mod exchange;
mod executable;
mod file;
mod trials;

pub use answers::Answers;
pub use exchange::{resume_exchange, save_exchange};
pub use executable::{Executable, RunError};
pub use file::{SuiteFile, SuiteOptions, suite_records};
pub use trials::read_trials;
