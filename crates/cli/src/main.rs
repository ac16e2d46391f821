//! The `faultrank` command.

mod labels;
mod tests;
#[cfg(feature = "video")]
mod video;

use clap::Parser;

/// What to check first: misclassified inputs, failing CI tests and mislabelled tests.
#[derive(Parser)]
#[command(name = "faultrank", version)]
struct Cli {
    #[command(subcommand)]
    job: Job,
    #[command(flatten)]
    context: Context,
}

/// The options that every command takes.
#[derive(clap::Args)]
pub(crate) struct Context {
    /// Seeds every random choice
    #[arg(long, global = true, default_value_t = 0)]
    pub(crate) seed: u64,
}

#[derive(clap::Subcommand)]
enum Job {
    /// Order CI tests so that failures come first
    #[command(subcommand)]
    Tests(tests::Command),
    /// Find the wrong labels in a hand-labelled test suite
    #[command(subcommand)]
    Labels(labels::Command),
    /// Compute features of video clips, or add noise to them
    #[cfg(feature = "video")]
    #[command(subcommand)]
    Video(video::Command),
}

fn main() -> anyhow::Result<()> {
    let Cli { job, context } = Cli::parse();
    match job {
        Job::Tests(command) => command.run(&context),
        Job::Labels(command) => command.run(&context),
        #[cfg(feature = "video")]
        Job::Video(command) => command.run(&context),
    }
}
