//! Numbers and names as a reader wants them.

/// Stands for a value that is undefined or missing.
pub const UNDEFINED: &str = "–";

/// A number to about three figures: `0.0123`, `12.3`, `1,234`, `1.2e−9`.
pub fn number(value: f64) -> String {
    match value.abs() {
        size if size.is_nan() => UNDEFINED.into(),
        size if size != 0.0 && !(1e-4..1e12).contains(&size) => {
            format!("{value:.1e}").replace('-', "−")
        }
        size if size.fract() == 0.0 => fixed(value, 0),
        size => fixed(value, (2.0 - size.log10().floor()).max(0.0) as usize),
    }
}

/// A number with this many decimals, and commas between its thousands.
pub fn fixed(value: f64, decimals: usize) -> String {
    if !value.is_finite() {
        return number(value);
    }
    let mut text = format!("{:.decimals$}", value.abs());
    let whole = text.find('.').unwrap_or(text.len());
    (1..whole).rev().skip(2).step_by(3).for_each(|at| text.insert(at, ','));
    if value < 0.0 && text.contains(|digit| ('1'..='9').contains(&digit)) {
        text.insert(0, '−');
    }
    text
}

/// A count with commas between its thousands.
pub fn count(count: usize) -> String {
    fixed(count as f64, 0)
}

/// A share of 1 as a percentage with this many decimals.
pub fn percent(share: f64, decimals: usize) -> String {
    if share.is_nan() { UNDEFINED.into() } else { fixed(100.0 * share, decimals) + "%" }
}

/// A formatted number with `+` before it, unless it is negative or undefined.
pub fn signed(formatted: String) -> String {
    if formatted.starts_with(|c: char| c.is_ascii_digit()) {
        format!("+{formatted}")
    } else {
        formatted
    }
}

/// `text` in at most `length` characters. The middle goes, since names tend to differ at their ends.
pub fn shortened(text: &str, length: usize) -> String {
    let characters: Vec<char> = text.chars().collect();
    if characters.len() <= length {
        return text.into();
    }
    let kept = length.saturating_sub(1);
    let (head, tail) =
        (&characters[..kept / 3], &characters[characters.len() - (kept - kept / 3)..]);
    head.iter().chain(&['…']).chain(tail).collect()
}

/// `markup` without the characters that XML forbids even when escaped, or that reorder text.
pub(crate) fn printable(markup: &str) -> String {
    let is_forbidden = |c: char| {
        (c.is_control() && !c.is_ascii_whitespace())
            || matches!(c, '\u{c}' | '\u{fffe}' | '\u{ffff}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    markup.replace(is_forbidden, "\u{fffd}")
}
