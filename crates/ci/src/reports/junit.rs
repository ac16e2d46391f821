//! JUnit XML, as its many producers write it.

use std::sync::Arc;

use faultrank_history::Verdict::{self, Failed, Flaky, Passed, Skipped};
use faultrank_history::is_source_path;
use faultrank_io::Error;

use super::case::{Case, Report, WHOLE_SUITE};
use super::retries::{Retries, fold_retries, repeats};
use super::xml::{Document, Element, Seconds};

/// The producers whose reports need to be read in their own way.
#[derive(Clone, Copy, Default, PartialEq)]
enum Producer {
    Pytest,
    Jest,
    Node,
    Vitest,
    /// Mocha, Playwright, and any other whose suites are JavaScript files.
    OtherJavaScript,
    #[default]
    Unknown,
}

/// A `<testsuite>` or `<testsuites>`.
struct Suite {
    name: String,
    host: String,
    file: String,
    /// The names of the suites around it, and its own.
    path: String,
    /// The number of tests that it claims to have.
    claimed: Option<usize>,
    has_own_error: bool,
}

/// An element that has not ended yet.
#[derive(Clone, Copy)]
enum Open {
    Suite(usize),
    Case(usize),
    Other,
}

/// A case while its element is read.
struct Pending {
    case: Case,
    suite: usize,
    /// Whether a `<skipped>` has said that its failure is expected.
    is_todo: bool,
}

#[derive(Default)]
struct Parser {
    producer: Producer,
    open: Vec<Open>,
    suites: Vec<Suite>,
    cases: Vec<Pending>,
    times: Vec<Seconds>,
}

pub(super) fn read(document: Document<'_>) -> Result<Report, Error> {
    let mut parser = Parser::default();
    document.walk(|element| parser.visit(element))?;
    let durations = document.durations(&parser.times, "time")?;
    Ok(parser.finish(durations))
}

impl Parser {
    fn visit(&mut self, element: &Element<'_>) -> Result<(), Error> {
        self.open.truncate(element.depth);
        let opened = match (element.name(), self.open.last()) {
            ("testsuites" | "testsuite", _) => self.open_suite(element)?,
            ("testcase", _) => self.open_case(element)?,
            (_, Some(&Open::Case(case))) => self.read_outcome(element, case)?,
            ("error" | "failure", Some(&Open::Suite(suite))) => {
                self.suites[suite].has_own_error = true;
                Open::Other
            }
            _ => Open::Other,
        };
        self.open.push(opened);
        Ok(())
    }

    fn innermost_suite(&self) -> Option<usize> {
        self.open.iter().rev().find_map(|open| match open {
            Open::Suite(suite) => Some(*suite),
            _ => None,
        })
    }

    fn open_suite(&mut self, element: &Element<'_>) -> Result<Open, Error> {
        let [name, host, file, tests] =
            element.attributes(["name", "hostname", "file", "tests"])?;
        if self.producer == Producer::Unknown {
            self.producer = producer_of(&name);
        }
        // Jest writes `undefined` for a file whose first test is in no `describe`.
        let is_named = element.name() == "testsuite" && name != "undefined";
        let name = if is_named { name.trim() } else { "" };
        let outer = self.innermost_suite().map_or("", |suite| &self.suites[suite].path);
        self.suites.push(Suite {
            // A limit keeps deep nests of long names from multiplying.
            path: joined([outer, name]).chars().take(500).collect(),
            file: if file.is_empty() && is_source_path(name) { name.into() } else { file.into() },
            name: name.into(),
            host: host.into(),
            claimed: tests.parse().ok().filter(|_| element.name() == "testsuite"),
            has_own_error: false,
        });
        Ok(Open::Suite(self.suites.len() - 1))
    }

    fn open_case(&mut self, element: &Element<'_>) -> Result<Open, Error> {
        let [class, name, time, status, result, file, failure] = element.attributes([
            "classname",
            "name",
            "time",
            "status",
            "result",
            "file",
            "failure",
        ])?;
        // Only the reporter of Node.js writes this attribute.
        if !failure.is_empty() {
            self.producer = Producer::Node;
        }
        let verdict = match (status.to_ascii_lowercase().as_str(), &*result) {
            ("disabled" | "notrun" | "skipped" | "ignored", _) | (_, "skipped") => Skipped,
            ("fail" | "failed" | "error", _) => Failed,
            _ => Passed,
        };
        let suite = self.innermost_suite().unwrap_or(0);
        let file = if file.is_empty() { &self.suites[suite].file } else { &*file };
        let mut case = Case::new(&class, &name, verdict, None).with_file(file);
        case.scope = self.scope(&self.suites[suite], class.trim(), case.file.as_deref());
        self.cases.push(Pending { case, suite, is_todo: false });
        self.times.push(element.seconds(&time));
        Ok(Open::Case(self.cases.len() - 1))
    }

    /// What may tell a case from others of its name, and stays the same from build to build.
    fn scope(&self, suite: &Suite, class: &str, file: Option<&str>) -> Option<Arc<str>> {
        // Playwright writes its project, such as `firefox`, as the host.
        let is_project = self.producer == Producer::OtherJavaScript && is_source_path(&suite.name);
        let project = if is_project { &*suite.host } else { "" };
        // Jest names a suite after its file's first test, which comes and goes.
        let uses_suite_path = match file {
            Some(_) => class == "test",
            None => suite.name != class && self.producer != Producer::Pytest,
        };
        let path = if uses_suite_path { &*suite.path } else { "" };
        let scope = joined([project, file.filter(|&file| file != class).unwrap_or(""), path]);
        (!scope.is_empty()).then(|| scope.into())
    }

    fn read_outcome(&mut self, element: &Element<'_>, case: usize) -> Result<Open, Error> {
        let Pending { case, is_todo, .. } = &mut self.cases[case];
        let verdict = match element.name() {
            "failure" | "error" => Failed,
            "flakyFailure" | "flakyError" => Flaky,
            "skipped" => {
                let [kind, message] = element.attributes(["type", "message"])?;
                *is_todo = kind == "todo";
                skip_verdict(&kind, &message)
            }
            _ => return Ok(Open::Other),
        };
        if *is_todo {
            case.run.verdict = Skipped;
        } else if case.run.verdict != Failed {
            case.run.verdict = verdict;
        }
        Ok(Open::Other)
    }

    fn finish(mut self, durations: Vec<Option<f64>>) -> Report {
        let mut report = Report::default();
        let case_count = self.cases.len();
        // For each case of the report, its suite.
        let mut suite_of = Vec::new();
        for (Pending { mut case, suite, .. }, duration) in self.cases.into_iter().zip(durations) {
            case.run.duration = duration.filter(|_| case.run.verdict != Skipped);
            let is_nameless_failure = case.run.test.is_empty() && case.run.verdict == Failed;
            self.suites[suite].has_own_error |= is_nameless_failure;
            report.push(case);
            suite_of.resize(report.cases.len(), suite);
        }

        let claimed: Option<usize> =
            self.suites.iter().filter_map(|suite| suite.claimed).reduce(usize::saturating_add);
        let retries = match self.producer {
            // pytest writes a case for each rerun, but counts the test once.
            Producer::Pytest if claimed.is_some_and(|tests| tests < case_count) => {
                Retries::EveryRepeat
            }
            Producer::Pytest | Producer::Unknown => Retries::AfterFailures,
            _ => Retries::Never,
        };
        if retries == Retries::Never {
            let first = repeats(&report.cases, |_| ()).first().map(|places| places[0]);
            let name = first.map(|place| report.cases[place].run.test.clone());
            report.namesakes = name.map(|name| (name, advice(self.producer)));
        }
        let host = |place: usize| &self.suites[suite_of[place]].host;
        report.cases = fold_retries(report.cases, host, retries);

        for suite in self.suites.iter().filter(|suite| suite.has_own_error) {
            let case = Case::new(&suite.name, WHOLE_SUITE, Failed, None);
            report.push(case.with_file(&suite.file));
        }
        report
    }
}

fn producer_of(suite: &str) -> Producer {
    let extension = suite.rsplit_once('.').map_or("", |(_, extension)| extension);
    match suite {
        "pytest" | "pytest tests" => Producer::Pytest,
        "jest tests" | "undefined" => Producer::Jest,
        "vitest tests" => Producer::Vitest,
        "Mocha Tests" => Producer::OtherJavaScript,
        _ if ["js", "jsx", "mjs", "cjs", "ts", "tsx"].contains(&extension) => {
            Producer::OtherJavaScript
        }
        _ => Producer::Unknown,
    }
}

/// What a `<skipped>` stands for.
fn skip_verdict(kind: &str, message: &str) -> Verdict {
    // CTest counts these as failures, though its report says that they did not run.
    let could_not_start = ["Unable to find executable", "Required Files Missing"];
    match kind {
        // It ran, and did as was expected of it.
        "pytest.xfail" => Passed,
        _ if could_not_start.contains(&message) => Failed,
        _ => Skipped,
    }
}

/// How to make a producer's report tell tests of one name apart.
fn advice(producer: Producer) -> &'static str {
    match producer {
        Producer::Jest => {
            "set JEST_JUNIT_ADD_FILE_ATTRIBUTE=true, and give tests of one file different titles"
        }
        Producer::Node => {
            "use a Node.js whose reporter writes `file`, or give them different titles"
        }
        _ => "make the reporter write each test's `file`, or give them different titles",
    }
}

fn joined<const N: usize>(parts: [&str; N]) -> String {
    Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join(" > ")
}
