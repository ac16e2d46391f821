//! RSpec: files as arguments, which `--order defined` runs in the order given.

use super::error::{HandOverError, foreign};

/// Files, or examples' ids such as `spec/a_spec.rb[1:2]`, one to a line.
pub(super) fn arguments(run: &[&str]) -> Result<String, HandOverError> {
    let line = |&file: &&str| match file {
        _ if !file.contains(".rb") => Err(foreign(file, "find spec -name '*_spec.rb'")),
        _ if file.starts_with('-') => Ok(format!("./{file}\n")),
        _ => Ok(format!("{file}\n")),
    };
    run.iter().map(line).collect()
}
