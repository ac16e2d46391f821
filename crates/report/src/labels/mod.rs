//! Pages about wrong labels: in a classifier's data, in one suite, and in the paper's evaluation.

mod audit;
mod check;
mod evaluation;
mod suspects;

pub use audit::{AuditPage, audit_page, review_page};
pub use check::check_page;
pub use evaluation::evaluation_page;
