//! A build's changed files.

use std::path::Path;
use std::process::{Command, Stdio};

use faultrank_io::{Error, Place, read_text};

pub(crate) const MAX_LIST_BYTES: u64 = 256 << 20;

/// Reads a list of paths, one to a line or each ended by NUL, as `git diff --name-only` writes it.
///
/// # Errors
/// If the file cannot be read, or is over 256 MiB.
pub fn read_changed(path: impl AsRef<Path>) -> Result<Vec<String>, Error> {
    let text = read_text(path, MAX_LIST_BYTES)?;
    Ok(lines(&text).map(|line| unquoted(line).unwrap_or_else(|| line.to_owned())).collect())
}

/// The path in a line such as `"caf\303\251.rs"`, which is how git writes unusual characters.
fn unquoted(line: &str) -> Option<String> {
    let mut quoted = line.strip_prefix('"')?.strip_suffix('"')?.bytes();
    let mut path = Vec::new();
    while let Some(byte) = quoted.next() {
        if byte != b'\\' {
            path.push(byte);
            continue;
        }
        path.push(match quoted.next()? {
            b't' => b'\t',
            b'n' => b'\n',
            b'r' => b'\r',
            own @ (b'"' | b'\\') => own,
            first => {
                let octal = [first, quoted.next()?, quoted.next()?];
                u8::from_str_radix(str::from_utf8(&octal).ok()?, 8).ok()?
            }
        });
    }
    Some(String::from_utf8_lossy(&path).into_owned())
}

/// The lines that are not blank, trimmed, whatever ends them.
pub(crate) fn lines(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(['\n', '\r', '\0']).map(str::trim).filter(|line| !line.is_empty())
}

/// The files that differ over a range of revisions, such as `origin/main...HEAD`, in the git
/// repository that holds `folder`. One revision is compared with the working tree. Paths start at
/// the repository's root, and a renamed file has both of its names.
///
/// # Errors
/// If git cannot be started, or does not know the range.
pub fn changed_in_git(folder: impl AsRef<Path>, range: &str) -> Result<Vec<String>, Error> {
    let place = || Place::file(folder.as_ref());
    let output = Command::new("git")
        .current_dir(&folder)
        .args(["diff", "--name-only", "--no-renames", "--no-relative", "-z"])
        .args(["--end-of-options", range, "--"])
        .stdin(Stdio::null())
        .output()
        .map_err(|cause| {
            place().invalid(format!("cannot start git ({cause}); is it installed?"))
        })?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(place().invalid(format!(
            "git cannot compare `{range}` ({}); a shallow clone may lack the revisions, so fetch them",
            lines(&said).next().unwrap_or("no reason given"),
        )));
    }
    Ok(String::from_utf8_lossy(&output.stdout).split_terminator('\0').map(String::from).collect())
}
