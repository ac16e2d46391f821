//! The file of a labelling plan.

use std::path::Path;

use faultrank_inputs::Plan;
use faultrank_tables::{Error, Place};

use crate::input::read_text;

const MAX_BYTES: u64 = 256 << 20;

/// Reads a plan of up to 256 MiB.
///
/// # Errors
/// If the file cannot be read, is something else, is from a later release, or is damaged.
pub fn read_plan(path: impl AsRef<Path>) -> Result<Plan, Error> {
    let text = read_text(&path, MAX_BYTES)?;
    Plan::from_json(&text).map_err(|cause| Place::file(path.as_ref()).content(cause))
}

/// Reads a plan, or starts one if there is no such file yet.
///
/// # Errors
/// As [`read_plan`].
pub fn read_or_start_plan(path: impl AsRef<Path>) -> Result<Plan, Error> {
    let path = path.as_ref();
    let exists = path.try_exists().map_err(|cause| Error::read(path, cause))?;
    if exists { read_plan(path) } else { Ok(Plan::default()) }
}
