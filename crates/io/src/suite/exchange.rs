//! Saved exchanges.

use std::path::Path;

use faultrank_isonoise::{Suite, Transcript};

use crate::{Error, Place, read_text, write_text};

/// Above the largest suite's saved form.
const MAX_BYTES: u64 = 128 << 20;

/// Saves a transcript, whole or not at all.
///
/// # Errors
/// If the file cannot be written.
pub fn save_exchange(path: impl AsRef<Path>, transcript: &Transcript) -> Result<(), Error> {
    write_text(path, &(transcript.to_json() + "\n"))
}

/// The saved transcript of a suite's check, or a new one if no answer has been saved at `path`.
///
/// `suite` may already hold some of the saved answers, as it does if it was corrected in place.
///
/// # Errors
/// If the file is damaged, is from a later release, or holds answers about another suite.
pub fn resume_exchange(path: impl AsRef<Path>, suite: &Suite) -> Result<Transcript, Error> {
    let path = path.as_ref();
    if !path.try_exists().map_err(|cause| Error::read(path, cause))? {
        return Ok(suite.clone().into());
    }
    let saved = Transcript::from_json(&read_text(path, MAX_BYTES)?);
    let saved = saved.map_err(|cause| Place::file(path).content(cause))?;
    if saved.answers().is_empty() {
        return Ok(suite.clone().into());
    }
    let (given, confirmed) = (saved.given(), saved.confirmed());
    let is_same = (given.tests(), given.trusted()) == (suite.tests(), suite.trusted())
        && (0..confirmed.len()).all(|r| confirmed[r] || given.labels()[r] == suite.labels()[r]);
    if !is_same {
        return Err(Place::file(path)
            .invalid("it holds answers about a different suite; move it away to start afresh"));
    }
    Ok(saved)
}
