//! The live list of tests, as runners print it.

use std::collections::BTreeMap;
use std::path::Path;

use faultrank_history::Suite;
use serde::Deserialize;

use crate::changes::{MAX_LIST_BYTES, lines};
use crate::table::{TEST, TableOptions, feature_columns, filled};
use faultrank_io::{Error, Place, read_text};

/// Reads the tests that are about to run, from any of these:
///
/// - the output of `cargo nextest list`, in any of its formats;
/// - the output of `pytest --collect-only -q`;
/// - a `.csv` or `.tsv` table with a column `test`, and the user's own feature columns.
/// - a name on each line.
///
/// # Errors
/// If the file cannot be read, is over 256 MiB or lists no test, or pytest could not collect them all.
pub fn read_suite(path: impl AsRef<Path>) -> Result<Suite, Error> {
    let path = path.as_ref();
    let suite = match read_table(path)? {
        Some(suite) => suite,
        None => {
            // CI often forces colour, even into a pipe.
            let text = anstream::adapter::strip_str(&read_text(path, MAX_LIST_BYTES)?).to_string();
            Suite::new(read_names(path, &text)?)
        }
    };
    if suite.tests().is_empty() {
        return Err(
            Place::file(path).invalid("no test is listed; check the command that lists them")
        );
    }
    Ok(suite)
}

fn read_table(path: &Path) -> Result<Option<Suite>, Error> {
    let name = path.to_string_lossy().to_lowercase();
    if ![".csv", ".tsv"].iter().any(|end| name.trim_end_matches(".gz").ends_with(end)) {
        return Ok(None);
    }
    let table = faultrank_io::read_table(path)?;
    let test = match table.find(TEST)? {
        Some(test) => test,
        None if table.columns().count() == 1 => return Ok(None),
        None => table.column(TEST[0])?,
    };
    let rows = Vec::from_iter(0..table.rows());
    let names = rows.iter().map(|&row| filled(test, row, "a test's name"));
    let names = names.collect::<Result<Vec<_>, _>>()?;
    Ok(Some(match feature_columns(&table, vec![test], &TableOptions::default())?.0 {
        Some(own) => Suite::with_columns(names, &own.select_rows(&rows))
            .map_err(|cause| Place::file(path).content(cause))?,
        None => Suite::new(names),
    }))
}

fn read_names(path: &Path, text: &str) -> Result<Vec<String>, Error> {
    let mut filled = text.lines().filter(|line| !line.trim().is_empty());
    let (first, second) = (filled.next().unwrap_or(""), filled.next().unwrap_or(""));
    if first == "{" || first.starts_with("{\"") {
        nextest_json(path, text)
    } else if first.ends_with(':') && second.starts_with("    ") {
        Ok(nextest_tree(text))
    } else if let Some(summary) = lines(text).rev().take(20).find(|line| is_pytest_summary(line)) {
        pytest_ids(path, text, summary)
    } else {
        Ok(lines(text).map(String::from).collect())
    }
}

fn nextest_json(path: &Path, text: &str) -> Result<Vec<String>, Error> {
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
    let tests = list.rust_suites.iter().flat_map(|(binary, own)| {
        let chosen = own.testcases.iter().filter(|(_, case)| case.filter_match.status == "matches");
        chosen.map(move |(test, _)| format!("{binary} {test}"))
    });
    Ok(tests.collect())
}

/// Nextest's form for people: a binary, a colon, and its tests indented below.
fn nextest_tree(text: &str) -> Vec<String> {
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

/// Whether a line is like `3/4 tests collected (1 deselected), 1 error in 0.02s`.
fn is_pytest_summary(line: &str) -> bool {
    let mut words = line.trim_matches(['=', ' ']).split([' ', ',']);
    let is_count = |word: &str| word == "no" || word.starts_with(|c: char| c.is_ascii_digit());
    words.next().is_some_and(is_count)
        && matches!(words.next(), Some("test" | "tests"))
        && words.next() == Some("collected")
}

fn pytest_ids(path: &Path, text: &str, summary: &str) -> Result<Vec<String>, Error> {
    if summary.contains("error") {
        // The tests of a broken module are not in the list, and would be dropped without a word.
        let message = format!("pytest could not collect every test ({summary}); run it to see why");
        return Err(Place::file(path).invalid(message));
    }
    // Warnings follow a banner, and quote ids too.
    let listed = lines(text).take_while(|line| !line.starts_with("==="));
    let ids: Vec<String> = listed.filter(|line| line.contains("::")).map(String::from).collect();
    if ids.is_empty() && !summary.contains("no tests") {
        return Err(
            Place::file(path).invalid("there are no ids here; use `pytest --collect-only -q`")
        );
    }
    Ok(ids)
}
