//! What a user should know beside a result.

use std::fmt::{self, Display, Formatter};
use std::path::PathBuf;

use faultrank_history::{Confidence, TURN, Withheld};
use serde::Serialize;

/// The most names that a note spells out.
const SHOWN: usize = 10;

/// Where a history came from.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Origin {
    /// The file, or what a table in memory is called.
    pub path: PathBuf,
    /// The number of builds.
    pub builds: usize,
    /// A table's columns of the build, the test, the verdict and any duration.
    pub columns: Vec<String>,
}

impl Display for Origin {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} from {}", Count(self.builds, "build"), self.path.display())?;
        if !self.columns.is_empty() {
            write!(f, " (columns {})", Names(&self.columns))?;
        }
        Ok(())
    }
}

/// Something to tell the user beside a result. A workflow's first note says what it read.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its fields")]
pub enum Note {
    ReadHistory(Origin),
    ReadForOrder { history: Origin, listed: usize, new: usize, changed: usize },
    ReadReports { reports: usize, tests: usize, changed: usize, build: String },

    NoHistoryYet(PathBuf),
    UnusedColumns(Vec<String>),
    NoDurations,
    OptionsIgnored,
    Withheld(Vec<(String, Withheld)>),

    NotReports(Vec<PathBuf>),
    EmptyReport(PathBuf),
    Nameless { report: PathBuf, cases: usize },
    Namesakes { report: PathBuf, test: String, advice: &'static str },
    NoTestInReports,
    AlreadyRecorded { known: usize, given: usize },
    OlderBuild { build: String, newer: usize },
    Restarted { given: String, build: String },

    UnknownTests,
    MissingColumns(Vec<String>),
    NothingToLearn { method: String },
    ConstantModel,
    IdleTests(usize),
    TimeBudgetIgnored,
    TooLittleHistory { confidence: Confidence, builds: usize },
    WholeSuiteDue,
    LeftOut { left_out: usize, total: usize, confidence: Option<Confidence>, by_budget: bool },
    PassedOver(Vec<String>),
    ShardsWithoutBuild,

    NothingScored,
    NoRetries,
}

impl Display for Note {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::ReadHistory(origin) => write!(f, "read {origin}"),
            Self::ReadForOrder { history, listed, new, changed } => {
                let (listed, changed) = (Count(*listed, "name"), Count(*changed, "changed file"));
                write!(f, "read {history}, a list of {listed} ({new} new) and {changed}")
            }
            Self::ReadReports { reports, tests, changed, build } => {
                let (tests, reports) = (Count(*tests, "test"), Count(*reports, "report"));
                let changed = Count(*changed, "changed file");
                write!(f, "read {tests} in {reports} and {changed}, for build {build}")
            }

            Self::NoHistoryYet(path) => write!(f, "there is no history at {} yet", path.display()),
            Self::UnusedColumns(names) => write!(
                f,
                "these columns are not used: {}; name any that is known before a test runs with \
                 --features",
                Names(names)
            ),
            Self::NoDurations => {
                f.write_str("no durations, so all tests count as equal; see --duration-column")
            }
            Self::OptionsIgnored => f.write_str(
                "options for a table's columns have no effect on a store; give them when you \
                 import the table into a new one",
            ),
            Self::Withheld(columns) => {
                f.write_str("these columns are not used unless --features names them:")?;
                columns.iter().try_for_each(|(name, why)| write!(f, "\n`{name}`: {why}"))
            }

            Self::NotReports(paths) => {
                let paths = Vec::from_iter(paths.iter().map(|path| path.display().to_string()));
                write!(f, "these are no test reports, and were passed over: {}", Names(&paths))
            }
            Self::EmptyReport(path) => {
                write!(f, "{} is empty, so its tests are missing from this build", path.display())
            }
            Self::Nameless { report, cases } => {
                let cases = Count(*cases, "test");
                write!(f, "{} has {cases} with no name, which cannot be recorded", report.display())
            }
            Self::Namesakes { report, test, advice } => write!(
                f,
                "{} cannot tell apart several tests called `{test}`, so they count as one; {advice}",
                report.display()
            ),
            Self::NoTestInReports => f.write_str("the reports hold no test"),
            Self::AlreadyRecorded { known, given } => {
                write!(f, "{known} of {given} reports had been recorded already")
            }
            Self::OlderBuild { build, newer } => write!(
                f,
                "build {build} was recorded {} ago, so this is taken as its late shard or re-run; \
                 if it is a new build, give it a new id",
                Count(*newer, "build")
            ),
            Self::Restarted { given, build } => write!(
                f,
                "there is an old build {given} already, so the counter seems to have restarted; \
                 this is recorded as the new build {build}"
            ),

            Self::UnknownTests => f.write_str(
                "the history knows none of these tests; do its reports name them differently, or \
                 lack their files?",
            ),
            Self::MissingColumns(names) => {
                write!(f, "this build has no values for {}; give --tests a table", Names(names))
            }
            Self::NothingToLearn { method } => {
                write!(
                    f,
                    "`{method}` has nothing to learn from yet, so this is the default's order"
                )
            }
            Self::ConstantModel => f.write_str(
                "the history is too small for the model to make a split; shortest go first",
            ),
            Self::IdleTests(idle) => write!(
                f,
                "the last build did not run {idle} of these tests, which may be gone; see --tests"
            ),
            Self::TimeBudgetIgnored => {
                f.write_str("no duration is known yet, so the time budget is not applied")
            }
            Self::TooLittleHistory { confidence, builds } => match confidence.builds_needed() {
                Some(needed) => write!(
                    f,
                    "every test runs: a confidence of {confidence} needs {needed} whole builds \
                     with a new failure, and the history has {builds}"
                ),
                None => write!(f, "every test runs: no subset can promise {confidence}"),
            },
            Self::WholeSuiteDue => {
                write!(f, "every test runs: it is {TURN} builds since the whole suite did")
            }
            Self::LeftOut { left_out, total, confidence, by_budget } => {
                match (confidence, by_budget) {
                    (Some(own), true) => write!(f, "a confidence of {own} with the budget")?,
                    (Some(own), false) => write!(f, "a confidence of {own}")?,
                    (None, _) => f.write_str("the budget")?,
                }
                write!(f, " leaves out {left_out} of {total} tests")
            }
            Self::PassedOver(names) => {
                write!(f, "the budget has no room for these likely failures: {}", Names(names))
            }
            Self::ShardsWithoutBuild => f.write_str(
                "give every shard the same --build, or they will split the suite differently if \
                 anything is recorded between their calls",
            ),

            Self::NothingScored => {
                f.write_str("no scored build has a failure and a second test; try --warm-up 0")
            }
            Self::NoRetries => f.write_str(
                "no test has failed and then passed within a build; let the runner retry \
                 failures, or record a re-run under the same --build",
            ),
        }
    }
}

/// A number and its noun.
struct Count(usize, &'static str);

impl Display for Count {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}{}", self.0, self.1, if self.0 == 1 { "" } else { "s" })
    }
}

/// The first few of some names.
struct Names<'a>(&'a [String]);

impl Display for Names<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.0[..self.0.len().min(SHOWN)].join("`, `"))?;
        match self.0.len().saturating_sub(SHOWN) {
            0 => Ok(()),
            more => write!(f, " and {more} more"),
        }
    }
}

/// The note on withheld columns, if there are any.
pub(super) fn withheld(columns: Vec<(String, Withheld)>) -> Option<Note> {
    (!columns.is_empty()).then_some(Note::Withheld(columns))
}
