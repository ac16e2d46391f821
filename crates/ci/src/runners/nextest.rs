//! cargo-nextest: its lists, and a tool configuration with priorities.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use faultrank_io::{Error, Place};
use serde::Deserialize;

use super::error::{HandOverError, foreign};
use super::nextest_profiles::default_filters;
use crate::text::lines;

/// Nextest's priorities run from 100 down to −100.
const LEVELS: usize = 201;

/// The tests in any form of `cargo nextest list` that is more than a name on each line.
pub(super) fn read_list(path: &Path, text: &str) -> Result<Option<Vec<String>>, Error> {
    let mut filled = text.lines().filter(|line| !line.trim().is_empty());
    let (first, second) = (filled.next().unwrap_or(""), filled.next().unwrap_or(""));
    Ok(if first == "{" || first.starts_with("{\"") {
        Some(read_json(path, text)?)
    } else if first.ends_with(':') && (second.starts_with("    ") || second.starts_with("  bin:")) {
        Some(read_tree(text))
    } else if first.contains(" [bin: ") {
        let chosen = lines(text).filter(|line| !line.ends_with("(skipped)"));
        Some(chosen.filter_map(|line| Some(line.split_once(" [bin: ")?.0.into())).collect())
    } else {
        None
    })
}

fn read_json(path: &Path, text: &str) -> Result<Vec<String>, Error> {
    #[derive(Deserialize)]
    #[serde(rename_all = "kebab-case")]
    struct List {
        rust_suites: BTreeMap<String, Binary>,
    }
    #[derive(Deserialize)]
    struct Binary {
        testcases: BTreeMap<String, Case>,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "kebab-case")]
    struct Case {
        filter_match: Match,
    }
    #[derive(Deserialize)]
    struct Match {
        status: String,
    }

    let list: List = serde_json::from_str(text).map_err(|cause| {
        let place = Place::file(path).line(cause.line());
        place.invalid(format!("expected the JSON of `cargo nextest list`: {cause}"))
    })?;
    let tests = list.rust_suites.iter().flat_map(|(binary, suite)| {
        let chosen =
            suite.testcases.iter().filter(|(_, case)| case.filter_match.status == "matches");
        chosen.map(move |(test, _)| format!("{binary} {test}"))
    });
    Ok(tests.collect())
}

/// Nextest's form for people: a binary, a colon, and its tests indented below.
fn read_tree(text: &str) -> Vec<String> {
    let (mut binary, mut tests) = ("", Vec::new());
    for line in text.lines().map(str::trim_end) {
        match line.strip_prefix("    ") {
            Some(test) if !test.ends_with(')') => tests.push(format!("{binary} {test}")),
            None if !line.starts_with(' ') => binary = line.strip_suffix(':').unwrap_or(binary),
            // `(no tests)`, `name (skipped)`, or a detail of the binary.
            _ => {}
        }
    }
    tests
}

/// A file for `--tool-config-file`, for the workspace that holds `folder`.
pub(super) fn config(
    run: &[&str],
    is_partial: bool,
    folder: &Path,
) -> Result<String, HandOverError> {
    let mut config =
        String::from("# The order of one test run, for cargo-nextest. Made by faultrank.\n");
    if is_partial {
        // Nextest takes a tool's default filter only from an override, which then replaces the
        // profile's own. So each profile gets both.
        let chosen = filterset(run)?;
        for (profile, default) in default_filters(folder)? {
            let both = match default {
                Some(default) => format!("({default}) & {chosen}"),
                None => chosen.clone(),
            };
            let [profile, both] = [profile, both].map(serde_json::Value::from);
            config += &format!("\n[[profile.{profile}.overrides]]\nplatform = 'cfg(all())'\n");
            config += &format!("default-filter = {both}\n");
        }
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
        let levels_left = LEVELS - batches.len();
        let is_in_first_half = levels_left > LEVELS / 2 + 1;
        let end = if levels_left == 1 {
            tests.len()
        } else if is_in_first_half || levels_left >= tests.len() - start {
            start + 1
        } else {
            // Growing by this factor at each level that is left reaches the last test.
            let growth = (tests.len() as f64 / start as f64).powf(1.0 / levels_left as f64);
            ((start as f64 * growth) as usize).clamp(start + 1, tests.len())
        };
        batches.push(&tests[start..end]);
        start = end;
    }
    batches
}

/// An expression in brackets that matches exactly these tests, each given as `binary name`.
pub(super) fn filterset(tests: &[&str]) -> Result<String, HandOverError> {
    if tests.is_empty() {
        return Ok("none()".into());
    }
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
