//! `faultrank tests flaky`.

use anyhow::Result;
use faultrank::history::FlakySearch;
use faultrank::io::write_text;
use faultrank::tables::history::flaky_records;

use super::options::{Columns, HistoryPath, lines};
use crate::{Context, OutputPath};

#[derive(clap::Args)]
pub(crate) struct Flaky {
    #[command(flatten)]
    history: HistoryPath,
    /// How many of the latest builds to look at
    #[arg(long, default_value_t = FlakySearch::default().span, value_name = "BUILDS")]
    span: usize,
    /// Write the tests for quarantine here, one to a line
    #[arg(long, value_name = "FILE")]
    quarantine: Option<OutputPath>,
    /// A test is for quarantine if it was flaky twice or more, and its rate is surely above this
    #[arg(long, default_value_t = FlakySearch::default().quarantine_above, value_name = "RATE")]
    quarantine_above: f64,
    #[command(flatten)]
    columns: Columns,
}

impl Flaky {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let search = FlakySearch { span: self.span, quarantine_above: self.quarantine_above };
        let found = self.history.open(self.columns)?.flaky(&search, &context.progress())?;
        context.notes(&found.notes);
        if let Some(path) = &self.quarantine {
            write_text(path, &lines(found.result.quarantine()))?;
        }
        context.print(&flaky_records(&found.result))
    }
}
