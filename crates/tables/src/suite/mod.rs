//! Suites of numeric tests labelled pass or fail, and answers about them.

mod answers;
mod cells;
mod results;
mod table;
mod trials;

pub use answers::AnswerTable;
pub use results::{evaluation_records, question_records, ranking_records};
pub use table::{SuiteOptions, SuiteTable, suite_records};
pub use trials::trials;
