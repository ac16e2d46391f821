//! What test runners list, and an order in the form that each obeys.

mod ctest;
mod dotnet;
mod error;
mod go;
mod javascript;
mod jvm;
mod nextest;
mod nextest_profiles;
mod pytest;
mod rspec;

use std::path::Path;

use faultrank_history::{Granularity, Plan, Unit};
use faultrank_io::Error;

pub use self::error::HandOverError;
use crate::text::lines;

/// A program that runs tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Runner {
    /// cargo-nextest: a file for `--tool-config-file faultrank:/absolute/path`.
    ///
    /// It has 201 priorities. In a larger suite the first 100 tests keep their exact order, and the
    /// others go in batches that grow. A test that was not listed runs last or, if the order is
    /// partial, not at all.
    Nextest,
    /// cargo-nextest: a filterset for `-E`.
    NextestFilter,
    /// pytest 8.2 or later: node ids, one to a line, for `pytest @file`.
    Pytest,
    /// Jest: a module for `--testSequencer`.
    Jest,
    /// Vitest: a module for `sequence.sequencer`.
    Vitest,
    /// Go: packages, one to a line.
    Go,
    /// CTest 3.29 or later: a file for `--tests-from-file`.
    Ctest,
    /// Gradle: `--tests` arguments, one to a line.
    Gradle,
    /// Maven: a file for `-Dsurefire.includesFile`.
    Surefire,
    /// `dotnet test`: an expression for `--filter`.
    Dotnet,
    /// RSpec: files, one to a line.
    Rspec,
    /// Any other: names, one to a line.
    List,
}

impl Runner {
    /// What it runs as one, unless the user says otherwise.
    pub fn granularity(self) -> Granularity {
        match self {
            Self::Nextest | Self::NextestFilter | Self::Pytest | Self::Ctest | Self::List => {
                Granularity::Test
            }
            Self::Go | Self::Gradle | Self::Surefire | Self::Dotnet => Granularity::Class,
            Self::Jest | Self::Vitest | Self::Rspec => Granularity::File,
        }
    }

    /// The text that makes this runner follow a plan, in the project that holds `folder`.
    ///
    /// # Errors
    /// As [`hand_over`](Self::hand_over), or if a budget leaves nothing for any shard to run.
    pub fn follow(self, plan: &Plan, folder: &Path) -> Result<String, HandOverError> {
        if plan.run.is_empty() && plan.elsewhere == 0 {
            return Err(HandOverError::NothingToRun);
        }
        let names = Vec::from_iter(plan.run.iter().flat_map(|unit| self.names(unit)));
        self.hand_over(&names, plan.is_partial(), folder)
    }

    /// A runner that takes single tests gets those that it listed. A class's name would bring back
    /// tests that its own filters had left out.
    fn names(self, unit: &Unit) -> Vec<&str> {
        if self.granularity() == Granularity::Test && self != Self::List {
            unit.listed.iter().map(|name| &**name).collect()
        } else {
            vec![&unit.name]
        }
    }

    /// The text that makes this runner run these tests in this order. `is_partial` says that others
    /// are left out.
    ///
    /// # Errors
    /// If a name is not one that the runner lists, or the runner's own configuration is in the way.
    pub fn hand_over(
        self,
        run: &[&str],
        is_partial: bool,
        folder: &Path,
    ) -> Result<String, HandOverError> {
        if let Some(&test) = run.iter().find(|test| test.contains(['\n', '\r'])) {
            return Err(HandOverError::LineBreak { test: test.into() });
        }
        match self {
            Self::Nextest => nextest::config(run, is_partial, folder),
            Self::NextestFilter => Ok(nextest::filterset(run)? + "\n"),
            Self::Pytest => pytest::arguments(run),
            Self::Jest => javascript::jest_sequencer(run, is_partial),
            Self::Vitest => javascript::vitest_sequencer(run, is_partial),
            Self::Go => go::packages(run),
            Self::Gradle => jvm::gradle_arguments(run),
            Self::Surefire => jvm::surefire_includes(run),
            Self::Dotnet => dotnet::filter(run),
            Self::Rspec => rspec::arguments(run),
            Self::Ctest | Self::List => Ok(run.iter().flat_map(|test| [test, "\n"]).collect()),
        }
    }
}

/// The tests in what any runner lists, or else a name on each line.
pub(crate) fn read_names(path: &Path, text: &str) -> Result<Vec<String>, Error> {
    if let Some(tests) = ctest::read_list(text).or_else(|| dotnet::read_list(text)) {
        return Ok(tests);
    }
    for read_list in [nextest::read_list, pytest::read_list, go::read_list] {
        if let Some(tests) = read_list(path, text)? {
            return Ok(tests);
        }
    }
    Ok(lines(text).map(String::from).collect())
}
