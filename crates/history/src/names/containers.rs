//! Finds the tests behind a listed class, file, package or parametrised function.

use std::collections::HashMap;

use super::locator::Locator;
use super::parts::{Name, dotted, is_source_path, suffixes};

/// For each of the `listed` names, the numbers of the `known` tests that it stands for. Each known
/// test comes with its number and its file, and goes to the narrowest name that holds it.
pub(crate) fn members<'a>(
    listed: &[&str],
    known: impl Iterator<Item = (usize, &'a str, Option<&'a str>)>,
) -> Vec<Vec<usize>> {
    let is_file = |name: &str| is_source_path(name) && !name.contains("::");
    let files = Locator::new(listed.iter().map(|&name| if is_file(name) { name } else { "" }));
    let wanted: HashMap<String, usize> = listed.iter().map(|name| dotted(name)).zip(0..).collect();
    let mut members = vec![Vec::new(); listed.len()];
    for (number, test, file) in known {
        let owner = owner_by_name(test, &wanted).or_else(|| files.locate(test, file));
        if let Some(owner) = owner {
            members[owner].push(number);
        }
    }
    members
}

fn owner_by_name(test: &str, wanted: &HashMap<String, usize>) -> Option<usize> {
    let name = Name::of(test);
    let mut path = dotted(name.class);
    if !name.function.is_empty() {
        path = format!("{path}.{}", dotted(name.function));
    }
    // The function, the class, and then each class or package that a class is nested in.
    let mut key = path.as_str();
    let class_length = dotted(name.class).len();
    loop {
        // A list may leave out a class's package.
        let simple = suffixes(key).find(|rest| rest.starts_with(char::is_uppercase));
        let simple = simple.filter(|rest| key.len() - rest.len() < class_length);
        if let Some(&owner) = wanted.get(key).or_else(|| wanted.get(simple?)) {
            return Some(owner);
        }
        if key.len() > class_length {
            key = &path[..class_length];
            continue;
        }
        let (parent, last) = key.rsplit_once('.')?;
        if !last.starts_with(|c: char| c.is_uppercase() || c.is_ascii_digit()) {
            return None;
        }
        key = parent;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classes_methods_files_and_packages_find_their_tests() {
        let known = [
            ("com.x.CartTest$Totals::adds()", None),
            ("com.x.CartTest::empties(int)[1]", None),
            ("com.x.PayTest::pays()", None),
            ("ex.com/a::TestX", None),
            ("ex.com/a/b::TestX", None),
            ("renders", Some("web/a.test.js")),
            ("tests.test_a.K::x", None),
        ];
        let listed = [
            "CartTest",
            "com.x.CartTest#empties",
            "src/test/java/com/x/PayTest.java",
            "ex.com/a",
            "/ci/web/a.test.js",
            "tests/test_a.py",
            "NewTest",
        ];
        let known = known.iter().enumerate().map(|(number, &(test, file))| (number, test, file));
        let expected: [&[usize]; 7] = [&[0], &[1], &[2], &[3], &[5], &[6], &[]];
        assert_eq!(members(&listed, known), expected);
    }
}
