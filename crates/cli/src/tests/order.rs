//! `faultrank tests order`.

use std::path::PathBuf;

use anyhow::Result;
use faultrank::ci::{Note, OrderRequest, Runner, Source, read_suite};
use faultrank::history::{Budget, Confidence, Granularity, Method, Shard};
use faultrank::io::write_text;
use faultrank::report::history::{order_page, order_summary};

use super::options::{Changes, Columns, METHODS, Settings, lines};
use crate::{Context, OutputPath};

#[derive(clap::Args)]
pub(crate) struct OrderTests {
    /// The history store, or a table; before the first build it need not exist
    #[arg(long, value_name = "DB")]
    history: PathBuf,
    /// What is about to run: a runner's own list; a test, class, file or package on each line; or a
    /// table with a column `test`. - reads standard input [default: every test in the history]
    #[arg(long, value_name = "FILE")]
    tests: Option<PathBuf>,
    /// Print what this runner needs, in place of a table
    #[arg(long = "for", value_name = "RUNNER", ignore_case = true)]
    runner: Option<For>,
    /// What is ordered, selected and sharded as one [default: what suits the runner]
    #[arg(long, value_name = "UNIT", ignore_case = true)]
    by: Option<By>,
    /// This build's id, which gives its shards and re-runs one order
    #[arg(long, value_name = "ID")]
    build: Option<String>,
    /// This leg of a matrix, such as windows
    #[arg(long, value_name = "NAME")]
    variant: Option<String>,
    /// Run only this machine's part, such as 2/4. Give every shard the same --build
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Run the least that is expected to catch this share of the builds with a new failure (90%)
    #[arg(long, value_name = "SHARE")]
    confidence: Option<Confidence>,
    /// Run only what fits in a time (90s, 10m), a count (200) or a share of the tests (25%)
    #[arg(long)]
    budget: Option<Budget>,
    /// Write the tests that are left out here, and not to standard error
    #[arg(long, value_name = "FILE")]
    left_out: Option<OutputPath>,
    /// Run this test first, whatever the budget; * matches anything. May be repeated
    #[arg(long, value_name = "TEST")]
    pin: Vec<String>,
    /// Write the result here, and not to standard output
    #[arg(long, value_name = "FILE")]
    out: Option<OutputPath>,
    /// Also write a page with the order and its reasons
    #[arg(long, value_name = "FILE.html")]
    report: Option<OutputPath>,
    /// Also write a summary for a CI job's page
    #[arg(long, value_name = "FILE.md")]
    summary: Option<OutputPath>,
    #[arg(long, default_value = "default", help = METHODS)]
    method: Method,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    changes: Changes,
    #[command(flatten)]
    columns: Columns,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum For {
    /// A file for `cargo nextest run --tool-config-file faultrank:/absolute/path`
    #[value(alias = "cargo-nextest")]
    Nextest,
    /// A filterset for `cargo nextest run -E`
    NextestFilter,
    /// A file for `pytest @file`
    Pytest,
    /// A .cjs file for `jest --testSequencer`
    Jest,
    /// A .mjs file for Vitest's `sequence.sequencer`
    Vitest,
    /// Packages for `go test`
    Go,
    /// A file for `ctest --tests-from-file`
    Ctest,
    /// Arguments for `gradle test`
    Gradle,
    /// A file for `mvn test -Dsurefire.includesFile`
    #[value(alias = "maven")]
    Surefire,
    /// An expression for `dotnet test --filter`
    Dotnet,
    /// Files for `rspec --order defined`
    Rspec,
    /// A name on each line
    #[value(alias = "plain")]
    List,
}

impl From<For> for Runner {
    fn from(runner: For) -> Self {
        match runner {
            For::Nextest => Self::Nextest,
            For::NextestFilter => Self::NextestFilter,
            For::Pytest => Self::Pytest,
            For::Jest => Self::Jest,
            For::Vitest => Self::Vitest,
            For::Go => Self::Go,
            For::Ctest => Self::Ctest,
            For::Gradle => Self::Gradle,
            For::Surefire => Self::Surefire,
            For::Dotnet => Self::Dotnet,
            For::Rspec => Self::Rspec,
            For::List => Self::List,
        }
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum By {
    Test,
    #[value(alias = "package")]
    Class,
    File,
}

impl OrderTests {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let request = OrderRequest {
            method: self.settings.tuning().apply(self.method)?,
            list: self.tests.map(read_suite).transpose()?,
            change: self.changes.read()?,
            build: self.build,
            branch: self.changes.branch,
            variant: self.variant,
            runner: self.runner.map(Runner::from),
            by: self.by.map(|by| match by {
                By::Test => Granularity::Test,
                By::Class => Granularity::Class,
                By::File => Granularity::File,
            }),
            pins: self.pin,
            confidence: self.confidence,
            budget: self.budget,
            shard: self.shard,
        };
        let source = Source::open_or_empty(&self.history, &self.columns.into())?;
        let ordered = request.run(source, &context.progress())?;
        let handed =
            request.runner.map(|runner| ordered.hand_over(runner, ".".as_ref())).transpose()?;

        let left_out = lines(ordered.left_out());
        for note in &ordered.notes {
            match (note, &self.left_out) {
                (Note::LeftOut { .. }, None) => context.note(format!("{note}:\n{left_out}")),
                _ => context.note(note),
            }
        }
        if let Some(path) = &self.left_out {
            write_text(path, &left_out)?;
        }
        if let Some(path) = &self.report {
            let page = order_page(&ordered.order, &ordered.plan, &ordered.method)?;
            write_text(path, &page.to_html())?;
        }
        if let Some(path) = &self.summary {
            write_text(path, &order_summary(&ordered.order, &ordered.plan)?)?;
        }
        match (handed, &self.out) {
            (Some(text), Some(path)) => Ok(write_text(path, &text)?),
            (Some(text), None) => context.write(|out| out.write_all(text.as_bytes())),
            (None, out) => context.print_or_save(&ordered.to_records()?, out.as_deref()),
        }
    }
}
