//! `dotnet test`: its list, and an expression for `--filter`. It takes no order.

use faultrank_history::Name;

use super::error::HandOverError;
use crate::text::lines;

/// The tests in the output of `dotnet test --list-tests`, as `class::name` where they have a class.
pub(super) fn read_list(text: &str) -> Option<Vec<String>> {
    const HEADING: &str = "The following Tests are available:";
    lines(text).find(|&line| line == HEADING)?;
    let listed = text.lines().skip_while(|line| line.trim() != HEADING);
    Some(
        listed
            .filter(|line| line.starts_with("    "))
            .map(|line| with_class(line.trim()))
            .collect(),
    )
}

fn with_class(test: &str) -> String {
    let (path, parameters) = test.split_at(test.find('(').unwrap_or(test.len()));
    match path.rsplit_once('.') {
        Some((class, method)) => format!("{class}::{method}{parameters}"),
        None => test.to_owned(),
    }
}

pub(super) fn filter(run: &[&str]) -> Result<String, HandOverError> {
    let is_plain = |c: char| c.is_alphanumeric() || "_.+`".contains(c);
    let mut conditions = indexmap::IndexSet::new();
    for &test in run {
        let Name { class, function } = Name::of(test);
        // A display name, or a method without its class, would match nothing or too much.
        if !class.chars().chain(function.chars()).all(is_plain) || !class.contains('.') {
            return Err(HandOverError::Unfilterable { test: test.into() });
        }
        conditions.insert(match function {
            "" => format!("FullyQualifiedName~{class}.|FullyQualifiedName~{class}+"),
            _ if test.ends_with(')') => {
                format!(
                    "FullyQualifiedName={class}.{function}|FullyQualifiedName~{class}.{function}\\("
                )
            }
            _ => format!("FullyQualifiedName={class}.{function}"),
        });
    }
    if conditions.is_empty() {
        conditions.insert("FullyQualifiedName=NothingInThisShard".into());
    }
    Ok(Vec::from_iter(conditions).join("|") + "\n")
}
