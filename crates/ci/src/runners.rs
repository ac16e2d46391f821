//! An order in the form that a test runner obeys.

use std::collections::BTreeMap;
use std::fmt::Write;

/// Nextest's priorities run from 100 down to −100.
const LEVELS: usize = 201;

/// A program that runs tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Runner {
    /// cargo-nextest: a file for `--tool-config-file faultrank:/absolute/path`.
    ///
    /// It has 201 priorities. In a larger suite the first 100 tests keep their exact order, and the
    /// others go in batches that grow. A test that was not listed runs last or, if the order is
    /// partial, not at all.
    Nextest,
    /// pytest 8.2 or later: node ids, one to a line, for `pytest @file`.
    Pytest,
    /// Any other: names, one to a line.
    List,
}

/// Why an order cannot be handed to a runner.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its fields")]
pub enum HandOverError {
    #[error("`{test}` is not how the runner names a test; order the list from `{command}`")]
    ForeignName { test: String, command: &'static str },

    #[error("the name {test:?} has a line break, so it cannot go in a list; use CSV or JSON")]
    LineBreak { test: String },

    #[error("the budget has room for no test, and an empty list would run them all; raise it")]
    NothingToRun,
}

impl Runner {
    /// The text that makes this runner run these tests in this order. `is_partial` says that a
    /// budget has left others out.
    ///
    /// # Errors
    /// If there is nothing to run, or a name is not one that the runner lists.
    pub fn hand_over(self, run: &[&str], is_partial: bool) -> Result<String, HandOverError> {
        if run.is_empty() {
            return Err(HandOverError::NothingToRun);
        }
        let line = |&test: &&str| {
            let is_id = test.contains("::") || test.ends_with(".py");
            match self {
                _ if test.contains(['\n', '\r']) => {
                    Err(HandOverError::LineBreak { test: test.into() })
                }
                Self::Pytest if !is_id => Err(foreign(test, "pytest --collect-only -q")),
                // pytest would take it for an option, or for another file of arguments.
                Self::Pytest if test.starts_with(['-', '@']) => Ok(format!("./{test}\n")),
                _ => Ok(format!("{test}\n")),
            }
        };
        match self {
            Self::Nextest => nextest_config(run, is_partial),
            Self::Pytest | Self::List => run.iter().map(line).collect(),
        }
    }
}

fn foreign(test: &str, command: &'static str) -> HandOverError {
    HandOverError::ForeignName { test: test.into(), command }
}

fn nextest_config(run: &[&str], is_partial: bool) -> Result<String, HandOverError> {
    let mut config =
        String::from("# The order of one test run, for cargo-nextest. Made by faultrank.\n");
    if is_partial {
        // Nextest takes a tool's default filter only from an override, which then replaces the
        // user's own. So this names what runs, and not what is left out.
        config += "\n[[profile.default.overrides]]\nplatform = 'cfg(all())'\n";
        config += &format!("default-filter = '{}'\n", filterset(run)?);
    }
    let mut add = |filter: &str, priority: i32| {
        config += &format!(
            "\n[[profile.default.overrides]]\nfilter = '{filter}'\npriority = {priority}\n"
        );
    };
    let mut batches = batches(run).into_iter().zip((-100..=100).rev()).peekable();
    while let Some((batch, priority)) = batches.next() {
        // The last batch is the largest, and needs no names.
        let is_last = batches.peek().is_none();
        let filter = filterset(batch)?;
        add(if is_last && batch.len() > 1 { "all()" } else { &filter }, priority);
        if is_last && priority > -100 {
            add("all()", -100);
        }
    }
    Ok(config)
}

/// At most [`LEVELS`] batches: single tests first, and then sizes that grow by a constant factor.
fn batches<'a>(tests: &'a [&'a str]) -> Vec<&'a [&'a str]> {
    let (mut batches, mut start) = (Vec::new(), 0);
    while start < tests.len() {
        let growth =
            (tests.len() as f64 / start as f64).powf(1.0 / (LEVELS - batches.len()) as f64);
        let end = match LEVELS - batches.len() {
            1 => tests.len(),
            left if left > LEVELS / 2 + 1 || left >= tests.len() - start => start + 1,
            _ => ((start as f64 * growth) as usize).clamp(start + 1, tests.len()),
        };
        batches.push(&tests[start..end]);
        start = end;
    }
    batches
}

/// An expression in brackets that matches exactly these tests, each given as `binary name`.
fn filterset(tests: &[&str]) -> Result<String, HandOverError> {
    let mut by_binary = BTreeMap::<&str, Vec<String>>::new();
    for &test in tests {
        let (binary, name) =
            test.split_once(' ').ok_or_else(|| foreign(test, "cargo nextest list"))?;
        by_binary.entry(binary).or_default().push(escaped(name));
    }
    let of_binary = |(binary, names): (_, Vec<String>)| {
        // Nextest tries each part of a union on each test, so a part is a regex of many names.
        let regexes = names.chunks(500).map(|names| format!("test(/^(?:{})$/)", names.join("|")));
        format!("(binary_id(={}) & {})", escaped(binary), union(&Vec::from_iter(regexes)))
    };
    Ok(union(&by_binary.into_iter().map(of_binary).collect::<Vec<_>>()))
}

/// A balanced union, since nextest recurses once for each level of an expression.
fn union(parts: &[String]) -> String {
    match parts.split_at(parts.len() / 2) {
        ([], only) => only.concat(),
        (left, right) => format!("({} | {})", union(left), union(right)),
    }
}

/// Text that stays text in a filterset, in a regex and in a literal string of TOML.
fn escaped(text: &str) -> String {
    text.chars().fold(String::new(), |mut escaped, c| {
        if c.is_ascii_alphanumeric() || "_:-".contains(c) {
            escaped.push(c);
        } else {
            write!(escaped, "\\u{{{:x}}}", u32::from(c)).expect("a string takes any text");
        }
        escaped
    })
}
