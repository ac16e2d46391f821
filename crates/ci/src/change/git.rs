//! Asks git what changed.

use std::path::Path;
use std::process::{Command, Stdio};

use faultrank_io::{Error, Place};

use crate::text::lines;

/// Options that keep a user's configuration from changing what `git diff` prints or runs.
const PLAIN: [&str; 4] = ["--no-relative", "--no-ext-diff", "--no-textconv", "--no-color"];

/// The files that differ over a range of revisions, such as `origin/main...HEAD`, in the git
/// repository that holds `folder`. One revision is compared with the working tree. Paths start at
/// the repository's root, and a renamed file has both of its names.
///
/// # Errors
/// If git cannot be started, does not know the range, or has too shallow a clone for it.
pub fn changed_in_git(folder: impl AsRef<Path>, range: &str) -> Result<Vec<String>, Error> {
    Git { folder: folder.as_ref(), range }.changed_files()
}

/// A range of revisions in a repository.
#[derive(Clone, Copy)]
pub(super) struct Git<'a> {
    pub(super) folder: &'a Path,
    pub(super) range: &'a str,
}

impl Git<'_> {
    pub(super) fn changed_files(self) -> Result<Vec<String>, Error> {
        let names = self.diff(&["--name-only", "--no-renames", "-z"])?;
        Ok(names.split_terminator('\0').map(String::from).collect())
    }

    pub(super) fn patch(self) -> Result<String, Error> {
        self.diff(&["--unified=3", "--find-renames"])
    }

    /// What git prints, unless it fails or prints nothing.
    pub(super) fn answer(self, arguments: &[&str]) -> Option<String> {
        let printed = self.run(arguments).ok()?;
        Some(printed.trim().to_owned()).filter(|answer| !answer.is_empty())
    }

    fn diff(self, options: &[&str]) -> Result<String, Error> {
        let revisions = self.revisions()?;
        let revisions = Vec::from_iter(revisions.iter().map(String::as_str));
        self.run(
            &[&["diff"], &PLAIN[..], options, &["--end-of-options"], &revisions, &["--"]].concat(),
        )
    }

    /// The range as `git diff` needs it. Given `HEAD^!` for a commit without a parent, it would
    /// compare that commit with the working tree, and find nothing.
    fn revisions(self) -> Result<Vec<String>, Error> {
        // Outside a repository, or in one that git distrusts, `git diff` does not say what is wrong.
        let is_shallow = self.run(&["rev-parse", "--is-shallow-repository"])?.trim() == "true";
        let Some(commit) = self.range.strip_suffix("^!") else {
            return Ok(vec![self.range.into()]);
        };
        let parents = self.run(&["show", "-s", "--format=%P", "--end-of-options", commit, "--"])?;
        if !parents.trim().is_empty() {
            return Ok(vec![self.range.into()]);
        }
        if is_shallow {
            return Err(self.refuse("this shallow clone lacks the commit's parent"));
        }
        let empty_tree = self.run(&["hash-object", "-t", "tree", "--stdin"])?;
        Ok(vec![empty_tree.trim().into(), commit.into()])
    }

    fn run(self, arguments: &[&str]) -> Result<String, Error> {
        let cannot_start = |cause| {
            Place::file(self.folder)
                .invalid(format!("cannot start git ({cause}); is it installed?"))
        };
        let mut command = Command::new("git");
        command.current_dir(self.folder).args(arguments).stdin(Stdio::null());
        let output = command.output().map_err(cannot_start)?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            return Err(self.refuse(lines(&said).next().unwrap_or("no reason given")));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    fn refuse(self, reason: &str) -> Error {
        Place::file(self.folder).invalid(format!(
            "git cannot compare `{}` ({reason}); if the clone is shallow, fetch more of it, as \
             with `git fetch --unshallow` or `fetch-depth: 0`",
            self.range
        ))
    }
}
