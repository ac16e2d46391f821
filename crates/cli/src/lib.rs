//! The `faultrank` command as a function, so that the Python package can install it too.

mod columns;
mod context;
mod inputs;
mod labels;
mod model;
mod paths;
mod progress;
mod terminal;
mod tests;
#[cfg(feature = "video")]
mod video;

use std::ffi::OsString;
use std::io::ErrorKind;

use clap::{CommandFactory, FromArgMatches, Parser};

pub(crate) use crate::context::Context;
pub(crate) use crate::paths::OutputPath;

/// What to check first: misclassified inputs, failing CI tests and mislabelled tests.
#[derive(Parser)]
#[command(name = "faultrank", version)]
struct Cli {
    #[command(subcommand)]
    job: Job,
    #[command(flatten)]
    context: Context,
}

#[derive(clap::Subcommand)]
#[allow(clippy::large_enum_variant, reason = "only one is ever made")]
enum Job {
    /// Rank a classifier's inputs so that its mistakes come first
    #[command(subcommand)]
    Inputs(inputs::Command),
    /// Order CI tests so that failures come first
    #[command(subcommand)]
    Tests(tests::Command),
    /// Find the wrong labels in a classifier's data or a test suite
    #[command(subcommand)]
    Labels(labels::Command),
    /// Train, apply and explain a ranker on your own features
    #[command(subcommand)]
    Model(model::Command),
    /// Compute features of video clips, or add noise to them
    #[cfg(feature = "video")]
    #[command(subcommand)]
    Video(video::Command),
    /// Print a script that completes commands and options in your shell
    Completions { shell: clap_complete::Shell },
}

/// Runs a command line, which starts with the program's name, and gives its exit status.
///
/// It is a process's whole work: it sets the thread pool and the handler of Ctrl-C, and exits on
/// `--help` or a wrong option.
#[doc(hidden)]
pub fn run(arguments: Vec<OsString>) -> u8 {
    match run_job(arguments) {
        Err(error) if !is_closed_pipe(&error) => {
            terminal::tell("error", describe(&error));
            1
        }
        _ => 0,
    }
}

fn run_job(arguments: Vec<OsString>) -> anyhow::Result<()> {
    let mut command = Cli::command();
    let matches = command.try_get_matches_from_mut(arguments).unwrap_or_else(|error| error.exit());
    let Cli { job, context } = Cli::from_arg_matches(&matches)?;
    paths::named_files(&command, &matches).check_nothing_is_replaced()?;
    context.start_threads()?;
    match job {
        Job::Inputs(command) => command.run(&context),
        Job::Tests(command) => command.run(&context),
        Job::Labels(command) => command.run(&context),
        Job::Model(command) => command.run(&context),
        #[cfg(feature = "video")]
        Job::Video(command) => command.run(&context),
        Job::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "faultrank", &mut script);
            context.write(|out| out.write_all(&script))
        }
    }
}

/// Whether the reader of our output, such as `head`, has seen enough.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    matches!(
        error.downcast_ref(),
        Some(faultrank::io::Error::Write { cause, .. }) if cause.kind() == ErrorKind::BrokenPipe
    )
}

/// An error and its causes, but for those that its own message already quotes.
fn describe(error: &anyhow::Error) -> String {
    let mut message = error.to_string();
    for cause in error.chain().skip(1).map(ToString::to_string) {
        if !message.contains(&cause) {
            message = format!("{message}: {cause}");
        }
    }
    message
}
