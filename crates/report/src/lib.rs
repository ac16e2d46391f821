//! Self-contained HTML reports and SVG charts for faultrank's results.

pub mod explain;
pub mod history;
pub mod labels;
