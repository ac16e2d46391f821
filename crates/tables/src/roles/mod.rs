//! What each column of a table of numbers is for, judged from the table's first rows.
//!
//! A role is inferred only where the table allows one reading. Otherwise the error names the
//! option that settles it. `classes` does this for a classifier's outputs and `features` for any
//! other matrix. Both leave the id to `id`, and give a [`Choice`](choice::Choice).

pub(crate) mod choice;
pub(crate) mod classes;
pub(crate) mod features;
mod id;
