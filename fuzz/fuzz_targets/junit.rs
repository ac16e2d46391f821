//! JUnit reports, and runners' lists of tests.

#![no_main]

use faultrank::history::Run;
use faultrank::io::history::{read_reports, read_suite};
use faultrank_fuzz::{accepted, file, one_thread};

libfuzzer_sys::fuzz_target!(init: one_thread(), |bytes: &[u8]| {
    let path = file("report.xml", bytes);
    for run in accepted(read_reports(&[&path])).unwrap_or_default().runs.concat() {
        assert!(!run.test.is_empty());
        assert!(run.duration.is_none_or(|seconds| (0.0..=Run::MAX_DURATION).contains(&seconds)));
    }
    accepted(read_suite(&path));
});
