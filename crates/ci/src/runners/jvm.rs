//! Gradle and Maven's Surefire: filters. Neither takes an order.

use faultrank_history::{Name, is_source_path};

use super::error::HandOverError;

/// Arguments for `gradle test`, one to a line.
pub(super) fn gradle_arguments(run: &[&str]) -> Result<String, HandOverError> {
    let line = |&test: &&str| {
        Ok(match class_and_method(test)? {
            (class, "") => format!("--tests={class}\n"),
            (class, method) => format!("--tests={class}.{method}\n"),
        })
    };
    run.iter().map(line).collect()
}

/// A file for `-Dsurefire.includesFile`.
pub(super) fn surefire_includes(run: &[&str]) -> Result<String, HandOverError> {
    if run.is_empty() {
        // An empty file would include every test.
        return Ok("faultrank/NothingInThisShard.java\n".into());
    }
    let line = |&test: &&str| {
        let (class, method) = class_and_method(test)?;
        let path = class.replace('.', "/");
        Ok(match method {
            "" => format!("{path}.java\n{path}$*.java\n"),
            _ => format!("{path}#{method}\n"),
        })
    };
    run.iter().map(line).collect()
}

/// The class and any method of a test, or the class in a source file.
fn class_and_method(test: &str) -> Result<(String, &str), HandOverError> {
    let Name { class, function } = Name::of(test);
    let class = if is_source_path(class) { class_in_file(class) } else { class.to_owned() };
    let is_plain = |c: char| c.is_alphanumeric() || "_.$".contains(c);
    if class.chars().chain(function.chars()).all(is_plain) {
        Ok((class, function))
    } else {
        Err(HandOverError::Unfilterable { test: test.into() })
    }
}

/// `com.x.CartTest` for `app/src/test/java/com/x/CartTest.java`.
fn class_in_file(path: &str) -> String {
    let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    let parts: Vec<&str> = stem.split(['/', '\\']).filter(|&part| part != ".").collect();
    let root = parts.iter().position(|part| ["java", "kotlin", "scala", "groovy"].contains(part));
    parts[root.map_or(0, |root| root + 1)..].join(".")
}
