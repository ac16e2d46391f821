//! The commands that fill and empty a store.

use std::path::PathBuf;

use anyhow::Result;
use faultrank::ci::{self, HistoryTable, Recording, Source, TableOptions};
use faultrank::io::{OutputFormat, write_text, write_whole};
use faultrank::report::history::results_summary;

use super::options::{Changes, Columns};
use crate::context::Format;
use crate::{Context, OutputPath};

#[derive(clap::Args)]
pub(crate) struct Record {
    /// Files of JUnit XML, TRX, NUnit 3, xUnit.net or `go test -json`, or folders to search for them
    #[arg(value_name = "REPORT", required = true)]
    reports: Vec<PathBuf>,
    /// The history store; it is made if it does not exist
    #[arg(long, value_name = "DB")]
    history: PathBuf,
    /// The build's id; its shards, legs and re-runs share it
    #[arg(long, value_name = "ID")]
    build: String,
    /// This leg of a matrix, such as windows
    #[arg(long, value_name = "NAME")]
    variant: Option<String>,
    /// Also write a summary for a CI job's page
    #[arg(long, value_name = "FILE.md")]
    summary: Option<OutputPath>,
    #[command(flatten)]
    changes: Changes,
}

impl Record {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let reports = ci::read_reports(&self.reports)?;
        let change = self.changes.read()?;
        let Self { build, variant, changes: Changes { branch, .. }, .. } = self;
        let recording = Recording { build, branch, variant, change };
        let recorded = ci::record(&self.history, &recording, &reports, &context.progress())?;
        context.notes(&recorded.notes);
        if let Some(path) = &self.summary {
            write_text(path, &results_summary(reports.runs()))?;
        }
        context.print(&recorded.to_records())
    }
}

#[derive(clap::Args)]
pub(crate) struct Import {
    /// A table of build,test,verdict,duration, or another store
    #[arg(value_name = "TABLE|DB")]
    source: PathBuf,
    /// The history store; it is made if it does not exist
    #[arg(long, value_name = "DB")]
    history: PathBuf,
    #[command(flatten)]
    columns: Columns,
}

impl Import {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let source = Source::open(&self.source, &self.columns.into())?;
        let merged = ci::import(&self.history, &source, &context.progress())?;
        context.notes(&merged.notes);
        context.print(&merged.to_records())
    }
}

#[derive(clap::Args)]
pub(crate) struct Export {
    /// The table to write [default: standard output]
    #[arg(value_name = "TABLE")]
    table: Option<OutputPath>,
    /// The history store
    #[arg(long, value_name = "DB")]
    history: PathBuf,
    /// The table to write, as an option
    #[arg(long, value_name = "FILE", conflicts_with = "table")]
    out: Option<OutputPath>,
}

impl Export {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let source = Source::open(&self.history, &TableOptions::default())?;
        context.notes(source.notes());
        let (builds, out) = (source.builds(), self.table.or(self.out));
        match (&out, context.format()) {
            (Some(path), _) if ci::Store::is_at(path) => {
                anyhow::bail!("{} is a store; name another file for the table", path.display())
            }
            // CSV needs only one build in memory at a time.
            (None, Format::Csv) => context.write(|out| ci::write_history_csv(builds, out)),
            (Some(path), _) if context.format_of(path) == OutputFormat::Csv => {
                Ok(write_whole(path, |out| ci::write_history_csv(builds, out))?)
            }
            _ => context.print_or_save(&HistoryTable::new(builds)?.to_records()?, out.as_deref()),
        }
    }
}
