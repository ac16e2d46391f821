//! Numbers and names as a reader wants them.

use faultrank_core::text::{Precision, is_control, rounded};

/// Stands for a value that is undefined or missing.
pub(crate) const UNDEFINED: &str = "–";

/// A number to about three figures: `0.0123`, `12.3`, `1,234`, `1.2e−9`.
pub(crate) fn number(value: f64) -> String {
    if value.is_nan() {
        UNDEFINED.into()
    } else {
        typeset(&rounded(value, Precision::Significant(3)))
    }
}

/// A number with this many decimals, however small it is.
pub(crate) fn fixed(value: f64, decimals: usize) -> String {
    if value.is_finite() { typeset(&format!("{value:.decimals$}")) } else { number(value) }
}

/// A number in ASCII, with commas between its thousands and true minus signs. Zero gets no sign.
fn typeset(ascii: &str) -> String {
    let unsigned = ascii.trim_start_matches('-');
    let whole_digits = unsigned.bytes().take_while(u8::is_ascii_digit).count();
    let is_zero = unsigned.chars().all(|character| matches!(character, '0' | '.'));
    let mut text = String::from(if ascii.starts_with('-') && !is_zero { "−" } else { "" });
    for (position, character) in unsigned.chars().enumerate() {
        if (1..whole_digits).contains(&position) && (whole_digits - position).is_multiple_of(3) {
            text.push(',');
        }
        text.push(if character == '-' { '−' } else { character });
    }
    text
}

/// A count with commas between its thousands.
pub(crate) fn count(count: usize) -> String {
    fixed(count as f64, 0)
}

/// A share of 1 as a percentage with this many decimals.
pub(crate) fn percent(share: f64, decimals: usize) -> String {
    if share.is_nan() { UNDEFINED.into() } else { fixed(100.0 * share, decimals) + "%" }
}

/// A formatted number with `+` before it, unless it is negative or undefined.
pub(crate) fn signed(formatted: String) -> String {
    if formatted.starts_with(|c: char| c.is_ascii_digit()) {
        format!("+{formatted}")
    } else {
        formatted
    }
}

/// `text` in at most `length` characters. The middle goes, since names tend to differ at their ends.
pub(crate) fn shortened(text: &str, length: usize) -> String {
    let characters: Vec<char> = text.chars().collect();
    if characters.len() <= length {
        return text.into();
    }
    let kept = length.saturating_sub(1);
    let head = &characters[..kept / 3];
    let tail = &characters[characters.len() - (kept - head.len())..];
    head.iter().chain(&['…']).chain(tail).collect()
}

/// `markup` without the characters that XML forbids even when escaped, or that reorder text.
pub(crate) fn printable(markup: &str) -> String {
    let is_forbidden = |character| match character {
        '\t' | '\n' | '\r' => false,
        '\u{fffe}' | '\u{ffff}' => true,
        _ => is_control(character),
    };
    markup.replace(is_forbidden, "\u{fffd}")
}
