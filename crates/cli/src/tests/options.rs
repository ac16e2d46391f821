//! The options that several `tests` commands share.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use faultrank::history::{Builds, History, Inputs, Method, Objective, Recipe, Withheld};
use faultrank::io::history::{Store, TableOptions, changed_in_git, read_changed, read_history};

use crate::Context;

/// The history to look at.
#[derive(clap::Args)]
pub(super) struct Source {
    /// A history store, or a table of build,test,verdict,duration
    #[arg(value_name = "TABLE|DB", required_unless_present = "history")]
    path: Option<PathBuf>,
    /// The same, as an option
    #[arg(long, value_name = "DB", conflicts_with = "path")]
    history: Option<PathBuf>,
}

impl Source {
    pub(super) fn path(&self) -> &Path {
        self.path.as_deref().or(self.history.as_deref()).expect("clap requires one of them")
    }
}

#[derive(Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Columns of a table")]
pub(super) struct Columns {
    /// The build's id [default: build, BuildId or Cycle]
    #[arg(long, value_name = "NAME")]
    build_column: Option<String>,
    /// The test's name [default: test or Name]
    #[arg(long, value_name = "NAME")]
    test_column: Option<String>,
    /// pass, fail, skip or flaky; or 0 for a pass and more for a failure [default: verdict]
    #[arg(long, value_name = "NAME")]
    verdict_column: Option<String>,
    /// How long the run took [default: duration]
    #[arg(long, value_name = "NAME")]
    duration_column: Option<String>,
    /// The unit of the durations [default: s]
    #[arg(long, value_name = "UNIT", ignore_case = true)]
    duration_unit: Option<Unit>,
    /// The feature columns, vouched to be known before a test runs [default: every other column of
    /// numbers that does not give the outcome away]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    features: Option<Vec<String>>,
    /// Columns that are not features
    #[arg(long, value_name = "NAME", value_delimiter = ',', conflicts_with = "features")]
    ignore: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Unit {
    Ns,
    Us,
    Ms,
    S,
}

impl Unit {
    fn per_second(self) -> f64 {
        match self {
            Self::Ns => 1e9,
            Self::Us => 1e6,
            Self::Ms => 1e3,
            Self::S => 1.0,
        }
    }
}

impl Columns {
    pub(super) fn read(self, path: &Path, context: &Context) -> Result<History> {
        let options = TableOptions {
            build: self.build_column,
            test: self.test_column,
            verdict: self.verdict_column,
            duration: self.duration_column,
            units_per_second: self.duration_unit.map(Unit::per_second),
            features: self.features,
            ignore: self.ignore,
        };
        let imported = read_history(path, &options)?;
        if !imported.unused.is_empty() {
            let unused = imported.unused.iter().map(|(name, why)| format!("`{name}` ({why})"));
            context.note(format!("not used as features: {}", Vec::from_iter(unused).join(", ")));
        }
        if !imported.has_durations {
            context.note("no durations, so all tests count as equal; see --duration-column");
        }
        Ok(imported.history)
    }

    /// Opens a store, or reads a table. An empty file is a store that was never written to.
    pub(super) fn open(self, path: &Path, context: &Context) -> Result<Box<dyn Builds>> {
        let is_empty = path.metadata().is_ok_and(|file| file.is_file() && file.len() == 0);
        if !is_empty && !Store::is_at(path) {
            return Ok(Box::new(self.read(path, context)?));
        }
        if self != Self::default() {
            context.note(
                "options for a table's columns have no effect on a store; give them when you \
                 import the table into a new one",
            );
        }
        Ok(Box::new(Store::open(path)?))
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Changed files")]
pub(super) struct Changes {
    /// A list of the files that changed, one to a line; - reads standard input
    #[arg(long, value_name = "FILE")]
    changed: Option<PathBuf>,
    /// Ask git for the files that changed over a range, such as origin/main...HEAD
    #[arg(long, value_name = "RANGE")]
    git_range: Option<String>,
}

impl Changes {
    pub(super) fn read(&self) -> Result<Vec<String>> {
        let listed = self.changed.as_ref().map(read_changed).transpose()?;
        let in_git = self.git_range.as_ref().map(|range| changed_in_git(".", range)).transpose()?;
        Ok(listed.into_iter().chain(in_git).flatten().collect())
    }
}

pub(super) const METHODS: &str = "default, default_by_position, paper_lambdarank, \
    small_classifier_p_per_cost, recently_failed, failure_rate, smoothed_rate, \
    smoothed_rate_per_cost or shortest_first";

/// Settings that adjust a method.
#[derive(clap::Args)]
pub(super) struct Tuning {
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

impl Tuning {
    pub(super) fn apply(&self, method: Method) -> Method {
        match (method, self.objective, self.inputs) {
            (Method::Blend(_), Some(Goal::Time), _) => Method::Blend(Objective::Time),
            (Method::Blend(_), Some(Goal::Position), _) => Method::Blend(Objective::Position),
            (Method::Learned(recipe), _, Some(seen)) => {
                let inputs = match seen {
                    Seen::All => Inputs::All,
                    Seen::History => Inputs::History,
                    Seen::Own => Inputs::Own,
                };
                Method::Learned(Recipe { inputs, ..recipe })
            }
            (method, ..) => method,
        }
    }

    /// The one method of a command, which must be one that the given settings apply to.
    pub(super) fn apply_strictly(&self, method: Method) -> Result<Method> {
        if self.objective.is_some() && !matches!(method, Method::Blend(_)) {
            bail!("--objective is a setting of the default method, not of `{}`", method.name());
        }
        if self.inputs.is_some() && !matches!(method, Method::Learned(_)) {
            bail!("--inputs is a setting of the learned methods, not of `{}`", method.name());
        }
        Ok(self.apply(method))
    }
}

/// Says which of the user's columns are kept from the methods.
pub(super) fn note_withheld(withheld: &[(String, Withheld)], context: &Context) {
    let withheld = withheld.iter().map(|(name, why)| format!("\n`{name}`: {why}"));
    let withheld: String = withheld.collect();
    if !withheld.is_empty() {
        context.note(format!("these columns are not used unless --features names them:{withheld}"));
    }
}
