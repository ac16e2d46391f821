//! `faultrank labels`.

mod check;
mod evaluate;
mod find;
mod learn;
mod options;
mod rank;
mod review;

use crate::Context;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// List a classifier's labels, likeliest to be wrong first
    #[command(mut_args = options::with_optional_outputs)]
    Find(Box<find::Find>),
    /// Ask about a classifier's doubtful labels, correct them, and estimate how many were wrong
    #[command(mut_args = options::with_optional_outputs)]
    Review(Box<review::Review>),
    /// Ask again about a suite's labels that are probably wrong, and correct them
    Check(check::Check),
    /// List a suite's labels, likeliest to be wrong first, without asking anything
    Rank(rank::Rank),
    /// Grow a labelled suite and an oracle from one failing input (Learn2Fix)
    Learn(learn::Learn),
    /// Compare the methods on suites whose mistakes are known
    Evaluate(evaluate::Evaluate),
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> anyhow::Result<()> {
        match self {
            Self::Find(command) => command.run(context),
            Self::Review(command) => command.run(context),
            Self::Check(command) => command.run(context),
            Self::Rank(command) => command.run(context),
            Self::Learn(command) => command.run(context),
            Self::Evaluate(command) => command.run(context),
        }
    }
}
