//! The reports of .NET: TRX, NUnit 3 and xUnit.net.

use std::collections::HashMap;

use faultrank_history::Verdict::{self, Failed, Passed, Skipped};
use faultrank_io::Error;

use super::case::{Case, Report, WHOLE_SUITE};
use super::retries::{Retries, fold_retries};
use super::xml::{Document, Element, Seconds};

/// A test whose full name may repeat its class.
fn case(class: &str, name: &str, verdict: Verdict, duration: Option<f64>) -> Case {
    let short = name.strip_prefix(class).and_then(|rest| rest.strip_prefix('.'));
    Case::new(class, short.filter(|_| !class.is_empty()).unwrap_or(name), verdict, duration)
}

fn report_of(cases: impl IntoIterator<Item = Case>) -> Report {
    let mut report = Report::default();
    cases.into_iter().for_each(|case| report.push(case));
    report.cases = fold_retries(report.cases, |_| (), Retries::AfterFailures);
    report
}

/// Cases whose durations are still text.
fn with_durations(
    document: Document<'_>,
    cases: Vec<(Case, Seconds)>,
    attribute: &str,
) -> Result<Report, Error> {
    let (mut cases, times): (Vec<Case>, Vec<Seconds>) = cases.into_iter().unzip();
    for (case, duration) in cases.iter_mut().zip(document.durations(&times, attribute)?) {
        case.run.duration = duration.filter(|_| case.run.verdict != Skipped);
    }
    Ok(report_of(cases))
}

/// Visual Studio's TRX, in which results and the definitions of their tests stand apart.
pub(super) fn read_trx(document: Document<'_>) -> Result<Report, Error> {
    let mut results = Vec::new();
    // Each test's class by its id, and the id of the test whose definition is being read.
    let mut classes = HashMap::new();
    let mut defined = String::new();
    let mut is_aborted = false;
    document.walk(|element| {
        match element.name() {
            // Those further in are the rows of a test with data, which this one sums up.
            "UnitTestResult" if element.depth == 2 => {
                let [id, name, outcome, time] =
                    element.attributes(["testId", "testName", "outcome", "duration"])?;
                let verdict = match &*outcome {
                    "Passed" | "Completed" | "Warning" | "PassedButRunAborted" => Passed,
                    "Failed" | "Error" | "Timeout" | "Aborted" => Failed,
                    _ => Skipped,
                };
                let duration = clock_time(element, &time)?;
                results.push((id.into_owned(), name.into_owned(), verdict, duration));
            }
            "UnitTest" => {
                let [id] = element.attributes(["id"])?;
                defined = id.into_owned();
            }
            "TestMethod" => {
                let [class] = element.attributes(["className"])?;
                // MSTest adds the assembly after a comma.
                let class = class.split(", ").next().unwrap_or_default();
                classes.insert(defined.clone(), class.to_owned());
            }
            "ResultSummary" => {
                let [outcome] = element.attributes(["outcome"])?;
                is_aborted = matches!(&*outcome, "Failed" | "Error" | "Aborted" | "Timeout");
            }
            _ => {}
        }
        Ok(())
    })?;
    // A crash of the test host fails the run, and no test.
    let has_crashed = is_aborted && results.iter().all(|&(_, _, verdict, _)| verdict != Failed);
    let crash = has_crashed.then(|| Case::new("", WHOLE_SUITE, Failed, None));
    let cases = results.into_iter().map(|(id, name, verdict, duration)| {
        case(classes.get(&id).map_or("", String::as_str), &name, verdict, duration)
    });
    Ok(report_of(cases.chain(crash)))
}

/// The seconds in `hh:mm:ss.fffffff`, which may have days and a point before it.
fn clock_time(element: &Element<'_>, text: &str) -> Result<Option<f64>, Error> {
    let parse = || {
        let (hours, rest) = text.split_once(':')?;
        let (days, hours) = hours.split_once('.').unwrap_or(("0", hours));
        let (minutes, seconds) = rest.split_once(':')?;
        let [days, hours, minutes] = [days, hours, minutes].map(|part| part.parse::<u16>().ok());
        let minutes = (f64::from(days?) * 24.0 + f64::from(hours?)) * 60.0 + f64::from(minutes?);
        let seconds =
            seconds.parse::<f64>().ok().filter(|seconds| (0.0..=60.0).contains(seconds))?;
        Some(60.0 * minutes + seconds)
    };
    match parse() {
        None if !text.is_empty() && !text.starts_with('-') => {
            Err(element.place().column("duration").unexpected(text, "a time such as 00:00:01.5"))
        }
        seconds => Ok(seconds),
    }
}

pub(super) fn read_nunit(document: Document<'_>) -> Result<Report, Error> {
    let mut cases = Vec::new();
    document.walk(|element| {
        if !matches!(element.name(), "test-case" | "test-suite") {
            return Ok(());
        }
        let [class, name, full_name, result, site, time] =
            element.attributes(["classname", "name", "fullname", "result", "site", "duration"])?;
        let verdict = match &*result {
            "Passed" | "Warning" => Passed,
            "Failed" => Failed,
            _ => Skipped,
        };
        if element.name() == "test-case" {
            let name = if class.is_empty() && !full_name.is_empty() { full_name } else { name };
            cases.push((case(&class, &name, verdict, None), element.seconds(&time)));
        } else if verdict == Failed && site == "TearDown" {
            cases.push((Case::new(&full_name, WHOLE_SUITE, Failed, None), Seconds::default()));
        }
        Ok(())
    })?;
    with_durations(document, cases, "duration")
}

pub(super) fn read_xunit(document: Document<'_>) -> Result<Report, Error> {
    let mut cases = Vec::new();
    document.walk(|element| {
        if !matches!(element.name(), "test" | "error") {
            return Ok(());
        }
        let [class, name, result, time, file] =
            element.attributes(["type", "name", "result", "time", "source-file"])?;
        let verdict = match &*result {
            "Pass" => Passed,
            "Fail" => Failed,
            _ => Skipped,
        };
        let case = match element.name() {
            "test" => case(&class, &name, verdict, None).with_file(&file),
            _ => Case::new(&name, WHOLE_SUITE, Failed, None),
        };
        cases.push((case, element.seconds(&time)));
        Ok(())
    })?;
    with_durations(document, cases, "time")
}
