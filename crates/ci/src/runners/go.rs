//! Go: its lists of packages and of tests, and packages as arguments.

use std::path::Path;

use faultrank_io::{Error, Place};

use super::error::{HandOverError, foreign};
use crate::text::lines;

/// The tests in the output of `go test -list`, as `package::name`. Each package's tests come before
/// a line such as `ok  ex.com/a  0.002s`.
pub(super) fn read_list(path: &Path, text: &str) -> Result<Option<Vec<String>>, Error> {
    if !lines(text).any(|line| status(line).is_some()) {
        return Ok(None);
    }
    let (mut tests, mut names) = (Vec::new(), Vec::new());
    for line in lines(text) {
        match status(line) {
            Some(("FAIL", package)) => {
                let message =
                    format!("Go could not list the tests of `{package}`; run it to see why");
                return Err(Place::file(path).invalid(message));
            }
            Some((_, package)) => {
                tests.extend(names.drain(..).map(|name| format!("{package}::{name}")))
            }
            None if is_test(line) => names.push(line),
            None => {}
        }
    }
    Ok(Some(tests))
}

/// The verdict and the package in a package's last line.
fn status(line: &str) -> Option<(&str, &str)> {
    let mut words = line.split_whitespace();
    let (verdict, package, detail) = (words.next()?, words.next()?, words.next()?);
    let is_time = detail.strip_suffix('s').is_some_and(|time| time.parse::<f64>().is_ok());
    let is_status = ["ok", "?", "FAIL"].contains(&verdict)
        && (is_time || ["(cached)", "[no", "[build", "[setup"].contains(&detail));
    is_status.then_some((verdict, package))
}

/// `go test` lists benchmarks too, but does not run them.
fn is_test(line: &str) -> bool {
    ["Test", "Example", "Fuzz"].iter().any(|kind| line.starts_with(kind)) && !line.contains(' ')
}

/// Packages, one to a line. `go test` starts them in the order given.
pub(super) fn packages(run: &[&str]) -> Result<String, HandOverError> {
    let line = |&package: &&str| {
        if package.contains([':', ' ']) || package.starts_with('-') {
            Err(foreign(package, "go list ./..."))
        } else {
            Ok(format!("{package}\n"))
        }
    };
    run.iter().map(line).collect()
}
