//! Results as text for a person at a terminal.

use std::fmt;

use faultrank_core::text::{Align, Precision, TextColumn, rounded, table_lines};

use super::records::{Records, Value};

/// Aligned columns: text to the left, and numbers, rounded, to the right.
impl fmt::Display for Records<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut columns = Vec::new();
        for (position, name) in self.header().iter().enumerate() {
            let values: Vec<&Value<'_>> = self.rows().map(|row| &row[position]).collect();
            columns.push(text_column(name, &values));
        }
        table_lines(&columns).try_for_each(|line| writeln!(f, "{line}"))
    }
}

fn text_column(name: &str, values: &[&Value<'_>]) -> TextColumn {
    let is_text = values.iter().any(|value| matches!(value, Value::Text(_) | Value::Bool(_)));
    let align = if is_text { Align::Left } else { Align::Right };
    let decimals = decimals_for(values);
    let mut cells = vec![name.to_owned()];
    cells.extend(values.iter().map(|value| cell(value, decimals)));
    TextColumn::new(align, cells).with_rule()
}

/// Enough decimals to show the column's largest number in about five digits.
fn decimals_for(values: &[&Value<'_>]) -> usize {
    let sizes = values.iter().filter_map(|value| match value {
        Value::Number(number) => Some(number.abs()),
        _ => None,
    });
    match sizes.fold(0.0, f64::max) {
        ..10.0 => 4,
        ..100.0 => 3,
        ..1000.0 => 2,
        _ => 1,
    }
}

fn cell(value: &Value<'_>, decimals: usize) -> String {
    match value {
        Value::Text(text) => text.to_string(),
        Value::Integer(integer) => integer.to_string(),
        Value::Number(number) => rounded(*number, Precision::Decimals(decimals)),
        Value::Bool(truth) => truth.to_string(),
        Value::Missing => String::new(),
    }
}
