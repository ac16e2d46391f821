//! Jest and Vitest: a sequencer that holds the order.

use faultrank_history::is_source_path;

use super::error::{HandOverError, foreign};

/// A module for `jest --testSequencer`.
pub(super) fn jest_sequencer(run: &[&str], is_partial: bool) -> Result<String, HandOverError> {
    with_order(include_str!("jest.cjs"), run, is_partial, "jest --listTests")
}

/// A module whose default export is a class for Vitest's `sequence.sequencer`.
pub(super) fn vitest_sequencer(run: &[&str], is_partial: bool) -> Result<String, HandOverError> {
    // With several projects, Vitest lists a file as `[project] path`.
    let file =
        |line: &'_ str| line.strip_prefix('[')?.split_once("] ").map(|(_, path)| path.into());
    let files: Vec<String> = run.iter().map(|&line| file(line).unwrap_or(line.into())).collect();
    let files = Vec::from_iter(files.iter().map(String::as_str));
    with_order(include_str!("vitest.mjs"), &files, is_partial, "vitest list --filesOnly")
}

fn with_order(
    module: &str,
    files: &[&str],
    is_partial: bool,
    command: &'static str,
) -> Result<String, HandOverError> {
    if let Some(other) = files.iter().find(|file| !is_source_path(file)) {
        return Err(foreign(other, command));
    }
    let files = serde_json::to_string_pretty(files).expect("text is always valid JSON");
    Ok(format!("{module}\nconst isPartial = {is_partial};\nconst files = {files};\n"))
}
