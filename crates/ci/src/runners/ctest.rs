//! CTest: its lists, and a file for `--tests-from-file`.

use serde::Deserialize;

use crate::text::lines;

/// The tests in the output of `ctest -N` or `ctest --show-only=json-v1`.
pub(super) fn read_list(text: &str) -> Option<Vec<String>> {
    if text.trim_start().starts_with('{') {
        return read_json(text);
    }
    let has_total = lines(text).next_back()?.starts_with("Total Tests: ");
    has_total.then(|| lines(text).filter_map(test_in_line).collect())
}

/// The name in a line such as `Test  #3: cart adds`.
fn test_in_line(line: &str) -> Option<String> {
    let numbered = line.strip_prefix("Test ")?.trim_start().strip_prefix('#')?;
    let (_, name) = numbered.split_once(": ")?;
    Some(name.strip_suffix(" (Disabled)").unwrap_or(name).to_owned())
}

fn read_json(text: &str) -> Option<Vec<String>> {
    #[derive(Deserialize)]
    struct List {
        kind: String,
        tests: Vec<Test>,
    }
    #[derive(Deserialize)]
    struct Test {
        name: String,
    }
    let list = serde_json::from_str::<List>(text).ok().filter(|list| list.kind == "ctestInfo")?;
    Some(list.tests.into_iter().map(|test| test.name).collect())
}
