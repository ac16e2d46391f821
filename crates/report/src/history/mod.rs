//! Pages for CI tests: an order, a backtest, and a study of why.

mod backtest;
mod order;
mod positions;
mod study;

pub use backtest::backtest_page;
pub use order::order_page;
pub use positions::PositionChart;
pub use study::study_page;
