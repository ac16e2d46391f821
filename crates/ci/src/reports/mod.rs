//! Test reports: JUnit XML, TRX, NUnit 3, xUnit.net and `go test -json`.

mod case;
mod dotnet;
mod folders;
mod go;
mod junit;
mod retries;
mod xml;

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use faultrank_history::{Counts, Run};
use faultrank_io::{Error, Place, open_text};
use rayon::prelude::*;

pub use self::case::{Case, Report};
use self::xml::Document;

const MAX_BYTES: u64 = 512 << 20;

/// The reports of one build, or of one of its shards.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Reports {
    /// Each report, with the file that it came from.
    pub reports: Vec<(PathBuf, Report)>,
    /// Files of other kinds that were found in the folders.
    pub passed_over: Vec<PathBuf>,
    /// Files with nothing in them, as a runner that crashed leaves.
    pub empty: Vec<PathBuf>,
}

impl Reports {
    /// Every report's runs.
    pub fn runs(&self) -> impl Iterator<Item = &Run> {
        self.reports.iter().flat_map(|(_, report)| &report.cases).map(|case| &case.run)
    }

    /// How many runs ended in each way.
    pub fn counts(&self) -> Counts {
        Counts::of(self.runs())
    }
}

impl From<Report> for Reports {
    /// A report that was never in a file.
    fn from(report: Report) -> Self {
        Self { reports: vec![("the results".into(), report)], ..Self::default() }
    }
}

/// What a file turned out to be.
enum Content {
    Report(Report),
    Empty,
    Other,
}

/// Reads reports: files, and every `.xml`, `.trx`, `.json` or `.jsonl` file below each folder. Any
/// may be gzipped, and its content tells its format.
///
/// An error is a failure, and so is one outside any test, which is called `(suite)`. A disabled test
/// is skipped, an expected failure passes, and a pass on a retry is flaky.
///
/// # Errors
/// If a file is malformed, cut off, over 512 MiB or nested over 256 deep; a named file is no report;
/// a folder holds none; or every file is empty.
pub fn read_reports(paths: &[impl AsRef<Path>]) -> Result<Reports, Error> {
    let mut files = Vec::new();
    for (given, path) in paths.iter().map(AsRef::as_ref).enumerate() {
        let found = if path.is_dir() { folders::report_files(path)? } else { vec![path.into()] };
        files.extend(found.into_iter().map(|file| (given, file)));
    }
    let contents: Vec<_> = files.par_iter().map(|(_, file)| read_file(file)).collect();
    let (mut reports, mut seen) = (Reports::default(), HashSet::new());
    let mut has_report = vec![false; paths.len()];
    for ((given, file), content) in files.into_iter().zip(contents) {
        let content = content?;
        has_report[given] |= !matches!(content, Content::Other);
        // A file that is named, and is in a named folder too, counts once.
        if seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone())) {
            match content {
                Content::Report(report) => reports.reports.push((file, report)),
                Content::Empty => reports.empty.push(file),
                Content::Other => reports.passed_over.push(file),
            }
        }
    }
    if let Some(given) = has_report.iter().position(|found| !found) {
        return Err(Place::file(paths[given].as_ref()).invalid(
            "there is no test report here; expected JUnit XML, TRX, NUnit 3, xUnit.net or the \
             output of `go test -json`",
        ));
    }
    match reports.empty.first() {
        Some(path) if reports.reports.is_empty() => {
            let message = "the report is empty; check that the test run finished writing it";
            Err(Place::file(path).line(1).invalid(message))
        }
        _ => Ok(reports),
    }
}

fn read_file(path: &Path) -> Result<Content, Error> {
    let mut bytes = Vec::new();
    let read = open_text(path, MAX_BYTES)?.read_to_end(&mut bytes);
    read.map_err(|cause| Error::read(path, cause))?;
    let text = xml::decode(&bytes);
    if text.trim().is_empty() {
        return Ok(Content::Empty);
    }
    if !text.trim_start().starts_with('<') {
        if go::is_report(&text) {
            return go::read(path, &text).map(Content::Report);
        }
        if path.to_string_lossy().to_lowercase().contains(".json") {
            return Ok(Content::Other);
        }
    }
    let document = Document { path, text: &text };
    let report = match document.root()?.as_str() {
        "testsuites" | "testsuite" => junit::read(document),
        "TestRun" => dotnet::read_trx(document),
        "test-run" => dotnet::read_nunit(document),
        "assemblies" | "assembly" => dotnet::read_xunit(document),
        _ => return Ok(Content::Other),
    };
    report.map(Content::Report)
}
