//! `faultrank labels`.

mod check;
mod evaluate;
mod learn;
mod options;
mod person;
mod rank;

use crate::Context;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Ask again about the labels that are probably wrong, and correct them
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
            Self::Check(command) => command.run(context),
            Self::Rank(command) => command.run(context),
            Self::Learn(command) => command.run(context),
            Self::Evaluate(command) => command.run(context),
        }
    }
}
