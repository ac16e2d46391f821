//! What the tests of real runners share: the manual's recipes, run as a CI job would.

use std::path::{Path, PathBuf};

use super::*;

const MANUAL: &str = include_str!("../../../../docs/runners.md");

/// The first block of code in this language under a heading of the manual.
pub(super) fn block(heading: &str, language: &str) -> &'static str {
    let (_, section) = MANUAL.split_once(&format!("\n## {heading}\n")).unwrap();
    let (_, rest) = section.split_once(&format!("```{language}\n")).unwrap();
    rest.split_once("```").unwrap().0
}

/// The path, with the program under test first.
fn path() -> std::ffi::OsString {
    let own = Path::new(env!("CARGO_BIN_EXE_faultrank")).parent().unwrap().to_owned();
    let others: Vec<PathBuf> = std::env::split_paths(&std::env::var_os("PATH").unwrap()).collect();
    std::env::join_paths([own].into_iter().chain(others)).unwrap()
}

/// A project whose tests append their names to the file `$LOG`, and fail if `$FAIL` names them.
pub(super) struct Ci {
    pub(super) project: Project,
    recipe: &'static str,
    builds: usize,
}

/// How a job ended, and the tests in the order in which they ran.
pub(super) struct Job {
    pub(super) passed: bool,
    pub(super) ran: Vec<String>,
    pub(super) output: String,
}

impl Ci {
    pub(super) fn new(heading: &str) -> Self {
        Self { project: Project::new(), recipe: block(heading, "sh"), builds: 0 }
    }

    /// A command with the environment of a job.
    pub(super) fn command(&self, line: &str) -> Command {
        let mut command = self.project.command(line);
        // These tests may themselves be run by nextest, or with a target folder that is locked.
        for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("NEXTEST")) {
            command.env_remove(name);
        }
        command.env_remove("CARGO_TARGET_DIR").env("PATH", path());
        // Go runs one package at a time, and runs it even if it has passed before.
        command.env("GOFLAGS", "-p=1 -count=1");
        command.env("LOG", self.project.0.path().join("log"));
        command
    }

    fn job(&self, failing: &str, options: &str) -> Job {
        self.project.write("log", "");
        let mut command = self.command("sh -c");
        command.args([self.recipe, "recipe"]).args(options.split_whitespace());
        command.env("BUILD_ID", self.builds.to_string()).env("FAIL", failing);
        let output = command.output().unwrap();
        let ran = self.project.read("log").lines().map(String::from).collect();
        Job { passed: output.status.success(), ran, output: format!("{:#?}", texts(output)) }
    }

    /// Runs the recipe for a new build.
    pub(super) fn build(&mut self, failing: &str, options: &str) -> Job {
        self.builds += 1;
        self.job(failing, options)
    }

    /// The tests that a build runs, which must pass unless one is `failing`.
    #[track_caller]
    pub(super) fn ran(&mut self, failing: &str, options: &str) -> Vec<String> {
        let job = self.build(failing, options);
        assert_eq!(job.passed, failing.is_empty(), "{}", job.output);
        job.ran
    }

    /// Checks that these shards of a new build pass, and run each of the tests once between them.
    #[track_caller]
    pub(super) fn assert_shards_run(&mut self, shards: usize, tests: &[&str]) {
        self.builds += 1;
        let mut ran = Vec::new();
        for shard in 1..=shards {
            let job = self.job("", &format!("--shard {shard}/{shards}"));
            assert!(job.passed, "{}", job.output);
            ran.extend(job.ran);
        }
        ran.sort();
        assert_eq!(ran, tests);
    }

    /// Checks that a build fails, and records nothing.
    #[track_caller]
    pub(super) fn assert_breaks(&mut self, failing: &str) {
        let before = self.project.run("export --history ci.db").0;
        let job = self.build(failing, "");
        assert!(!job.passed, "{}", job.output);
        assert_eq!(self.project.run("export --history ci.db").0, before);
    }
}
