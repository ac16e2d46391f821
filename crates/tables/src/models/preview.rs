//! Shows an importer the table that its model will score.

use std::collections::BTreeSet;

use faultrank_core::Columns;
use faultrank_rankers::import::Preview;

use super::rows::first_row_has_names;
use crate::column::Column;
use crate::number;
use crate::table::Table;

impl Preview for Table {
    fn distinct_values(&self, columns: &Columns, column: usize) -> Vec<String> {
        if first_row_has_names(self, columns) {
            return self.with_first_row_as_header().distinct_values(columns, column);
        }
        let found = match columns.is_named() && self.has_header() {
            true => self.find(&[&columns.name(column)]).ok().flatten(),
            false => self.columns().nth(column).filter(|_| self.columns().count() == columns.len()),
        };
        found.map_or_else(Vec::new, distinct_values)
    }
}

/// A decimal comma becomes a point, so that the importer can read the number.
fn distinct_values(column: Column<'_>) -> Vec<String> {
    let texts: BTreeSet<&str> = column.texts().filter(|text| !number::is_missing(text)).collect();
    let plain = texts.into_iter().map(|text| match number::number(text, column.mark()) {
        Ok(number) if text.contains(',') => number.to_string(),
        _ => text.to_owned(),
    });
    plain.collect()
}
