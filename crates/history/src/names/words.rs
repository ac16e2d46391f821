//! Splits identifiers into words, in any casing style.

/// A word's hash, which ignores case and a plural `s`. Only hashes are ever compared or kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Word(u64);

impl Word {
    /// FNV-1a.
    const fn of(word: &str) -> Self {
        let bytes = match word.as_bytes() {
            [singular @ .., b's'] if !singular.is_empty() => singular,
            bytes => bytes,
        };
        let (mut hash, mut at) = (0xcbf2_9ce4_8422_2325_u64, 0);
        while at < bytes.len() {
            hash = (hash ^ bytes[at].to_ascii_lowercase() as u64).wrapping_mul(0x100_0000_01b3);
            at += 1;
        }
        Self(hash)
    }
}

/// Words that are in the names of tests and files whatever they are about.
const FILLERS: [Word; 8] = [
    Word::of("test"),
    Word::of("spec"),
    Word::of("src"),
    Word::of("lib"),
    Word::of("mod"),
    Word::of("main"),
    Word::of("index"),
    Word::of("init"),
];

/// Hands `visit` each word of a text. A capital starts a word in `parseUrl`, and the last of
/// several does in `URLParser`.
pub(crate) fn for_each_word(text: &str, mut visit: impl FnMut(Word)) {
    let bytes = text.as_bytes();
    let mut start = 0;
    for (at, &byte) in bytes.iter().enumerate() {
        if byte.is_ascii() && !byte.is_ascii_alphanumeric() {
            if start < at {
                visit(Word::of(&text[start..at]));
            }
            start = at + 1;
        } else if byte.is_ascii_uppercase() && start < at {
            let precedes_small = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
            if precedes_small || !bytes[at - 1].is_ascii_uppercase() {
                visit(Word::of(&text[start..at]));
                start = at;
            }
        }
    }
    if start < bytes.len() {
        visit(Word::of(&text[start..]));
    }
}

/// The distinct words of a name but for fillers such as `test`, sorted.
pub(crate) fn distinctive_words(name: &str) -> Vec<Word> {
    let mut words = Vec::new();
    for_each_word(name, |word| words.push(word));
    words.retain(|word| !FILLERS.contains(word));
    words.sort_unstable();
    words.dedup();
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_split_in_every_casing_style() {
        let mut expected = ["host", "ipv6", "parser", "read", "url", "zé"].map(Word::of);
        expected.sort();
        assert_eq!(distinctive_words("URLParserTest::reads_ipv6-hosts zé"), expected);
    }
}
