//! Tables with one value for each item: labels, targets and groups.

mod candidate;
mod columns;
mod join;

pub(crate) use columns::{Listing, Role};
pub(crate) use join::{Matched, groups, join};
