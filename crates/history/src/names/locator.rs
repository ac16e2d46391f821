//! Finds the file that defines a test, among some paths.

use std::collections::HashMap;

use super::parts::{Name, dotted, is_source_path, prefixes, suffixes};

/// Paths, indexed by how a test's name may refer to them.
///
/// `com.x.CartTest$Totals::adds` is in `src/test/java/com/x/CartTest.java`, `tests.test_a.K::x` in
/// `tests/test_a.py`, `demo::cart::tests::adds` in `src/cart.rs`, and `ex.com/m/a::TestX` in any
/// `a/*_test.go`.
#[derive(Debug, Default)]
pub struct Locator {
    paths: HashMap<String, usize>,
    /// Each ending of a path that starts after a `/`, with the shortest such path and its length.
    endings: HashMap<String, (usize, usize)>,
    /// Each ending of a path, dotted and without the extension.
    modules: Index,
    rust_modules: Index,
    go_packages: Index,
}

/// The path that a key stands for, and whether it is the only one.
#[derive(Debug, Default)]
struct Index(HashMap<String, (usize, bool)>);

impl Index {
    fn add(&mut self, key: &str, path: usize) {
        self.0.entry(key.to_owned()).and_modify(|known| known.1 = false).or_insert((path, true));
    }

    fn only(&self, key: &str) -> Option<usize> {
        self.0.get(key).and_then(|&(path, is_only)| is_only.then_some(path))
    }

    fn any(&self, key: &str) -> Option<usize> {
        self.0.get(key).map(|&(path, _)| path)
    }
}

impl Locator {
    /// Indexes the source files among `paths`.
    pub fn new(paths: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut locator = Self::default();
        for (number, path) in paths.into_iter().enumerate() {
            if is_source_path(path.as_ref()) {
                locator.add(&path.as_ref().replace('\\', "/"), number);
            }
        }
        locator
    }

    fn add(&mut self, path: &str, number: usize) {
        self.paths.insert(path.trim_start_matches("./").to_owned(), number);
        for ending in endings(path) {
            let shortest = self.endings.entry(ending.to_owned()).or_insert((path.len(), number));
            *shortest = (path.len(), number).min(*shortest);
        }
        let (stem, extension) = path.rsplit_once('.').unwrap_or((path, ""));
        match extension {
            "rs" => {
                let module = stem.strip_suffix("/mod").or(stem.strip_suffix("/main"));
                let module = dotted(module.unwrap_or(stem));
                suffixes(&module).for_each(|key| self.rust_modules.add(key, number));
            }
            "go" if stem.ends_with("_test") => {
                let folder = stem.rsplit_once('/').map_or("", |(folder, _)| folder);
                self.go_packages.add(folder, number);
            }
            _ if is_for_tests(stem) => {
                suffixes(&dotted(stem)).for_each(|key| self.modules.add(key, number));
            }
            _ => {}
        }
    }

    /// The number of the path that defines a test. `file` is where a report says it is defined.
    pub fn locate(&self, test: &str, file: Option<&str>) -> Option<usize> {
        if self.paths.is_empty() {
            return None;
        }
        let name = Name::of(test);
        if let Some(path) = name.path().or(file) {
            return self.find_path(path);
        }
        let class = dotted(name.class);
        let as_module = prefixes(&class).find_map(|key| self.modules.only(key));
        as_module.or_else(|| self.find_go_package(name)).or_else(|| self.find_rust_module(name))
    }

    /// The path that is this one, or ends with it, or that an absolute one ends with.
    fn find_path(&self, path: &str) -> Option<usize> {
        let path = path.replace('\\', "/");
        let path = path.trim_start_matches("./");
        if path.starts_with('/') || path.get(1..3) == Some(":/") {
            return endings(path).find_map(|ending| self.paths.get(ending).copied());
        }
        self.endings.get(path).map(|&(_, number)| number)
    }

    fn find_go_package(&self, name: Name<'_>) -> Option<usize> {
        endings(name.class).find_map(|folder| self.go_packages.any(folder))
    }

    /// Nextest's names start with the crate, which no path need show.
    fn find_rust_module(&self, name: Name<'_>) -> Option<usize> {
        let (_, module) = name.class.split_once([':', ' '])?;
        let module = module.trim_start_matches(':');
        prefixes(&dotted(module)).find_map(|key| self.rust_modules.only(key))
    }
}

/// `a/b/c`, then `b/c`, then `c`.
fn endings(path: &str) -> impl Iterator<Item = &str> {
    std::iter::once(path).chain(path.match_indices('/').map(|(at, _)| &path[at + 1..]))
}

fn is_for_tests(path: &str) -> bool {
    let path = path.to_lowercase();
    ["test", "spec", "suite"].iter().any(|word| path.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_of_each_language_are_found() {
        let paths = [
            "src/test/java/com/x/CartTest.java",
            "tests/test_a.py",
            "src/cart.rs",
            "a/x_test.go",
            "web/a.test.js",
            "src/main/java/com/x/Cart.java",
        ];
        let locator = Locator::new(paths);
        for (test, file, expected) in [
            ("com.x.CartTest$Totals::adds()", None, Some(0)),
            ("com.y.CartTest::adds()", None, None),
            ("tests.test_a.K::x", None, Some(1)),
            ("tests/test_a.py::K::x[1]", None, Some(1)),
            ("other/test_a.py::x", None, None),
            ("demo cart::tests::adds", None, Some(2)),
            ("ex.com/m/a::TestX", None, Some(3)),
            ("renders", Some("/home/ci/web/a.test.js"), Some(4)),
            ("com.x.Cart::adds", None, None),
        ] {
            assert_eq!(locator.locate(test, file), expected, "{test}");
        }
    }
}
