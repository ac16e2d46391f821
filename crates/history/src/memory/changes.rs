//! How a build's changed files bear on a test.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// A change to more files than this, such as a reformatting, ties none of them to a failure.
const SWEEPING: usize = 200;

/// The most files remembered for one test.
const FILES_PER_TEST: usize = 64;

/// How many builds changed each file. A file's number is its place here.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct FileCounts(IndexMap<String, u32>);

impl FileCounts {
    /// Counts a build's changes, and returns the files' numbers.
    pub(crate) fn add(&mut self, changed: &[String]) -> Vec<u32> {
        let count = |path: &String| {
            let entry = self.0.entry(path.clone());
            let number = entry.index() as u32;
            let count = entry.or_insert(0);
            *count = count.saturating_add(1);
            number
        };
        if changed.len() > SWEEPING { Vec::new() } else { changed.iter().map(count).collect() }
    }

    /// A function from a test's files to its highest failures / (changes + 1) among `changed`.
    pub(crate) fn failure_rate(&self, changed: &[String]) -> impl Fn(&[(u32, u32)]) -> f64 {
        let known = changed.iter().filter_map(|path| self.0.get_full(path));
        let changes: HashMap<u32, f64> =
            known.map(|(number, _, &count)| (number as u32, count.into())).collect();
        move |files| {
            let rate = |&(file, failures): &(u32, u32)| {
                Some(f64::from(failures) / (changes.get(&file)? + 1.0))
            };
            files.iter().filter_map(rate).fold(0.0, f64::max)
        }
    }
}

/// Counts a failure against each changed file, keeping the most frequent and then the newest.
pub(crate) fn blame(files: &mut Vec<(u32, u32)>, changed: &[u32]) {
    let mut new = Vec::new();
    for &file in changed {
        match files.iter_mut().find(|(known, _)| *known == file) {
            Some((_, failures)) => *failures = failures.saturating_add(1),
            None => new.push((file, 1)),
        }
    }
    files.splice(..0, new);
    files.sort_by_key(|&(_, failures)| Reverse(failures));
    files.truncate(FILES_PER_TEST);
}

/// The words in the names of changed files.
pub(crate) struct FileWords {
    /// The files that have each word.
    files: HashMap<String, Vec<usize>>,
    /// Each file's number of words.
    sizes: Vec<usize>,
}

impl FileWords {
    pub(crate) fn new(changed: &[String]) -> Self {
        // `mod.rs` and `__init__.py` are named by their folder.
        let name = |path: &String| {
            let stems =
                path.rsplit('/').map(|part| part.rsplit_once('.').map_or(part, |cut| cut.0));
            stems.map(words).find(|words| !words.is_empty())
        };
        let names: BTreeSet<_> = changed.iter().filter_map(name).collect();
        let sizes = names.iter().map(Vec::len).collect();
        let mut files = HashMap::<_, Vec<_>>::new();
        for (file, words) in names.into_iter().enumerate() {
            words.into_iter().for_each(|word| files.entry(word).or_default().push(file));
        }
        Self { files, sizes }
    }

    /// The greatest share of one file's words that the test's name has too.
    pub(crate) fn similarity(&self, test: &str) -> f64 {
        let words = words(test);
        let mut hits: Vec<usize> =
            words.iter().filter_map(|word| self.files.get(word)).flatten().copied().collect();
        hits.sort_unstable();
        let shares = hits.chunk_by(|a, b| a == b).map(|f| f.len() as f64 / self.sizes[f[0]] as f64);
        shares.fold(0.0, f64::max)
    }
}

/// The distinct telling words of a name in any casing style: lower case, singular and sorted.
fn words(name: &str) -> Vec<String> {
    const EMPTY: [&str; 8] = ["test", "spec", "src", "lib", "mod", "main", "index", "init"];
    let mut words = Vec::new();
    for run in name.split(|c: char| !c.is_alphanumeric()) {
        let mut start = 0;
        let mut letters = run.char_indices().peekable();
        let mut after_capital = true;
        while let Some((at, letter)) = letters.next() {
            // A capital starts a word in `parseUrl`, and the last of several does in `URLParser`.
            let before_small = letters.peek().is_some_and(|(_, next)| next.is_lowercase());
            if letter.is_uppercase() && (!after_capital || before_small) {
                words.push(&run[start..at]);
                start = at;
            }
            after_capital = letter.is_uppercase();
        }
        words.push(&run[start..]);
    }
    let singular = |word: &str| word.strip_suffix('s').unwrap_or(word).to_lowercase();
    let mut words: Vec<String> = words.into_iter().map(singular).collect();
    words.retain(|word| !word.is_empty() && !EMPTY.contains(&word.as_str()));
    words.sort_unstable();
    words.dedup();
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_split_in_every_casing_style() {
        assert_eq!(
            words("URLParserTest::reads_ipv6-hosts"),
            ["host", "ipv6", "parser", "read", "url"]
        );
    }

    #[test]
    fn similarity_is_the_share_of_the_closest_file() {
        let files = FileWords::new(&["src/UrlParser.java".into(), "cache/mod.rs".into()]);
        let similarity = ["url_parser::a", "parser::a", "tests::cache::b", "src::mod::java"]
            .map(|test| files.similarity(test));
        assert_eq!(similarity, [1.0, 0.5, 1.0, 0.0]);
    }

    #[test]
    fn a_frequent_file_outlasts_a_crowd_of_new_ones() {
        let mut files = vec![(7, 2)];
        blame(&mut files, &Vec::from_iter(100..300));
        assert_eq!((files.len(), files[0]), (FILES_PER_TEST, (7, 2)));
    }
}
