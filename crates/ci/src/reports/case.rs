//! What a report says, whatever its format.

use std::sync::Arc;

use faultrank_history::{Run, Verdict};

/// The results of one run of a test runner.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// A case for each test, with its retries folded in.
    pub cases: Vec<Case>,
    /// How many cases had no name, and are not here.
    pub nameless: usize,
    /// A name that several tests share, if the report cannot tell them apart, and what to do.
    pub namesakes: Option<(Arc<str>, &'static str)>,
}

impl Report {
    /// A report of results that are in memory. A test that passed on a retry is one case, with
    /// [`Verdict::Flaky`]; an expected failure passed; a test that crashed the runner failed.
    pub fn new(cases: impl IntoIterator<Item = Case>) -> Self {
        Self { cases: cases.into_iter().collect(), ..Self::default() }
    }

    /// Adds a case, unless it has no name.
    pub(super) fn push(&mut self, case: Case) {
        if case.run.test.is_empty() { self.nameless += 1 } else { self.cases.push(case) }
    }
}

/// One test's result.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Case {
    /// Its name, verdict and duration.
    pub run: Run,
    /// The file that defines it.
    pub file: Option<Arc<str>>,
    /// What sets it apart from other tests of its name: its file, suite or browser.
    pub scope: Option<Arc<str>>,
}

impl Case {
    /// A test called `class::name`, or just one of them if the other is blank or the same.
    pub fn new(class: &str, name: &str, verdict: Verdict, duration: Option<f64>) -> Self {
        let test: Arc<str> = match (class.trim(), name.trim()) {
            (only, "") | ("", only) => only.into(),
            (class, name) if class == name => name.into(),
            (class, name) => [class, name].join("::").into(),
        };
        // A clock that was set back gives a negative time, which tells nothing.
        let duration = duration.filter(|&time| time >= 0.0 && verdict != Verdict::Skipped);
        Self { run: Run::new(test, verdict, duration), file: None, scope: None }
    }

    /// The test with a pytest node id, under the name that pytest's JUnit report gives it, so that
    /// both ways of recording feed one history. The id of a file stands for a collection error.
    pub fn from_node_id(id: &str, verdict: Verdict, duration: Option<f64>) -> Self {
        let (path, parameters) = id.split_at(id.find('[').unwrap_or(id.len()));
        let mut parts: Vec<&str> = path.split("::").collect();
        let file = parts[0];
        let module = file.strip_suffix(".py").unwrap_or(file).replace('/', ".");
        parts[0] = &module;
        let name = parts.pop().unwrap_or_default().to_owned() + parameters;
        Self::new(&parts.join("."), &name, verdict, duration).with_file(file)
    }

    /// Names the file that defines the test.
    #[must_use]
    pub fn with_file(self, path: &str) -> Self {
        let path = path.trim().replace('\\', "/");
        let path = path.trim_start_matches("./");
        Self { file: (!path.is_empty()).then(|| path.into()), ..self }
    }
}

impl From<Run> for Case {
    fn from(run: Run) -> Self {
        Self { run, file: None, scope: None }
    }
}

/// The name of the case that stands for a failure outside any test, such as in a suite's teardown.
pub(super) const WHOLE_SUITE: &str = "(suite)";
