//! Makes one build of its entries. A test that several reports have was run again, or on another
//! leg of a matrix, and is not a longer test.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use faultrank_history::Verdict::{self, Failed, Flaky, Passed, Skipped};
use faultrank_history::{Build, Run};

use super::entry::Entry;
use super::fault::Fault;

/// A report's rows in the whole build.
struct Report {
    entry: usize,
    rows: Range<usize>,
}

/// A test's result in one report.
struct Sighting {
    report: usize,
    verdict: Verdict,
    duration: Option<f64>,
}

pub(super) fn settle(id: &str, entries: Vec<Entry>) -> Result<Build, Fault> {
    let (mut build, mut reports) = (Build::new(id, [])?, Vec::new());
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

    let mut rows_by_test = HashMap::<(&Arc<str>, _), Vec<(usize, usize)>>::new();
    let mut is_rerun = Vec::new();
    for (number, report) in reports.iter().enumerate() {
        let mut repeats_only_failures = true;
        for row in report.rows.clone() {
            let test = (&build.runs()[row].test, &build.detail(row).variant);
            let earlier = rows_by_test.entry(test).or_default();
            repeats_only_failures &= build.runs()[row].verdict == Skipped
                || earlier.iter().any(|&(_, row)| build.runs()[row].verdict == Failed);
            earlier.push((number, row));
        }
        is_rerun.push(repeats_only_failures);
    }

    let mut runs: Vec<Option<Run>> = build.runs().iter().cloned().map(Some).collect();
    for rows in rows_by_test.values().filter(|rows| rows[0].0 != rows[rows.len() - 1].0) {
        let in_each_report = rows.chunk_by(|a, b| a.0 == b.0);
        let sightings: Vec<Sighting> = in_each_report.map(|own| sighting(&build, own)).collect();
        let durations: Vec<f64> = sightings.iter().filter_map(|own| own.duration).collect();
        let mean = durations.iter().sum::<f64>() / durations.len() as f64;
        let verdict = verdict(&sightings, &reports, &is_rerun);
        let test = build.runs()[rows[0].1].test.clone();
        rows.iter().for_each(|&(_, row)| runs[row] = None);
        runs[rows[0].1] = Some(Run::new(test, verdict, (!durations.is_empty()).then_some(mean)));
    }
    let kept: Vec<usize> = (0..runs.len()).filter(|&row| runs[row].is_some()).collect();
    Ok(build.select(&kept).with_runs(runs.into_iter().flatten().collect())?)
}

fn sighting(build: &Build, rows: &[(usize, usize)]) -> Sighting {
    let runs = || rows.iter().map(|&(_, row)| &build.runs()[row]);
    let total = runs().filter_map(|run| run.duration).reduce(|a, b| a + b);
    Sighting {
        report: rows[0].0,
        verdict: runs().map(|run| run.verdict).max().unwrap_or(Skipped),
        duration: total.map(|total| total.min(Run::MAX_DURATION)),
    }
}

/// Reports that were recorded together are legs of a matrix, in which any failure stands, unless one
/// has nothing but the others' failures. That one, and any that is recorded later, is a re-run.
fn verdict(sightings: &[Sighting], reports: &[Report], is_rerun: &[bool]) -> Verdict {
    let mut settled = Skipped;
    for together in sightings.chunk_by(|a, b| reports[a.report].entry == reports[b.report].entry) {
        let mut own = Skipped;
        for &Sighting { report, verdict, .. } in together {
            own = if is_rerun[report] { after_rerun(own, verdict) } else { own.max(verdict) };
        }
        settled = after_rerun(settled, own);
    }
    settled
}

fn after_rerun(earlier: Verdict, later: Verdict) -> Verdict {
    match (earlier, later) {
        (Failed, Passed | Flaky) => Flaky,
        _ => earlier.max(later),
    }
}
