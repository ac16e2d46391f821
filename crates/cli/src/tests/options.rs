//! The options that several `tests` commands share.

use std::path::{Path, PathBuf};

use anyhow::Result;
use faultrank::ci::{Change, Source, TableOptions, ZeroMeans};
use faultrank::history::{Inputs, Objective, Tuning};

/// The history to look at.
#[derive(clap::Args)]
pub(super) struct HistoryPath {
    /// A history store, or a table of build,test,verdict,duration
    #[arg(value_name = "TABLE|DB", required_unless_present = "history")]
    path: Option<PathBuf>,
    /// The same, as an option
    #[arg(long, value_name = "DB", conflicts_with = "path")]
    history: Option<PathBuf>,
    /// Look at the history as this leg of a matrix sees it
    #[arg(long, value_name = "NAME")]
    variant: Option<String>,
}

impl HistoryPath {
    pub(super) fn path(&self) -> &Path {
        self.path.as_deref().or(self.history.as_deref()).expect("clap requires one of them")
    }

    pub(super) fn open(&self, columns: Columns) -> Result<Source> {
        let source = Source::open(self.path(), &columns.into())?;
        Ok(source.of_variant(self.variant.as_deref()))
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Columns of a table")]
pub(super) struct Columns {
    /// The build's id [default: build, BuildId or Cycle]
    #[arg(long, value_name = "NAME")]
    build_column: Option<String>,
    /// The test's name [default: test or Name]
    #[arg(long, value_name = "NAME")]
    test_column: Option<String>,
    /// pass, fail, skip or flaky; or numbers [default: verdict]
    #[arg(long, value_name = "NAME")]
    verdict_column: Option<String>,
    /// What 0 means in that column, unless it is called verdict, failed or passed
    #[arg(long, value_name = "VERDICT", ignore_case = true)]
    zero_means: Option<Zero>,
    /// How long the run took [default: duration]
    #[arg(long, value_name = "NAME")]
    duration_column: Option<String>,
    /// The unit of the durations [default: s]
    #[arg(long, value_name = "UNIT", ignore_case = true)]
    duration_unit: Option<Unit>,
    /// The feature columns, vouched to be known before a test runs [default: those of a TCP-CI
    /// table, or none]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    features: Option<Vec<String>>,
    /// Columns to leave alone
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    ignore: Vec<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Zero {
    Pass,
    Fail,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Unit {
    Ns,
    Us,
    Ms,
    S,
}

impl From<Columns> for TableOptions {
    fn from(columns: Columns) -> Self {
        Self {
            build: columns.build_column,
            test: columns.test_column,
            verdict: columns.verdict_column,
            zero_means: columns.zero_means.map(|zero| match zero {
                Zero::Pass => ZeroMeans::Pass,
                Zero::Fail => ZeroMeans::Fail,
            }),
            duration: columns.duration_column,
            units_per_second: columns.duration_unit.map(|unit| match unit {
                Unit::Ns => 1e9,
                Unit::Us => 1e6,
                Unit::Ms => 1e3,
                Unit::S => 1.0,
            }),
            features: columns.features,
            ignore: columns.ignore,
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "The change")]
pub(super) struct Changes {
    /// Ask git what changed over a range, such as origin/main...HEAD
    #[arg(long, value_name = "RANGE")]
    git_range: Option<String>,
    /// A unified diff; - reads standard input
    #[arg(long, value_name = "FILE")]
    diff: Option<PathBuf>,
    /// A list of the files that changed, one to a line; - reads standard input
    #[arg(long, value_name = "FILE")]
    changed: Option<PathBuf>,
    /// The branch that is built. Failures on any but main, master or trunk stay with their branch
    #[arg(long, value_name = "NAME")]
    pub(super) branch: Option<String>,
}

impl Changes {
    pub(super) fn read(&self) -> Result<Change> {
        let mut change = Change::in_folder(".");
        self.diff.iter().chain(&self.changed).try_for_each(|path| change.add_file(path))?;
        self.git_range.iter().try_for_each(|range| change.add_git_range(range))?;
        Ok(change)
    }
}

pub(super) const METHODS: &str = "default, default_by_position, paper_lambdarank, \
    small_classifier_p_per_cost, recently_failed, failure_rate, smoothed_rate, \
    smoothed_rate_per_cost or shortest_first";

/// Settings that adjust a method.
#[derive(clap::Args)]
pub(super) struct Settings {
    /// What the default method makes small: the time to each failure, or the tests before it
    #[arg(long, ignore_case = true)]
    objective: Option<Goal>,
    /// The columns that a learned method sees [default: own for a TCP-CI table, otherwise all]
    #[arg(long, ignore_case = true)]
    inputs: Option<Seen>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Goal {
    Time,
    Position,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Seen {
    All,
    History,
    Own,
}

impl Settings {
    pub(super) fn tuning(&self) -> Tuning {
        Tuning {
            objective: self.objective.map(|goal| match goal {
                Goal::Time => Objective::Time,
                Goal::Position => Objective::Position,
            }),
            inputs: self.inputs.map(|seen| match seen {
                Seen::All => Inputs::All,
                Seen::History => Inputs::History,
                Seen::Own => Inputs::Own,
            }),
        }
    }
}

/// Names, one to a line.
pub(super) fn lines<'a>(names: impl Iterator<Item = &'a str>) -> String {
    names.flat_map(|name| [name, "\n"]).collect()
}
