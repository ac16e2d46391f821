//! `faultrank tests order`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use faultrank::history::{Basis, Budget, Feature, History, Method, Order, Plan, Prioritiser};
use faultrank::io::history::{Runner, read_suite};
use faultrank::io::write_text;
use faultrank::report::history::order_page;
use faultrank::tables::Records;

use super::options::{Changes, Columns, METHODS, Tuning, note_withheld};
use crate::{Context, OutputPath};

#[derive(clap::Args)]
pub(crate) struct OrderTests {
    /// The history store, or a table; before the first build it need not exist
    #[arg(long, value_name = "DB")]
    history: PathBuf,
    /// The tests that are about to run: the output of `cargo nextest list` or `pytest
    /// --collect-only -q`, a name on each line, or a table with a column `test`; - reads standard
    /// input [default: every test in the history]
    #[arg(long, value_name = "FILE")]
    tests: Option<PathBuf>,
    /// This build's id. It and later builds are ignored, so its shards and re-runs get one order
    #[arg(long, value_name = "ID")]
    build: Option<String>,
    /// Run only what fits in a time (90s, 10m), a count (200) or a share of the tests (25%)
    #[arg(long)]
    budget: Option<Budget>,
    /// Write the tests that the budget leaves out here, and not to standard error
    #[arg(long, value_name = "FILE")]
    left_out: Option<OutputPath>,
    /// Run this test first, whatever the budget; * matches anything. May be repeated
    #[arg(long, value_name = "TEST")]
    pin: Vec<String>,
    /// Print what this runner needs, in place of a table
    #[arg(long = "for", value_name = "RUNNER", ignore_case = true)]
    runner: Option<For>,
    /// Write the result here, and not to standard output
    #[arg(long, value_name = "FILE")]
    out: Option<OutputPath>,
    /// Also write a page with the order and its reasons
    #[arg(long, value_name = "FILE.html")]
    report: Option<OutputPath>,
    #[arg(long, default_value = "default", help = METHODS)]
    method: Method,
    #[command(flatten)]
    tuning: Tuning,
    #[command(flatten)]
    changes: Changes,
    #[command(flatten)]
    columns: Columns,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum For {
    /// A file for `cargo nextest run --tool-config-file faultrank:/absolute/path`
    #[value(alias = "cargo-nextest")]
    Nextest,
    /// A file for `pytest @file`
    Pytest,
    /// A name on each line
    #[value(alias = "plain")]
    List,
}

impl From<For> for Runner {
    fn from(runner: For) -> Self {
        match runner {
            For::Nextest => Self::Nextest,
            For::Pytest => Self::Pytest,
            For::List => Self::List,
        }
    }
}

impl OrderTests {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        ensure!(
            self.tests.is_some() || self.runner.is_none_or(|runner| runner == For::List),
            "a runner stops at a test that no longer exists, so give its live list with --tests"
        );
        let method = self.tuning.apply_strictly(self.method)?;
        let listed = self.tests.as_ref().map(read_suite).transpose()?;
        let builds = if self.history == Path::new("-") || self.history.try_exists()? {
            self.columns.open(&self.history, context)?
        } else {
            context.note(format!("there is no history at {} yet", self.history.display()));
            Box::new(History::default())
        };
        let count = self.build.map_or(builds.ids().len(), |id| builds.count_before(id.trim()));
        let progress = context.progress();
        let mut prioritiser = Prioritiser::after(&*builds, count, method.clone(), &progress)?;
        let suite = listed.unwrap_or_else(|| prioritiser.memory().suite());
        ensure!(!suite.tests().is_empty(), "the history has no test yet; list them with --tests");
        let order = prioritiser.order(&suite.with_changed(self.changes.read()?), &progress)?;
        drop(progress);
        note_withheld(&prioritiser.memory().withheld(), context);
        note_basis(&order, &method, count, context);
        if self.tests.is_none() && order.idle_tests() > 0 {
            let idle = order.idle_tests();
            context.note(format!(
                "the last build did not run {idle} of these tests, which may be gone; see --tests"
            ));
        }

        let plan = order.plan(&self.pin, self.budget)?;
        if matches!(self.budget, Some(Budget::Time(_))) && plan.expected_duration.is_none() {
            context.note("no duration is known yet, so the time budget is not applied");
        }
        let names = |rows: &[usize]| Vec::from_iter(rows.iter().map(|&row| order.test(row)));
        let left_out = names(&plan.left_out);
        let hand_over =
            |runner: For| Runner::from(runner).hand_over(&names(&plan.run), !left_out.is_empty());
        let handed = self.runner.map(hand_over).transpose()?;
        report_left_out(&left_out, order.tests().len(), self.left_out, context)?;
        if let Some(path) = &self.report {
            write_text(path, &order_page(&order, &plan, method.name())?.to_html())?;
        }
        match (handed, &self.out) {
            (Some(text), Some(path)) => Ok(write_text(path, &text)?),
            (Some(text), None) => context.write(|out| out.write_all(text.as_bytes())),
            (None, out) => context.print_or_save(&records(&order, &plan)?, out.as_deref()),
        }
    }
}

/// Says when the order rests on less than the user may think.
fn note_basis(order: &Order, method: &Method, builds: usize, context: &Context) {
    if builds > 0 && order.new_tests() == order.tests().len() {
        context
            .note("the history knows none of these tests; do its reports name them differently?");
    }
    if let [first, others @ ..] = order.missing_columns().as_slice() {
        let missing = match others.len() {
            0 => format!("the history's column `{first}`"),
            more => format!("`{first}` and {more} more of the history's columns"),
        };
        context.note(format!("this build has no values for {missing}; give --tests a table"));
    }
    if matches!((method, order.basis()), (Method::Learned(_), Basis::Experts(_))) {
        context.note(format!(
            "`{}` has nothing to learn from yet, so this is the default's order",
            method.name()
        ));
    }
    if faultrank::rankers::Model::of(order.ranker()).is_some_and(|model| model.is_constant()) {
        context.note("the history is too small for the model to make a split; shortest go first");
    }
}

fn report_left_out(
    tests: &[&str],
    total: usize,
    file: Option<OutputPath>,
    context: &Context,
) -> Result<()> {
    let list: String = tests.iter().flat_map(|test| [test, "\n"]).collect();
    let place = match &file {
        Some(path) => {
            write_text(path, &list)?;
            format!("; see {}", path.display())
        }
        None => format!(":\n{list}"),
    };
    if !tests.is_empty() {
        context.note(format!("the budget leaves out {} of {total} tests{place}", tests.len()));
    }
    Ok(())
}

fn records<'a>(order: &'a Order, plan: &Plan) -> Result<Records<'a>> {
    let mut records = Records::new(["rank", "test", "score", "expected_duration", "reason"]);
    for ((rank, &row), reason) in (1_usize..).zip(&plan.run).zip(plan.reasons(order)?) {
        records.push([
            rank.into(),
            order.test(row).into(),
            order.ranking().scores()[row].into(),
            order.feature(row, Feature::ExpectedDuration).into(),
            reason.into(),
        ]);
    }
    Ok(records)
}
