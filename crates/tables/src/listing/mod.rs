//! A *listing* is a table with one value for each item: labels, targets or groups.
//!
//! `columns` finds the column of values and those that may be ids, `candidate` picks the one that
//! names the items, and `join` matches each row to its item.

mod candidate;
mod columns;
mod join;

pub(crate) use columns::{Listing, Role};
pub(crate) use join::{Matched, groups, join};
