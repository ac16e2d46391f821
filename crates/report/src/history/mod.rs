//! Pages for CI tests: an order, a backtest, and a study of why; and summaries in Markdown.

mod backtest;
mod order;
mod positions;
mod study;
mod summary;

pub use backtest::backtest_page;
pub use order::order_page;
pub use positions::PositionChart;
pub use study::study_page;
pub use summary::{order_summary, results_summary};
