//! Keeps text from running as a spreadsheet formula, in a way that the reader can undo.
//!
//! The writer puts an apostrophe before such text, and before text that already has apostrophes
//! before such text. So the reader can always take exactly one away.

/// Whether `text` must be written with an apostrophe before it.
pub(super) fn needs_guard(text: &str) -> bool {
    let bare = text.trim_start_matches(|c: char| c == '\'' || c.is_whitespace());
    match bare.as_bytes().first() {
        Some(b'=' | b'@') => true,
        Some(b'+' | b'-') => !bare.parse().is_ok_and(f64::is_finite),
        _ => false,
    }
}

/// `cell` without the apostrophe that the writer added, if it did.
pub(super) fn unguard(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| needs_guard(text)).unwrap_or(cell)
}
