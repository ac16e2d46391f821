//! `faultrank inputs`.

mod evaluate;
mod rank;
mod source;

use anyhow::Result;
use faultrank::inputs::Method;

pub(crate) use self::source::Source;
use crate::Context;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Learn from the labelled inputs and rank the rest, likeliest mistake first
    Rank(Box<rank::Rank>),
    /// Compare ranking methods on fully labelled inputs
    Evaluate(Box<evaluate::Evaluate>),
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Rank(command) => command.run(context),
            Self::Evaluate(command) => command.run(context),
        }
    }
}

/// The help of `--method`, with the names that the library knows.
fn method_help(what: &str) -> String {
    format!("{what}: {}", Method::names().join(", "))
}
