//! Pages about mislabelled tests: one suite's check, and the paper's evaluation.

mod check;
mod evaluation;

pub use check::check_page;
pub use evaluation::evaluation_page;
