//! Text for a person at a terminal.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, Write};

use faultrank::io::{Records, Value};
use unicode_width::UnicodeWidthStr;

/// `text` with escapes in place of characters that would move the cursor, recolour or reorder it.
pub(crate) fn harmless(text: &str) -> Cow<'_, str> {
    let acts =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(acts) {
        return text.into();
    }
    let shown = |c: char| if acts(c) { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(shown).collect()
}

/// Writes `kind: message` to standard error.
pub(crate) fn tell(kind: &str, message: impl Display) {
    let message = message.to_string();
    let lines: Vec<_> = message.lines().map(harmless).collect();
    // If standard error is closed there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{kind}: {}", lines.join("\n  "));
}

/// Writes aligned columns: text to the left, and numbers, rounded, to the right.
pub(crate) fn write_table(records: &Records<'_>, out: &mut dyn Write) -> io::Result<()> {
    let columns: Vec<Vec<String>> =
        (0..records.header().len()).map(|column| padded_column(records, column)).collect();
    (0..records.rows().len() + 2).try_for_each(|line| {
        let cells: Vec<&str> = columns.iter().map(|column| column[line].as_str()).collect();
        writeln!(out, "{}", cells.join("  ").trim_end())
    })
}

/// A column's name, a rule and its cells, all of one width.
fn padded_column(records: &Records<'_>, column: usize) -> Vec<String> {
    let values = records.rows().map(|row| &row[column]);
    let size = |value: &Value<'_>| if let Value::Number(x) = value { x.abs() } else { 0.0 };
    let largest = values.clone().map(size).fold(0.0, f64::max);
    let decimals = [1000.0, 100.0, 10.0].iter().filter(|&&bound| largest < bound).count() + 1;
    let show = |value: &Value<'_>| match *value {
        Value::Text(ref text) => harmless(text).into_owned(),
        Value::Integer(integer) => integer.to_string(),
        Value::Number(x)
            if x != 0.0 && !(0.1f64.powi(decimals as i32)..1e12).contains(&x.abs()) =>
        {
            format!("{x:.1e}")
        }
        Value::Number(x) => format!("{x:.decimals$}"),
        Value::Missing => String::new(),
    };
    let mut cells = vec![harmless(&records.header()[column]).into_owned(), String::new()];
    cells.extend(values.clone().map(show));
    let width = cells.iter().map(|cell| cell.width()).max().unwrap_or(0);
    cells[1] = "─".repeat(width);
    let is_text = values.into_iter().any(|value| matches!(value, Value::Text(_)));
    for cell in &mut cells {
        let padding = " ".repeat(width.saturating_sub(cell.width()));
        cell.insert_str(if is_text { cell.len() } else { 0 }, &padding);
    }
    cells
}
