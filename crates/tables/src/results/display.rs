//! Results as text for a person at a terminal.

use std::borrow::Cow;
use std::fmt;

use unicode_width::UnicodeWidthStr;

use super::records::{Records, Value};

/// `text` with escapes in place of characters that would move the cursor, recolour or reorder it.
pub fn harmless(text: &str) -> Cow<'_, str> {
    let acts =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(acts) {
        return text.into();
    }
    let shown = |c: char| if acts(c) { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(shown).collect()
}

/// Aligned columns: text to the left, and numbers, rounded, to the right.
impl fmt::Display for Records<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let columns: Vec<Vec<String>> =
            (0..self.header().len()).map(|column| padded_column(self, column)).collect();
        for line in 0..self.rows().len() + 2 {
            let cells: Vec<&str> = columns.iter().map(|column| column[line].as_str()).collect();
            writeln!(f, "{}", cells.join("  ").trim_end())?;
        }
        Ok(())
    }
}

/// A column's name, a rule and its cells, all of one width.
fn padded_column(records: &Records<'_>, column: usize) -> Vec<String> {
    let values = records.rows().map(|row| &row[column]);
    let size = |value: &Value<'_>| if let Value::Number(x) = value { x.abs() } else { 0.0 };
    let largest = values.clone().map(size).fold(0.0, f64::max);
    let decimals = [1000.0, 100.0, 10.0].iter().filter(|&&bound| largest < bound).count() + 1;

    let mut cells = vec![harmless(&records.header()[column]).into_owned(), String::new()];
    cells.extend(values.clone().map(|value| rounded(value, decimals)));
    let width = cells.iter().map(|cell| cell.width()).max().unwrap_or(0);
    cells[1] = "─".repeat(width);
    let is_text = values.into_iter().any(|value| matches!(value, Value::Text(_) | Value::Bool(_)));
    for cell in &mut cells {
        let padding = " ".repeat(width.saturating_sub(cell.width()));
        cell.insert_str(if is_text { cell.len() } else { 0 }, &padding);
    }
    cells
}

fn rounded(value: &Value<'_>, decimals: usize) -> String {
    let legible = 0.1_f64.powi(decimals as i32)..1e12;
    match *value {
        Value::Text(ref text) => harmless(text).into_owned(),
        Value::Integer(integer) => integer.to_string(),
        Value::Number(x) if x != 0.0 && !legible.contains(&x.abs()) => format!("{x:.1e}"),
        Value::Number(x) => format!("{x:.decimals$}"),
        Value::Bool(truth) => truth.to_string(),
        Value::Missing => String::new(),
    }
}
