//! How much a test has to do with a diff.
//!
//! The diff's distinct words are a query, and each test is a document, scored by BM25 (Robertson
//! and Zaragoza, *The Probabilistic Relevance Framework*, 2009):
//!
//! Σ ln(1 + (N − n + ½) / (n + ½)) · f · (k + 1) / (f + k · (1 − b + b · length / mean length))
//!
//! over the query's words, where n of the N tests have the word, and this one has it f times.

use std::collections::HashMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::average::highest;
use crate::names::{Name, Word, for_each_word};
use crate::parallel;

/// BM25's usual k and b.
const SATURATION: f64 = 1.2;
const LENGTH_WEIGHT: f64 = 0.75;

/// The words of a change. It holds their hashes, and none of its text.
#[derive(Clone, Debug, Default)]
pub struct Diff {
    /// Each word's number, in order of first appearance.
    words: FxHashMap<Word, u32>,
}

/// A file in which tests are written.
#[derive(Clone, Debug)]
pub struct SourceFile {
    /// Its content.
    pub text: String,
    /// The rows of its tests.
    pub rows: Vec<usize>,
}

/// A text as BM25 sees it.
#[derive(Clone, Default)]
struct Document {
    length: usize,
    /// The query's words in it, by number, with how often.
    hits: Vec<(u32, u32)>,
}

impl Diff {
    /// Adds the words of some changed lines, or of their context.
    pub fn add(&mut self, text: &str) {
        for_each_word(text, |word| {
            let number = self.words.len() as u32;
            self.words.entry(word).or_insert(number);
        });
    }

    /// Whether it has no word.
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// Each test's similarity to the diff, in hundredths of the highest; `None` if it is empty.
    ///
    /// A test is judged by its name and, if one of `sources` has its row, equally by its source.
    pub fn similarity(&self, tests: &[Arc<str>], sources: &[SourceFile]) -> Option<Vec<f32>> {
        if self.is_empty() {
            return None;
        }
        let mut scores = self.match_names(tests);
        let bodies = parallel::map(sources, |file| self.read_bodies(file, tests));
        let (rows, bodies): (Vec<usize>, Vec<Document>) = bodies.into_iter().flatten().unzip();
        for (row, by_source) in rows.into_iter().zip(self.bm25(&bodies)) {
            scores[row] = scores[row].midpoint(by_source);
        }
        let hundredths = |score: f64| (100.0 * score).round() as f32 / 100.0;
        Some(shares_of_highest(scores).into_iter().map(hundredths).collect())
    }

    /// Each name's score, as a share of the highest.
    pub(crate) fn match_names(&self, tests: &[Arc<str>]) -> Vec<f64> {
        self.bm25(&parallel::map_rows(tests.len(), |row| self.document(&tests[row])))
    }

    fn document(&self, text: &str) -> Document {
        let (mut length, mut found) = (0, Vec::new());
        for_each_word(text, |word| {
            length += 1;
            found.extend(self.words.get(&word));
        });
        found.sort_unstable();
        let hits = found.chunk_by(u32::eq).map(|same| (same[0], same.len() as u32)).collect();
        Document { length, hits }
    }

    /// The source of each test in a file: from its function's name to the next test's or, if the
    /// name is not there, the whole file.
    fn read_bodies(&self, file: &SourceFile, tests: &[Arc<str>]) -> Vec<(usize, Document)> {
        let function = |row: usize| Name::of(&tests[row]).function;
        let starts = first_mentions(&file.text, file.rows.iter().map(|&row| function(row)));
        let mut bounds: Vec<usize> = starts.values().flatten().copied().collect();
        bounds.sort_unstable();
        let mut bodies = HashMap::new();
        let mut documents = Vec::with_capacity(file.rows.len());
        for &row in &file.rows {
            let start = starts[function(row)];
            let body = bodies.entry(start).or_insert_with(|| {
                let Some(start) = start else { return self.document(&file.text) };
                let next = bounds.get(bounds.partition_point(|&bound| bound <= start));
                self.document(&file.text[start..next.copied().unwrap_or(file.text.len())])
            });
            documents.push((row, body.clone()));
        }
        documents
    }

    /// Each document's score, as a share of the highest.
    fn bm25(&self, documents: &[Document]) -> Vec<f64> {
        let mut document_counts = vec![0.0; self.words.len()];
        for &(word, _) in documents.iter().flat_map(|document| &document.hits) {
            document_counts[word as usize] += 1.0;
        }
        let count = documents.len() as f64;
        // The inverse document frequency, which is higher for a rarer word.
        let idf: Vec<f64> =
            document_counts.iter().map(|n| ((count - n + 0.5) / (n + 0.5)).ln_1p()).collect();
        let mean_length = documents.iter().map(|own| own.length as f64).sum::<f64>() / count;
        let score = |document: &Document| {
            let relative_length = document.length as f64 / mean_length;
            let damping = SATURATION * (1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * relative_length);
            let mut score = 0.0;
            for &(word, times) in &document.hits {
                let times = f64::from(times);
                score += idf[word as usize] * times * (SATURATION + 1.0) / (times + damping);
            }
            score
        };
        shares_of_highest(documents.iter().map(score).collect())
    }
}

/// Where each of the names first stands in the text as a whole identifier.
fn first_mentions<'a>(
    text: &str,
    names: impl Iterator<Item = &'a str>,
) -> FxHashMap<&'a str, Option<usize>> {
    let mut starts: FxHashMap<&str, Option<usize>> = names.map(|name| (name, None)).collect();
    let is_separator =
        |byte: &u8| byte.is_ascii() && !byte.is_ascii_alphanumeric() && *byte != b'_';
    let mut at = 0;
    for identifier in text.as_bytes().split(is_separator) {
        if !identifier.is_empty()
            && let Some(start) = starts.get_mut(&text[at..at + identifier.len()])
        {
            start.get_or_insert(at);
        }
        at += identifier.len() + 1;
    }
    starts
}

fn shares_of_highest(mut scores: Vec<f64>) -> Vec<f64> {
    let highest = highest(&scores).max(f64::MIN_POSITIVE);
    scores.iter_mut().for_each(|score| *score /= highest);
    scores
}

#[cfg(test)]
mod tests {
    use super::*;

    fn diff(text: &str) -> Diff {
        let mut diff = Diff::default();
        diff.add(text);
        diff
    }

    #[test]
    fn names_score_as_the_formula_says() {
        let tests = ["cart_total", "cart_empty", "login_user_name_long"].map(Arc::from);
        // Both have two words, so only rarity counts: `cart` is in two names and `total` in one.
        let (cart, total) = ((1.5_f64 / 2.5).ln_1p(), (2.5_f64 / 1.5).ln_1p());
        let scores = diff("fn cartTotals()").match_names(&tests);
        assert!((scores[1] - cart / (cart + total)).abs() < 1e-12);
        assert_eq!([scores[0], scores[2]], [1.0, 0.0]);
    }

    #[test]
    fn a_test_s_own_body_counts_and_not_its_neighbour_s() {
        let tests = ["m::test_one", "m::test_two[1]", "other::test_three"].map(Arc::from);
        let text = "def test_one():\n  pay()\ndef test_two():\n  refund()\n".to_owned();
        let sources = [SourceFile { text, rows: vec![0, 1] }];
        assert_eq!(diff("refund").similarity(&tests, &sources).unwrap(), [0.0, 1.0, 0.0]);
    }
}
