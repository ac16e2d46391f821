//! Test reports in every format, runners' lists of tests, and diffs.

#![no_main]

use faultrank::ci::{Change, Runner, read_reports, read_suite};
use faultrank::history::{Granularity, Locator, Run, SourceFile};
use faultrank_fuzz::{accepted, file, one_thread};

/// Each takes the names of tests apart to write its filter.
const RUNNERS: [Runner; 10] = [
    Runner::Nextest,
    Runner::NextestFilter,
    Runner::Pytest,
    Runner::Jest,
    Runner::Vitest,
    Runner::Go,
    Runner::Gradle,
    Runner::Surefire,
    Runner::Dotnet,
    Runner::Rspec,
];

libfuzzer_sys::fuzz_target!(init: one_thread(), |bytes: &[u8]| {
    let path = file("report.xml", bytes);
    for run in accepted(read_reports(&[&path])).unwrap_or_default().runs() {
        assert!(!run.test.is_empty());
        assert!(run.duration.is_none_or(|seconds| (0.0..=Run::MAX_DURATION).contains(&seconds)));
    }

    let (mut change, text) = (Change::default(), String::from_utf8_lossy(bytes).into_owned());
    change.add_text(&text);
    let Some(suite) = accepted(read_suite(&path)) else { return };
    let locator = Locator::new(change.files());
    for test in suite.tests() {
        assert!(locator.locate(test, None).is_none_or(|place| place < change.files().len()));
        assert!(test.contains(Granularity::File.unit_of(test, None)));
    }
    let names: Vec<&str> = suite.tests().iter().map(|test| &**test).collect();
    for runner in RUNNERS {
        accepted(runner.hand_over(&names, bytes.len().is_multiple_of(2), path.parent().unwrap()));
    }
    let source = SourceFile { text, rows: (0..suite.tests().len()).collect() };
    let similarities = change.diff().similarity(suite.tests(), &[source]).unwrap_or_default();
    assert!(similarities.iter().all(|similarity| (0.0..=1.0).contains(similarity)));
});
