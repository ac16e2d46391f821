//! Tells the files that a command writes from those that it reads, by the types of its options.

use std::ops::Deref;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgMatches, Command};
use faultrank::io::Files;

/// The inputs that a corrected file may replace, as only its labels differ.
const CORRECTABLE: [&str; 2] = ["suite", "labels"];

/// The options that may name a file to read, though they are no `PathBuf`.
const MAY_BE_READ: [&str; 3] = ["program", "reference", "backbone"];

/// A file that a command writes. Any `PathBuf` among its options is one that it reads.
#[derive(Clone)]
pub(crate) struct OutputPath(PathBuf);

impl From<std::ffi::OsString> for OutputPath {
    fn from(path: std::ffi::OsString) -> Self {
        Self(path.into())
    }
}

impl Deref for OutputPath {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.0
    }
}

impl AsRef<Path> for OutputPath {
    fn as_ref(&self) -> &Path {
        &self.0
    }
}

/// Every file that a command line names.
pub(crate) fn named_files(command: &Command, matches: &ArgMatches) -> Files {
    let mut files = Files::default();
    let job = matches.subcommand_name();
    let (command, matches) = innermost(command, matches);
    for argument in command.get_arguments() {
        let id = argument.get_id().as_str();
        let Ok(Some(values)) = matches.try_get_raw(id) else { continue };
        let named = values.map(|value| (shown(argument), PathBuf::from(value)));
        if matches.try_get_many::<OutputPath>(id).is_ok() {
            files.outputs.extend(named);
        } else if job == Some("labels") && CORRECTABLE.contains(&id) {
            files.correctable.extend(named);
        } else if matches.try_get_many::<PathBuf>(id).is_ok() || MAY_BE_READ.contains(&id) {
            files.inputs.extend(named);
        }
    }
    files
}

fn innermost<'a>(command: &'a Command, matches: &'a ArgMatches) -> (&'a Command, &'a ArgMatches) {
    let inner =
        matches.subcommand().and_then(|(name, own)| Some((command.find_subcommand(name)?, own)));
    inner.map_or((command, matches), |(command, matches)| innermost(command, matches))
}

fn shown(argument: &Arg) -> String {
    argument
        .get_long()
        .map_or_else(|| argument.get_id().as_str().to_uppercase(), |name| format!("--{name}"))
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    /// An option that writes a file but is a plain `PathBuf` would escape the check.
    #[test]
    fn every_option_that_writes_is_typed_so() {
        fn check(command: &Command) -> usize {
            let writes = |argument: &&Arg| {
                let help = argument.get_help().map(ToString::to_string).unwrap_or_default();
                let is_folder = argument.get_value_names().is_some_and(|names| names[0] == "DIR");
                let is_path =
                    argument.get_value_parser().type_id() == clap::value_parser!(PathBuf).type_id();
                is_path
                    && !is_folder
                    && ["Write", "Also write", "Save", "Where to"]
                        .iter()
                        .any(|start| help.starts_with(start))
            };
            let untyped: Vec<_> = command.get_arguments().filter(writes).map(shown).collect();
            assert!(untyped.is_empty(), "{}: {untyped:?}", command.get_name());
            1 + command.get_subcommands().map(check).sum::<usize>()
        }
        assert!(check(&crate::Cli::command()) > 15);
    }
}
