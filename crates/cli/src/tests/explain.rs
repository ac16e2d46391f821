//! `faultrank tests explain`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use faultrank::ci::read_suite;
use faultrank::history::{Method, Questions, Subject};
use faultrank::io::write_text;
use faultrank::report::history::study_page;
use faultrank::tables::history::study_records;

use super::options::{Changes, Columns, HistoryPath, METHODS, Settings};
use crate::context::Format;
use crate::{Context, OutputPath};

#[derive(clap::Args)]
pub(crate) struct Explain {
    #[command(flatten)]
    history: HistoryPath,
    /// Explain the order that this recorded build would have had [default: the next build's]
    #[arg(long, value_name = "ID", conflicts_with_all = ["tests", "changed", "diff", "git_range", "branch"])]
    build: Option<String>,
    /// The next build's tests, as for `tests order` [default: every test in the history]
    #[arg(long, value_name = "FILE")]
    tests: Option<PathBuf>,
    /// The test to explain [default: the first in the order]
    #[arg(long)]
    test: Option<String>,
    /// The test to compare it with [default: the last in the order]
    #[arg(long, value_name = "TEST")]
    versus: Option<String>,
    /// Ask what would lift the lower of the two to this position
    #[arg(long, default_value = "1", value_name = "POSITION")]
    lift_to: NonZeroUsize,
    /// The features that may change to lift it [default: all but age and runs]
    #[arg(long, value_delimiter = ',', value_name = "FEATURE")]
    may_change: Vec<String>,
    /// The earlier build to compare with [default: the latest that suits each question]
    #[arg(long, value_name = "ID")]
    earlier: Option<String>,
    /// How many builds to look back over; 0 asks nothing across builds
    #[arg(long, default_value_t = Questions::default().span, value_name = "BUILDS")]
    span: usize,
    /// Also write a page with every answer and its chart
    #[arg(long, value_name = "FILE.html")]
    report: Option<OutputPath>,
    #[arg(long, default_value = "default", help = METHODS)]
    method: Method,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    changes: Changes,
    #[command(flatten)]
    columns: Columns,
}

impl Explain {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let method = self.settings.tuning().apply(self.method)?;
        let source = self.history.open(self.columns)?;
        let subject = match self.build {
            Some(id) => Subject::Recorded(id),
            None => {
                let list = self.tests.map(read_suite).transpose()?;
                let branch = self.changes.branch.as_deref();
                source.next_build(list, &self.changes.read()?, branch, &context.progress())?
            }
        };
        let questions = Questions {
            subject,
            test: self.test,
            versus: self.versus,
            lift_to: self.lift_to.get() - 1,
            may_change: self.may_change,
            earlier: self.earlier,
            span: self.span,
        };
        let study = source.explain(&method, &questions, &context.progress())?;
        context.notes(&study.notes);
        if let Some(path) = &self.report {
            write_text(path, &study_page(&study.result).to_html())?;
        }
        match context.format() {
            Format::Table => context.print_text(&study),
            _ => context.print(&study_records(&study.result)),
        }
    }
}
