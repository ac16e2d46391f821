//! `faultrank inputs`.

mod estimate;
mod evaluate;
mod looks;
mod next;
mod rank;
mod slices;
mod source;

use anyhow::Result;

pub(crate) use self::looks::Looks;
pub(crate) use self::source::Source;
use crate::Context;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Learn from the labelled inputs and rank the rest, likeliest mistake first
    Rank(Box<rank::Rank>),
    /// Choose a batch to label: likely mistakes, and a random share that measures the model
    Next(Box<next::Next>),
    /// Estimate the accuracy and the mistakes left, and which inputs need no review
    Estimate(Box<estimate::Estimate>),
    /// Name the kinds of input that fail: classes, values of your columns, and clusters
    Slices(Box<slices::Slices>),
    /// Compare ranking methods on fully labelled inputs
    Evaluate(Box<evaluate::Evaluate>),
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Rank(command) => command.run(context),
            Self::Next(command) => command.run(context),
            Self::Estimate(command) => command.run(context),
            Self::Slices(command) => command.run(context),
            Self::Evaluate(command) => command.run(context),
        }
    }
}
