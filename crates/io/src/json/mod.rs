//! JSON Lines, and JSON arrays of records.

mod record;
mod table;

pub(crate) use table::{edit, read};
