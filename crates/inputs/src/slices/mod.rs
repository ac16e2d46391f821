//! The kinds of input that fail more often than the rest.

mod clusters;
pub(crate) mod columns;
pub(crate) mod results;
pub(crate) mod search;
