//! The one check that no output is an input.

use std::path::{Component, Path, PathBuf};

use faultrank_tables::{Error, Place};
use same_file::Handle;
use walkdir::WalkDir;

use crate::classifier::{clip_list_beside, is_subject_file};
use crate::format::extension;
use crate::open::split_member;

/// The kinds of file that a result is written as. In a folder of inputs, all others are inputs.
const RESULTS: [&str; 10] =
    ["csv", "tsv", "json", "jsonl", "parquet", "html", "htm", "md", "txt", "toml"];

/// The files that one job reads and writes, each with the option that named it.
#[derive(Clone, Debug, Default)]
pub struct Files {
    /// What is read: files, folders, `FILE:NAME`, or `-` for standard input.
    pub inputs: Vec<(String, PathBuf)>,
    /// Files of labels. They are read too, but `--out` may write one back with its labels corrected.
    pub correctable: Vec<(String, PathBuf)>,
    /// What is written.
    pub outputs: Vec<(String, PathBuf)>,
}

impl Files {
    /// Checks that writing the outputs would replace no input and no other output, under any
    /// spelling or link. A file need not exist yet. Devices and pipes may be shared.
    ///
    /// # Errors
    /// If it would.
    pub fn check_nothing_is_replaced(&self) -> Result<(), Error> {
        for (position, (option, output)) in self.outputs.iter().enumerate() {
            if output.metadata().is_ok_and(|metadata| !metadata.is_file()) {
                continue;
            }
            let target = Target::new(output);
            let is_read = |(_, input): &&(String, PathBuf)| target.is_read_through(input);
            let is_written = |(_, other): &&(String, PathBuf)| target.is(other);
            let mut inputs =
                self.inputs.iter().chain(self.correctable.iter().filter(|_| option != "--out"));
            let clash = inputs.find(is_read).or(self.outputs[..position].iter().find(is_written));
            if let Some((other, _)) = clash {
                let message =
                    format!("{option} would replace a file of {other}; name another file");
                return Err(Place::file(output).invalid(message));
            }
        }
        Ok(())
    }
}

/// A file that is about to be written.
struct Target {
    resolved: PathBuf,
    /// What identifies it under any name, if it exists.
    handle: Option<Handle>,
}

impl Target {
    fn new(path: &Path) -> Self {
        Self { resolved: resolved(path), handle: Handle::from_path(path).ok() }
    }

    fn is(&self, path: &Path) -> bool {
        // Opening a named pipe would wait for its writer, or take its data.
        let is_same_file = |handle: &Handle| {
            path.is_file() && Handle::from_path(path).is_ok_and(|own| own == *handle)
        };
        self.handle.as_ref().is_some_and(is_same_file) || resolved(path) == self.resolved
    }

    fn is_read_through(&self, input: &Path) -> bool {
        let (input, _) = split_member(input);
        if input == "-" {
            return self.handle.is_some() && Handle::stdin().ok() == self.handle;
        }
        if !input.is_dir() {
            return self.is(input)
                || clip_list_beside(input).is_some_and(|list| list.exists() && self.is(&list));
        }
        let may_be_read =
            |path: &Path| is_subject_file(path) || !RESULTS.contains(&extension(path).as_str());
        let mut files = WalkDir::new(input).follow_links(true).into_iter().flatten();
        self.handle.is_some() && files.any(|file| may_be_read(file.path()) && self.is(file.path()))
    }
}

/// The absolute path without links, `.` and `..`, so far as it exists.
fn resolved(path: &Path) -> PathBuf {
    const MAX_LINKS: usize = 40;
    let mut path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    // A link may lead to a file that does not exist yet.
    for _ in 0..MAX_LINKS {
        let Ok(target) = path.read_link() else { break };
        path = path.with_file_name(target);
    }
    let mut resolved = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(resolved.pop()),
            other => resolved.push(other),
        }
        resolved = resolved.canonicalize().unwrap_or(resolved);
    }
    resolved
}
