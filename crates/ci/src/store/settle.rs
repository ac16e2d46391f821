//! Makes one build of its entries. A test that several reports have was run again, or on another
//! leg of a matrix, and is not a longer test.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use faultrank_history::Verdict::{self, Failed, Flaky, Passed, Skipped};
use faultrank_history::{Build, Run};
use ndarray::Array1;

use super::entry::Entry;
use super::fault::Fault;

/// A report's rows in the whole build.
struct Report {
    entry: usize,
    rows: Range<usize>,
}

/// One of a test's rows, and the number of the report that has it.
#[derive(Clone, Copy)]
struct RowInReport {
    report: usize,
    row: usize,
}

/// A test's result in one report.
struct ResultInReport {
    report: usize,
    verdict: Verdict,
    duration: Option<f64>,
}

/// The build with one run for each test and variant that several reports have.
pub(super) fn settle(id: &str, entries: Vec<Entry>) -> Result<Build, Fault> {
    let mut build = Build::new(id, [])?;
    let mut reports = Vec::new();
    for (number, entry) in entries.into_iter().enumerate() {
        let start = build.runs().len();
        if entry.are_reports {
            let rows = entry.reports().map(|rows| start + rows.start..start + rows.end);
            reports.extend(rows.map(|rows| Report { entry: number, rows }));
        }
        build.append(entry.build)?;
    }
    if reports.len() < 2 {
        return Ok(build);
    }
    // A re-run of the failures alone comes after the whole run, whatever the files were called.
    reports.sort_by_key(|report| (report.entry, Reverse(report.rows.len())));
    let (rows_by_test, is_rerun) = match_tests(&build, &reports);

    let mut runs: Vec<Option<Run>> = build.runs().iter().cloned().map(Some).collect();
    for rows in rows_by_test {
        let (first, last) = (rows[0], rows[rows.len() - 1]);
        if first.report == last.report {
            continue;
        }
        let by_report = rows.chunk_by(|a, b| a.report == b.report);
        let results: Vec<ResultInReport> = by_report.map(|rows| result_in(&build, rows)).collect();
        let durations: Array1<f64> = results.iter().filter_map(|result| result.duration).collect();
        let verdict = verdict(&results, &reports, &is_rerun);
        for repeat in &rows {
            runs[repeat.row] = None;
        }
        let test = build.runs()[first.row].test.clone();
        runs[first.row] = Some(Run::new(test, verdict, durations.mean()));
    }
    let kept: Vec<usize> = (0..runs.len()).filter(|&row| runs[row].is_some()).collect();
    Ok(build.select(&kept).with_runs(runs.into_iter().flatten().collect())?)
}

/// The rows of each test and variant, and for each report whether it is a re-run: whether it ran
/// only tests that had failed before.
fn match_tests(build: &Build, reports: &[Report]) -> (Vec<Vec<RowInReport>>, Vec<bool>) {
    let runs = build.runs();
    let mut rows_by_test = HashMap::<(&Arc<str>, _), Vec<RowInReport>>::new();
    let mut is_rerun = Vec::new();
    for (report, Report { rows, .. }) in reports.iter().enumerate() {
        let mut repeats_only_failures = true;
        for row in rows.clone() {
            let test = (&runs[row].test, &build.detail(row).variant);
            let earlier = rows_by_test.entry(test).or_default();
            let has_failed = earlier.iter().any(|earlier| runs[earlier.row].verdict == Failed);
            repeats_only_failures &= has_failed || runs[row].verdict == Skipped;
            earlier.push(RowInReport { report, row });
        }
        is_rerun.push(repeats_only_failures);
    }
    (rows_by_test.into_values().collect(), is_rerun)
}

/// The greatest verdict and the total duration of a test's rows in one report.
fn result_in(build: &Build, rows: &[RowInReport]) -> ResultInReport {
    let runs = || rows.iter().map(|place| &build.runs()[place.row]);
    let total = runs().filter_map(|run| run.duration).reduce(|a, b| a + b);
    ResultInReport {
        report: rows[0].report,
        verdict: runs().map(|run| run.verdict).max().unwrap_or(Skipped),
        duration: total.map(|total| total.min(Run::MAX_DURATION)),
    }
}

/// Reports that were recorded together are legs of a matrix, in which any failure stands, unless one
/// has nothing but the others' failures. That one, and any that is recorded later, is a re-run.
fn verdict(results: &[ResultInReport], reports: &[Report], is_rerun: &[bool]) -> Verdict {
    let mut settled = Skipped;
    for together in results.chunk_by(|a, b| reports[a.report].entry == reports[b.report].entry) {
        let mut of_entry = Skipped;
        for &ResultInReport { report, verdict, .. } in together {
            of_entry = if is_rerun[report] {
                after_rerun(of_entry, verdict)
            } else {
                of_entry.max(verdict)
            };
        }
        settled = after_rerun(settled, of_entry);
    }
    settled
}

fn after_rerun(earlier: Verdict, later: Verdict) -> Verdict {
    match (earlier, later) {
        (Failed, Passed | Flaky) => Flaky,
        _ => earlier.max(later),
    }
}
