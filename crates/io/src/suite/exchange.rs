//! Saved exchanges.

use std::path::Path;

use faultrank_isonoise::{Suite, Transcript};
use faultrank_tables::{Error, Place};

use crate::input::read_text;
use crate::write::write_text;

/// Above the largest suite's saved form.
const MAX_BYTES: u64 = 128 << 20;

/// What a saved exchange says beside its transcript.
#[derive(serde::Deserialize)]
struct Extra {
    /// Whether the suite's file had every correction when the exchange was saved.
    #[serde(default)]
    is_in_suite: bool,
}

/// Saves a transcript, whole or not at all.
///
/// # Errors
/// If the file cannot be written.
pub fn save_exchange(path: impl AsRef<Path>, transcript: &Transcript) -> Result<(), Error> {
    write_exchange(path.as_ref(), transcript, false)
}

pub(super) fn write_exchange(
    path: &Path,
    transcript: &Transcript,
    is_in_suite: bool,
) -> Result<(), Error> {
    let json = transcript.to_json();
    let fields = json.strip_suffix('}').expect("a transcript is a JSON object");
    write_text(path, &format!("{fields},\"is_in_suite\":{is_in_suite}}}\n"))
}

/// The saved transcript of a suite's check, or a new one if no answer has been saved at `path`.
///
/// `suite` may already hold some of the saved answers, as it does if it was corrected in place.
///
/// # Errors
/// If the file is damaged, is from a later release, or holds answers about another suite.
pub fn resume_exchange(path: impl AsRef<Path>, suite: &Suite) -> Result<Transcript, Error> {
    Ok(read_exchange(path.as_ref(), suite)?.0)
}

/// The transcript, and whether the suite's file had all of its corrections when it was saved.
pub(super) fn read_exchange(path: &Path, suite: &Suite) -> Result<(Transcript, bool), Error> {
    if !path.try_exists().map_err(|cause| Error::read(path, cause))? {
        return Ok((suite.clone().into(), false));
    }
    let json = read_text(path, MAX_BYTES)?;
    let saved = Transcript::from_json(&json).map_err(|cause| Place::file(path).content(cause))?;
    if saved.answers().is_empty() {
        return Ok((suite.clone().into(), false));
    }
    let (given, confirmed) = (saved.given(), saved.confirmed());
    let agrees = |row: usize| confirmed[row] || given.labels()[row] == suite.labels()[row];
    let is_same = given.tests() == suite.tests()
        && given.trusted() == suite.trusted()
        && (0..confirmed.len()).all(agrees);
    if !is_same {
        return Err(Place::file(path)
            .invalid("it holds answers about a different suite; move it away to start afresh"));
    }
    Ok((saved, serde_json::from_str(&json).is_ok_and(|extra: Extra| extra.is_in_suite)))
}
