//! JUnit XML, as its many producers write it.

use std::borrow::Cow;
use std::io::Read;
use std::path::{Path, PathBuf};

use faultrank_history::{Counts, Run, Verdict};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use rayon::prelude::*;
use walkdir::WalkDir;

use faultrank_io::{Error, Place, open_text};
use faultrank_tables::number::{Mark, evidence, number};

const MAX_BYTES: u64 = 512 << 20;
const MAX_DEPTH: usize = 256;

/// The JUnit reports of one build.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Reports {
    /// Each report's runs, one for each `<testcase>`.
    pub runs: Vec<Vec<Run>>,
    /// XML files of other kinds that were found in the folders.
    pub passed_over: Vec<PathBuf>,
}

impl Reports {
    /// How many runs ended in each way.
    pub fn counts(&self) -> Counts {
        Counts::of(self.runs.iter().flatten())
    }
}

/// Reads JUnit reports: files, and every `.xml` or `.xml.gz` file below each folder.
///
/// A test's name is `classname::name`, or just one of them if the other is absent or the same.
/// An error is a failure, a disabled test is skipped, and a pass with a `<flakyFailure>` is flaky.
/// The counts that suites claim are ignored.
///
/// # Errors
/// If a file is malformed, cut off, over 512 MiB or nested over 256 deep; a named file is not a JUnit
/// report; or a folder holds none.
pub fn read_reports(paths: &[impl AsRef<Path>]) -> Result<Reports, Error> {
    let mut reports = Reports::default();
    let mut files = Vec::new();
    for (given, path) in paths.iter().map(AsRef::as_ref).enumerate() {
        let found = if path.is_dir() { xml_files(path)? } else { vec![path.to_owned()] };
        files.extend(found.into_iter().map(|file| (given, file)));
    }
    let mut seen = std::collections::HashSet::new();
    let parsed: Vec<_> = files.par_iter().map(|(_, file)| read_report(file)).collect();
    let mut is_fruitful = vec![false; paths.len()];
    for ((given, file), runs) in files.into_iter().zip(parsed) {
        let runs = runs?;
        is_fruitful[given] |= runs.is_some();
        // A file that is named, and is in a named folder too, counts once.
        if seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone())) {
            match runs {
                Some(runs) => reports.runs.push(runs),
                None => reports.passed_over.push(file),
            }
        }
    }
    match is_fruitful.iter().position(|found| !found) {
        Some(given) => Err(Place::file(paths[given].as_ref()).invalid(
            "there is no JUnit report here; expected XML whose root is <testsuites> or <testsuite>",
        )),
        None => Ok(reports),
    }
}

fn xml_files(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
        match entry {
            Ok(entry) if entry.file_type().is_file() && has_xml_name(entry.path()) => {
                files.push(entry.into_path());
            }
            Err(cause) if !is_stray_link(&cause) => return Err(Error::read(folder, cause.into())),
            _ => {}
        }
    }
    Ok(files)
}

fn has_xml_name(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    // macOS leaves a `._name` of its own beside each file in an archive.
    name.trim_end_matches(".gz").ends_with(".xml") && !name.starts_with("._")
}

/// Whether a walk met a link that hides no report: it leads in a circle, or it leads nowhere and is
/// not named as one.
fn is_stray_link(error: &walkdir::Error) -> bool {
    let is_dangling = |path: &Path| path.is_symlink() && matches!(path.try_exists(), Ok(false));
    error.loop_ancestor().is_some()
        || error.path().is_some_and(|path| is_dangling(path) && !has_xml_name(path))
}

/// A file's runs, or `None` if it is XML of another kind.
fn read_report(path: &Path) -> Result<Option<Vec<Run>>, Error> {
    let mut bytes = Vec::new();
    open_text(path, MAX_BYTES)?
        .read_to_end(&mut bytes)
        .map_err(|cause| Error::read(path, cause))?;
    let text = decode(&bytes);
    Parser { path, text: &text, open: Vec::new(), cases: Vec::new() }.parse()
}

/// Text in its declared encoding. Stray bytes are replaced, since captured output often has some.
fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let text = String::from_utf8_lossy(bytes);
    if let Cow::Owned(lossy) = &text
        && let Ok(Event::Decl(declaration)) = Reader::from_str(lossy).read_event()
        && let Some(Ok(label)) = declaration.encoding()
        && let Some(encoding) = encoding_rs::Encoding::for_label(label.as_bytes())
    {
        return encoding.output_encoding().decode_without_bom_handling(bytes).0;
    }
    text
}

struct Parser<'a> {
    path: &'a Path,
    text: &'a str,
    /// The open elements, each with its place in `cases` if it is a test case.
    open: Vec<Option<usize>>,
    cases: Vec<Case>,
}

struct Case {
    run: Run,
    time: String,
    offset: u64,
}

impl Parser<'_> {
    fn parse(mut self) -> Result<Option<Vec<Run>>, Error> {
        let mut reader = Reader::from_str(self.text);
        let mut has_root = false;
        loop {
            let offset = reader.buffer_position();
            let event =
                reader.read_event().map_err(|e| self.malformed(reader.error_position(), e))?;
            match &event {
                Event::Start(element) | Event::Empty(element) => {
                    let is_suite =
                        matches!(element.local_name().into_inner(), "testsuites" | "testsuite");
                    if !has_root && !is_suite {
                        return Ok(None);
                    }
                    has_root = true;
                    let case = self.element(element, offset)?;
                    if matches!(event, Event::Start(_)) {
                        self.open.push(case);
                    }
                    if self.open.len() > MAX_DEPTH {
                        return Err(self
                            .place(offset)
                            .invalid("elements nest over the limit of 256 deep"));
                    }
                }
                Event::End(_) => drop(self.open.pop()),
                Event::Text(text) if self.open.is_empty() && !text.trim().is_empty() => {
                    let spaces = text.len() - text.trim_start().len();
                    return Err(
                        self.malformed(offset + spaces as u64, "there is text outside the root")
                    );
                }
                Event::Eof if has_root && self.open.is_empty() => return self.finish().map(Some),
                Event::Eof => {
                    let end = self.text.trim_end().len() as u64;
                    return Err(self.malformed(end, "it ends before its root element does"));
                }
                _ => {}
            }
        }
    }

    /// Takes in an element, and returns its place among the cases if it is one.
    fn element(&mut self, element: &BytesStart<'_>, offset: u64) -> Result<Option<usize>, Error> {
        let verdict = match element.local_name().into_inner() {
            "testcase" => {
                self.cases.push(self.case(element, offset)?);
                return Ok(Some(self.cases.len() - 1));
            }
            "failure" | "error" => Verdict::Failed,
            "flakyFailure" | "flakyError" => Verdict::Flaky,
            "skipped" => Verdict::Skipped,
            _ => return Ok(None),
        };
        if let Some(&Some(case)) = self.open.last() {
            let own = &mut self.cases[case].run.verdict;
            if *own != Verdict::Failed {
                *own = verdict;
            }
        }
        Ok(None)
    }

    fn case(&self, element: &BytesStart<'_>, offset: u64) -> Result<Case, Error> {
        let [mut class, mut name, mut time, mut status] = [const { Cow::Borrowed("") }; 4];
        for attribute in element.attributes() {
            let attribute = attribute.map_err(|cause| self.malformed(offset, cause))?;
            let slot = match attribute.key.into_inner() {
                "classname" => &mut class,
                "name" => &mut name,
                "time" => &mut time,
                "status" => &mut status,
                _ => continue,
            };
            let value = attribute.normalized_value(XmlVersion::Explicit1_0);
            *slot = value.map_err(|cause| self.malformed(offset, cause))?;
        }
        let test = match (class.trim(), name.trim()) {
            ("", "") => return Err(self.place(offset).invalid("this <testcase> has no name")),
            (only, "") | ("", only) => only.into(),
            (class, name) if class == name => name.into(),
            (class, name) => Cow::from([class, name].join("::")),
        };
        let verdict = match status.to_ascii_lowercase().as_str() {
            "disabled" | "notrun" | "skipped" | "ignored" => Verdict::Skipped,
            "fail" | "failed" | "error" => Verdict::Failed,
            _ => Verdict::Passed,
        };
        Ok(Case { run: Run::new(test, verdict, None), time: time.trim().into(), offset })
    }

    /// Reads the durations, which some producers write as their locale does.
    fn finish(mut self) -> Result<Vec<Run>, Error> {
        let cases = std::mem::take(&mut self.cases);
        let mut marks = cases.iter().map(|case| evidence(&case.time));
        let mark = marks.find(|&mark| mark != Mark::Unknown).unwrap_or(Mark::Unknown);
        let run = |Case { run, time, offset }| {
            let refuse = |expected| self.place(offset).column("time").unexpected(&time, expected);
            let seconds = number(time.trim_end_matches('s'), mark).map_err(refuse)?;
            if seconds > Run::MAX_DURATION {
                return Err(refuse("at most 1e15 seconds"));
            }
            // A clock that was set back gives a negative time, which tells nothing.
            let is_known = seconds >= 0.0 && run.verdict != Verdict::Skipped;
            Ok(Run { duration: is_known.then_some(seconds), ..run })
        };
        cases.into_iter().map(run).collect()
    }

    fn place(&self, offset: u64) -> Place {
        let before = self.text.bytes().take(offset as usize);
        Place::file(self.path).line(1 + before.filter(|&byte| byte == b'\n').count())
    }

    fn malformed(&self, offset: u64, cause: impl std::fmt::Display) -> Error {
        let advice = "check that the test run finished writing it";
        self.place(offset).invalid(format!("the report is malformed or cut off: {cause}; {advice}"))
    }
}
