//! The commands that fill and empty a store.

use std::path::PathBuf;

use anyhow::Result;
use faultrank::history::{Builds, Counts, Memory};
use faultrank::io::history::{HistoryTable, Store, read_reports};
use faultrank::io::write_whole;
use faultrank::tables::{Records, Value};

use super::options::{Changes, Columns, note_withheld};
use crate::context::Format;
use crate::{Context, OutputPath};

#[derive(clap::Args)]
pub(crate) struct Record {
    /// JUnit XML files, or folders to search for them
    #[arg(value_name = "REPORT", required = true)]
    reports: Vec<PathBuf>,
    /// The history store; it is made if it does not exist
    #[arg(long, value_name = "DB")]
    history: PathBuf,
    /// The build's id; shards of one build share it
    #[arg(long, value_name = "ID")]
    build: String,
    #[command(flatten)]
    changes: Changes,
}

impl Record {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let (reports, changed) = (read_reports(&self.reports)?, self.changes.read()?);
        for path in &reports.passed_over {
            context.note(format!("{} is not a JUnit report, and was passed over", path.display()));
        }
        let added =
            Store::open_or_create(&self.history)?.record(&self.build, &reports.runs, &changed)?;
        match reports.runs.iter().filter(|runs| !runs.is_empty()).count() {
            0 => context.note("the reports hold no test"),
            given if added < given => {
                context.note(format!(
                    "{} of {given} reports had been recorded already",
                    given - added
                ));
            }
            _ => {}
        }
        let mut records = Records::new(COUNTS);
        records.push(cells(reports.counts()));
        context.print(&records)
    }
}

const COUNTS: [&str; 5] = ["tests", "passed", "failed", "skipped", "flaky"];

fn cells(Counts { tests, passed, failed, skipped, flaky }: Counts) -> [Value<'static>; 5] {
    [tests, passed, failed, skipped, flaky].map(Value::from)
}

#[derive(clap::Args)]
pub(crate) struct Import {
    /// A table of build,test,verdict,duration, and any feature columns
    table: PathBuf,
    /// The history store; it is made if it does not exist
    #[arg(long, value_name = "DB")]
    history: PathBuf,
    #[command(flatten)]
    columns: Columns,
}

impl Import {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let history = self.columns.read(&self.table, context)?;
        let mut store = Store::open_or_create(&self.history)?;
        let added = store.import(&history, &context.progress())?;
        note_withheld(
            &Memory::of(&store, store.ids().len(), &faultrank::Silent)?.withheld(),
            context,
        );
        let counts = Counts::of(history.builds().iter().flat_map(|build| build.runs()));
        let mut records = Records::new(["builds"].into_iter().chain(COUNTS).chain(["added"]));
        records.push(
            [history.ids().len().into()].into_iter().chain(cells(counts)).chain([added.into()]),
        );
        context.print(&records)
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
        let store = Store::open(&self.history)?;
        let (table, out) = (HistoryTable::new(&store)?, self.table.or(self.out));
        match (&out, context.format()) {
            (Some(path), _) if Store::is_at(path) => {
                anyhow::bail!("{} is a store; name another file for the table", path.display())
            }
            (None, Format::Csv) => context.write(|out| table.write_csv(out)),
            (Some(path), _) if context.format_of(path) == faultrank::io::OutputFormat::Csv => {
                Ok(write_whole(path, |out| table.write_csv(out))?)
            }
            _ => context.print_or_save(&table.to_records()?, out.as_deref()),
        }
    }
}
