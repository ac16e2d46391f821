//! `faultrank tests`.

mod backtest;
mod explain;
mod flaky;
mod options;
mod order;
mod record;

use crate::Context;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Add a build's test reports to a history
    Record(record::Record),
    /// Add a table of past results, or another store, to a history
    Import(Box<record::Import>),
    /// Print every recorded run as a table
    Export(record::Export),
    /// Order, select and shard the next build's tests
    Order(Box<order::OrderTests>),
    /// List the tests that pass only on a retry
    Flaky(Box<flaky::Flaky>),
    /// Replay a history to compare methods
    Backtest(Box<backtest::BacktestMethods>),
    /// Explain an order, and how it has changed across builds
    Explain(Box<explain::Explain>),
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> anyhow::Result<()> {
        match self {
            Self::Record(command) => command.run(context),
            Self::Import(command) => command.run(context),
            Self::Export(command) => command.run(context),
            Self::Order(command) => command.run(context),
            Self::Flaky(command) => command.run(context),
            Self::Backtest(command) => command.run(context),
            Self::Explain(command) => command.run(context),
        }
    }
}
