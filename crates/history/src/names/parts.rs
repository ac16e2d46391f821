//! The parts of a test's name.

use std::str::FromStr;

use serde::Serialize;

use crate::Error;

/// The endings of files in which tests are written.
const EXTENSIONS: [&str; 26] = [
    "py", "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "rb", "java", "kt", "scala",
    "groovy", "cs", "fs", "go", "rs", "php", "c", "cc", "cpp", "swift", "exs", "dart", "feature",
];

/// Whether a name is the path of a source file.
pub fn is_source_path(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| EXTENSIONS.contains(&extension))
}

/// What is ordered, selected and sharded as one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Granularity {
    /// Each name in the list.
    #[default]
    Test,
    /// The tests of one class, module or Go package.
    Class,
    /// The tests of one file.
    File,
}

impl Granularity {
    pub(crate) const ALL: [Self; 3] = [Self::Test, Self::Class, Self::File];

    /// The name of the unit that a test belongs to: the start of its name, or else `file`, which is
    /// where a report says it is defined.
    pub fn unit_of<'a>(self, test: &'a str, file: Option<&'a str>) -> &'a str {
        match self {
            Self::Test => test,
            Self::Class => Name::of(test).outer_class(),
            Self::File => {
                let name = Name::of(test);
                name.path().or(file).unwrap_or_else(|| name.module())
            }
        }
    }
}

impl FromStr for Granularity {
    type Err = Error;

    /// Reads `test`, `class` or `file`, in any case.
    fn from_str(text: &str) -> Result<Self, Error> {
        match text.to_lowercase().as_str() {
            "test" => Ok(Self::Test),
            "class" => Ok(Self::Class),
            "file" => Ok(Self::File),
            _ => Err(Error::Granularity { text: text.to_owned() }),
        }
    }
}

/// A test's name, taken apart: `class::function[parameters]` or `class#function(parameters)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name<'a> {
    /// All before the function. A name without a separator is its own class.
    pub class: &'a str,
    /// The function or title without its parameters; empty if there is no separator.
    pub function: &'a str,
}

impl<'a> Name<'a> {
    /// Takes a name apart.
    pub fn of(test: &'a str) -> Self {
        let Some(first) = test.find("::").or_else(|| test.find('#')) else {
            return Self { class: test, function: "" };
        };
        // Parameters may hold separators of their own.
        let end = test[first..].find(['[', '(']).map_or(test.len(), |at| first + at);
        let head = &test[..end];
        let (class, function) =
            head.rsplit_once("::").or_else(|| head.split_once('#')).unwrap_or((head, ""));
        Self { class, function: function.trim_end() }
    }

    /// The file that the name starts with, as a pytest id does.
    pub fn path(self) -> Option<&'a str> {
        let first = self.class.split_once("::").map_or(self.class, |(first, _)| first);
        is_source_path(first).then_some(first)
    }

    /// The class without any that is nested in it, as in the JVM's `A$B` and .NET's `A+B`.
    pub fn outer_class(self) -> &'a str {
        if self.path().is_some() || self.class.contains(' ') {
            return self.class;
        }
        let outer = self.class.split(['$', '+']).next();
        outer.filter(|outer| !outer.is_empty()).unwrap_or(self.class)
    }

    /// The part of the class that stands for a file: `tests.test_a` in `tests.test_a.TestX`.
    pub(crate) fn module(self) -> &'a str {
        let class = self.outer_class();
        let is_python_module = |part: &str| part.starts_with("test_") || part.ends_with("_test");
        let mut module = class;
        while let Some((parent, last)) = module.rsplit_once('.') {
            if is_python_module(last) {
                break;
            }
            module = parent;
        }
        let last = module.rsplit('.').next().unwrap_or(module);
        if is_python_module(last) { module } else { class }
    }
}

/// A path or class with one dot for each separator.
pub(super) fn dotted(text: &str) -> String {
    let mut dotted = String::with_capacity(text.len());
    for (index, part) in text.split("::").enumerate() {
        if index > 0 {
            dotted.push('.');
        }
        let part = part.strip_suffix(".py").unwrap_or(part);
        let is_separator = |c| matches!(c, '/' | '\\' | ' ' | '#' | '$' | '+');
        dotted.extend(part.chars().map(|c| if is_separator(c) { '.' } else { c }));
    }
    dotted
}

/// `a.b.c`, then `b.c`, then `c`.
pub(super) fn suffixes(dotted: &str) -> impl Iterator<Item = &str> {
    std::iter::once(dotted).chain(dotted.match_indices('.').map(|(at, _)| &dotted[at + 1..]))
}

/// `a.b.c`, then `a.b`, then `a`.
pub(super) fn prefixes(dotted: &str) -> impl Iterator<Item = &str> {
    std::iter::once(dotted).chain(dotted.rmatch_indices('.').map(|(at, _)| &dotted[..at]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_runner_s_names_have_a_class_and_a_file() {
        for (test, class, file) in [
            ("t/test_a.py::K::x[a::b]", "t/test_a.py::K", "t/test_a.py"),
            ("t.test_a.K::x", "t.test_a.K", "t.test_a"),
            ("test_a.K::x", "test_a.K", "test_a"),
            ("com.x.CartTest$Totals::adds(a::b)", "com.x.CartTest", "com.x.CartTest"),
            ("CartTest#adds", "CartTest", "CartTest"),
            ("demo::it m::t", "demo::it m", "demo::it m"),
            ("app/[id]/a.test.ts::renders", "app/[id]/a.test.ts", "app/[id]/a.test.ts"),
            ("ex.com/a::TestX/sub", "ex.com/a", "ex.com/a"),
        ] {
            let units = [Granularity::Class, Granularity::File].map(|by| by.unit_of(test, None));
            assert_eq!(units, [class, file]);
        }
    }
}
