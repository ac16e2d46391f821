//! Lists, as programs print them.

pub(crate) const MAX_LIST_BYTES: u64 = 256 << 20;

/// The lines that are not blank, trimmed, whatever ends them.
pub(crate) fn lines(text: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    text.split(['\n', '\r', '\0']).map(str::trim).filter(|line| !line.is_empty())
}
