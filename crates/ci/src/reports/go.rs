//! The events that `go test -json` prints, one to a line.

use std::path::Path;

use faultrank_history::Run;
use faultrank_history::Verdict::{Failed, Passed, Skipped};
use faultrank_io::{Error, Place};
use indexmap::{IndexMap, IndexSet};
use serde::Deserialize;

use super::case::{Case, Report, WHOLE_SUITE};
use super::retries::{Retries, fold_retries};

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Event {
    action: String,
    #[serde(default)]
    package: String,
    test: Option<String>,
    elapsed: Option<f64>,
}

/// A package whose last event has not come yet.
#[derive(Default)]
struct Package {
    running: IndexSet<String>,
    has_test: bool,
    has_failure: bool,
}

/// Whether one of the first lines is an event. Others may be there if standard error was kept too.
pub(super) fn is_report(text: &str) -> bool {
    let mut lines = text.lines().take(1000).filter(|line| line.starts_with('{'));
    lines.next().is_some_and(|line| serde_json::from_str::<Event>(line).is_ok())
}

pub(super) fn read(path: &Path, text: &str) -> Result<Report, Error> {
    let advice = "check that the test run finished writing it";
    let mut report = Report::default();
    let mut packages = IndexMap::<String, Package>::new();
    for (line, text) in (1..).zip(text.lines()).filter(|(_, text)| text.starts_with('{')) {
        let Event { action, package: name, test, elapsed } =
            serde_json::from_str(text).map_err(|cause| {
                let message = format!("the report is malformed or cut off: {cause}; {advice}");
                Place::file(path).line(line).invalid(message)
            })?;
        let verdict = match action.as_str() {
            "pass" => Passed,
            "fail" => Failed,
            "skip" => Skipped,
            "run" => {
                packages.entry(name).or_default().running.extend(test);
                continue;
            }
            _ => continue,
        };
        if let Some(test) = test {
            let package = packages.entry(name.clone()).or_default();
            package.running.swap_remove(&test);
            package.has_test = true;
            package.has_failure |= verdict == Failed;
            let duration = elapsed.filter(|&time| time <= Run::MAX_DURATION);
            report.push(Case::new(&name, &test, verdict, duration));
            continue;
        }
        let mut package = packages.swap_remove(&name).unwrap_or_default();
        if verdict == Failed {
            // A timeout or an exit ends the package in the middle of its tests.
            package.has_failure |= !package.running.is_empty();
            for test in &package.running {
                report.push(Case::new(&name, test, Failed, None));
            }
        }
        if verdict == Failed && !package.has_failure {
            report.push(Case::new(&name, WHOLE_SUITE, Failed, None));
        } else if verdict != Failed && !package.has_test {
            // Otherwise a package without tests would be new in every build.
            report.push(Case::new(&name, WHOLE_SUITE, Skipped, None));
        }
    }
    if let Some((name, _)) = packages.iter().find(|(_, package)| !package.running.is_empty()) {
        let message = format!("the report is cut off in the package `{name}`; {advice}");
        return Err(Place::file(path).invalid(message));
    }
    report.cases = fold_retries(report.cases, |_| (), Retries::AfterFailures);
    Ok(report)
}
