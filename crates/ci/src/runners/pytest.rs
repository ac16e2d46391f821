//! pytest: its list of node ids, and a file of arguments.

use std::path::Path;

use faultrank_io::{Error, Place};

use super::error::{HandOverError, foreign};
use crate::text::lines;

/// The ids in the output of `pytest --collect-only -q`.
pub(super) fn read_list(path: &Path, text: &str) -> Result<Option<Vec<String>>, Error> {
    let summary = lines(text).rev().take(20).find(|line| is_summary(line));
    if summary.is_none() && lines(text).any(|line| line.contains("! Interrupted: ")) {
        return Err(
            Place::file(path).invalid("pytest could not collect every test; run it to see why")
        );
    }
    summary.map(|summary| read_ids(path, text, summary)).transpose()
}

/// Whether a line is like `3/4 tests collected (1 deselected), 1 error in 0.02s`.
fn is_summary(line: &str) -> bool {
    let mut words = line.trim_matches(['=', ' ']).split([' ', ',']);
    let is_count = |word: &str| word == "no" || word.starts_with(|c: char| c.is_ascii_digit());
    words.next().is_some_and(is_count)
        && matches!(words.next(), Some("test" | "tests"))
        && words.next() == Some("collected")
}

fn read_ids(path: &Path, text: &str, summary: &str) -> Result<Vec<String>, Error> {
    if summary.contains("error") {
        // The tests of a broken module are not in the list, and would be dropped without a word.
        let message = format!("pytest could not collect every test ({summary}); run it to see why");
        return Err(Place::file(path).invalid(message));
    }
    // Warnings follow a banner, and quote ids too.
    let listed = lines(text).take_while(|line| !line.starts_with("==="));
    let ids: Vec<String> = listed.filter(|line| line.contains("::")).map(String::from).collect();
    if ids.is_empty() && !summary.contains("no tests") {
        return Err(
            Place::file(path).invalid("there are no ids here; use `pytest --collect-only -q`")
        );
    }
    Ok(ids)
}

/// A file for `pytest @file`.
pub(super) fn arguments(run: &[&str]) -> Result<String, HandOverError> {
    if run.is_empty() {
        // Without any argument, pytest would run every test.
        return Ok("--collect-only\n-qq\n".into());
    }
    let line = |&id: &&str| match id {
        _ if !id.contains("::") && !id.ends_with(".py") => {
            Err(foreign(id, "pytest --collect-only -q"))
        }
        // pytest would take it for an option, or for another file of arguments.
        _ if id.starts_with(['-', '@']) => Ok(format!("./{id}\n")),
        _ => Ok(format!("{id}\n")),
    };
    run.iter().map(line).collect()
}
