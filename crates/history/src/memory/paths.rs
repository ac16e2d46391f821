//! How like the changed files a test is named.

use rustc_hash::FxHashMap;

use crate::names::{Name, Word, distinctive_words};
use crate::sort::sort_by;

/// The words in the names of changed files.
pub(super) struct FileWords {
    /// The files that have each word.
    files: FxHashMap<Word, Vec<usize>>,
    /// Each file's number of words.
    sizes: Vec<usize>,
}

impl FileWords {
    pub(super) fn new(changed: &[String]) -> Self {
        let mut names: Vec<_> = changed.iter().filter_map(|path| last_words(path)).collect();
        sort_by(&mut names, Ord::cmp);
        names.dedup();
        let sizes = names.iter().map(Vec::len).collect();
        let mut files = FxHashMap::<_, Vec<_>>::default();
        for (file, words) in names.into_iter().enumerate() {
            words.into_iter().for_each(|word| files.entry(word).or_default().push(file));
        }
        Self { files, sizes }
    }

    /// The greatest share of one file's words that the test's name has too.
    pub(super) fn name_similarity(&self, test: &str) -> f64 {
        self.best(&distinctive_words(test), |shared, size| shared / size)
    }

    /// The greatest Jaccard index between one file's words and those of the test's own file or
    /// class, without its package. It is 1 for `CartTest` and `Cart.java`.
    pub(super) fn class_similarity(&self, test: &str, file: Option<&str>) -> f64 {
        let name = Name::of(test);
        let words = match name.path().or(file) {
            Some(path) => last_words(path),
            None => {
                let parts = name.module().rsplit(['.', '/', ':', ' ']);
                parts.map(distinctive_words).find(|words| !words.is_empty())
            }
        };
        let words = words.unwrap_or_default();
        self.best(&words, |shared, size| shared / (size + words.len() as f64 - shared))
    }

    /// The greatest `measure` of the number of words shared with a file, and of the file's own.
    fn best(&self, words: &[Word], measure: impl Fn(f64, f64) -> f64) -> f64 {
        let mut hits: Vec<usize> =
            words.iter().filter_map(|word| self.files.get(word)).flatten().copied().collect();
        hits.sort_unstable();
        let of_file = |hits: &[usize]| measure(hits.len() as f64, self.sizes[hits[0]] as f64);
        hits.chunk_by(usize::eq).map(of_file).fold(0.0, f64::max)
    }
}

/// The words of a file's name or, for the likes of `mod.rs` and `__init__.py`, of its folder's.
fn last_words(path: &str) -> Option<Vec<Word>> {
    let stems = path.rsplit('/').map(|part| part.rsplit_once('.').map_or(part, |(stem, _)| stem));
    stems.map(distinctive_words).find(|words| !words.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn similarity_is_that_of_the_closest_file() {
        let files = FileWords::new(&["src/UrlParser.java".into(), "cache/mod.rs".into()]);
        let tests = ["url_parser::a", "parser::a", "tests::cache::b", "src::mod::java"];
        assert_eq!(tests.map(|test| files.name_similarity(test)), [1.0, 0.5, 1.0, 0.0]);
        let tests = ["x.UrlParserTest::a", "url.FastParserTest::a", "t/test_cache.py::K::url"];
        assert_eq!(tests.map(|test| files.class_similarity(test, None)), [1.0, 1.0 / 3.0, 1.0]);
    }
}
