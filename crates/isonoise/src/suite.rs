//! Tests, their labels, and the suite that holds them.

use std::fmt;
use std::ops::Not;
use std::str::FromStr;

use faultrank_core::Columns;
use serde::{Deserialize, Serialize};

use crate::{Error, Number};

/// The most tests in a suite.
pub const MAX_TESTS: usize = 20_000;

/// The most inputs of a test.
pub const MAX_INPUTS: usize = 100;

/// Whether a test's output is right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Label {
    /// The output is right.
    Pass,
    /// The output is wrong: the test exposes the bug.
    Fail,
}

impl Label {
    /// `Fail` if `fails`, else `Pass`.
    pub fn failing_if(fails: bool) -> Self {
        if fails { Self::Fail } else { Self::Pass }
    }

    /// Whether this is `Fail`.
    pub fn is_fail(self) -> bool {
        self == Self::Fail
    }
}

impl Not for Label {
    type Output = Self;

    fn not(self) -> Self {
        Self::failing_if(!self.is_fail())
    }
}

impl FromStr for Label {
    type Err = Error;

    /// Reads `pass`, `passed`, `passing`, `p` or `ok`, and `fail`, `failed`, `failing` or `f`, in
    /// any case. 0 and 1 are refused, because people use both for either.
    fn from_str(text: &str) -> Result<Self, Error> {
        match text.trim().to_lowercase().as_str() {
            "pass" | "passed" | "passing" | "p" | "ok" => Ok(Self::Pass),
            "fail" | "failed" | "failing" | "f" => Ok(Self::Fail),
            _ => Err(Error::UnknownLabel { text: text.to_owned() }),
        }
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if self.is_fail() { "fail" } else { "pass" })
    }
}

/// Some inputs, and the output that the program under test gave for them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Number>")]
pub struct Test(Vec<Number>);

impl Test {
    /// A test from its inputs and output.
    pub fn new(
        inputs: impl IntoIterator<Item = impl Into<Number>>,
        output: impl Into<Number>,
    ) -> Self {
        Self(inputs.into_iter().map(Into::into).chain([output.into()]).collect())
    }

    /// The inputs.
    pub fn inputs(&self) -> &[Number] {
        &self.0[..self.0.len() - 1]
    }

    /// The output.
    pub fn output(&self) -> Number {
        self.0[self.0.len() - 1]
    }

    /// The inputs and then the output: what an oracle sees.
    pub fn values(&self) -> &[Number] {
        &self.0
    }

    pub(crate) fn values_mut(&mut self) -> &mut [Number] {
        &mut self.0
    }
}

impl TryFrom<Vec<Number>> for Test {
    type Error = Error;

    /// A test from its inputs and then its output.
    fn try_from(values: Vec<Number>) -> Result<Self, Error> {
        if values.is_empty() {
            return Err(faultrank_core::Error::Empty { what: "values in a test" }.into());
        }
        Ok(Self(values))
    }
}

/// Labelled tests of one program. One of them is trusted to fail, and is never questioned.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Suite {
    inputs: Columns,
    trusted: usize,
    tests: Vec<Test>,
    labels: Vec<Label>,
}

#[derive(Deserialize)]
struct Unchecked {
    inputs: Columns,
    trusted: usize,
    tests: Vec<Test>,
    labels: Vec<Label>,
}

impl TryFrom<Unchecked> for Suite {
    type Error = Error;

    fn try_from(suite: Unchecked) -> Result<Self, Error> {
        faultrank_core::Error::check_length("labels", suite.tests.len(), suite.labels.len())?;
        Self::new(suite.tests.into_iter().zip(suite.labels), suite.trusted)?.named(suite.inputs)
    }
}

impl Suite {
    /// A suite whose row `trusted` is known to fail. Its inputs are called `x0`, `x1`, ….
    ///
    /// # Errors
    /// If the tests differ in length, there are no tests or inputs or more than [`MAX_TESTS`] or
    /// [`MAX_INPUTS`], or the trusted row is missing or labelled as passing.
    pub fn new(
        rows: impl IntoIterator<Item = (Test, Label)>,
        trusted: usize,
    ) -> Result<Self, Error> {
        let mut rows = rows.into_iter().peekable();
        let width = rows.peek().map(|(test, _)| test.inputs().len());
        let width = width.ok_or(Error::Size { what: "tests", limit: MAX_TESTS, found: 0 })?;
        if !(1..=MAX_INPUTS).contains(&width) {
            return Err(Error::Size { what: "inputs", limit: MAX_INPUTS, found: width });
        }
        let inputs = Columns::unnamed(width);
        let mut suite = Self { inputs, trusted, tests: Vec::new(), labels: Vec::new() };
        rows.try_for_each(|(test, label)| suite.push(test, label))?;
        suite.check_row(trusted)?;
        suite.relabel(trusted, suite.labels[trusted])?;
        Ok(suite)
    }

    /// Names the inputs, for questions and rules.
    ///
    /// # Errors
    /// If there is not one name per input.
    pub fn named(self, inputs: Columns) -> Result<Self, Error> {
        faultrank_core::Error::check_length("input names", self.inputs.len(), inputs.len())?;
        Ok(Self { inputs, ..self })
    }

    /// Adds a test.
    ///
    /// # Errors
    /// If it has another number of inputs, or the suite is full.
    pub fn push(&mut self, test: Test, label: Label) -> Result<(), Error> {
        let (row, expected, found) = (self.tests.len(), self.inputs.len(), test.inputs().len());
        if found != expected {
            return Err(Error::Ragged { row, expected, found });
        }
        if row == MAX_TESTS {
            return Err(Error::Size { what: "tests", limit: MAX_TESTS, found: row + 1 });
        }
        self.tests.push(test);
        self.labels.push(label);
        Ok(())
    }

    /// Changes a label.
    ///
    /// # Errors
    /// If there is no such row, or the trusted test would pass.
    pub fn relabel(&mut self, row: usize, label: Label) -> Result<(), Error> {
        self.check_row(row)?;
        if row == self.trusted && !label.is_fail() {
            return Err(Error::TrustedPasses { row });
        }
        self.labels[row] = label;
        Ok(())
    }

    pub(crate) fn check_row(&self, row: usize) -> Result<(), Error> {
        let rows = self.tests.len();
        if row < rows { Ok(()) } else { Err(Error::NoSuchRow { row, rows }) }
    }

    /// The inputs' names.
    pub fn inputs(&self) -> &Columns {
        &self.inputs
    }

    /// The row of the test that is trusted to fail.
    pub fn trusted(&self) -> usize {
        self.trusted
    }

    /// The tests, by row.
    pub fn tests(&self) -> &[Test] {
        &self.tests
    }

    /// The labels, by row.
    pub fn labels(&self) -> &[Label] {
        &self.labels
    }

    /// Each test with its label, as an [`OracleLearner`](crate::OracleLearner) takes them.
    pub fn examples(&self) -> Vec<(&Test, Label)> {
        self.tests.iter().zip(self.labels.iter().copied()).collect()
    }
}
