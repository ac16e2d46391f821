//! What else is known about a classifier's inputs: their texts, and columns to slice them by.

use faultrank_inputs::Attribute;

use super::join::{ClassifierData, JoinedRows};
use crate::column::{Column, Kind};
use crate::data::Data;
use crate::error::{Error, listed};
use crate::ids::{Ids, Join};
use crate::listing::{self, Listing, Role};
use crate::names;
use crate::options::ColumnOptions;
use crate::reading::Reading;
use crate::table::Table;

impl ClassifierData<'_> {
    /// Gives the [`inputs`](Self::inputs) their ids, which plans and reports name them by.
    ///
    /// # Errors
    /// If an id repeats.
    pub fn with_ids(mut self) -> Result<Self, Error> {
        if let Some(names) = self.ids.names() {
            let named = self.inputs.with_ids(names);
            self.inputs = named.map_err(|cause| self.ids.origin().whole().content(cause))?;
        }
        Ok(self)
    }

    /// Each input's text, from the column that was chosen, has a usual name, or is the only one.
    ///
    /// # Errors
    /// If there is no such column, or the table does not have a row for each input.
    pub fn texts(&mut self, data: Data<'_>, options: &ColumnOptions) -> Result<Vec<String>, Error> {
        texts(data, &self.ids, &mut self.reading, options)
    }

    /// The columns of a table, or the one that was chosen, to look for slices in. Those that hold
    /// ids, labels or the classifier's outputs are left out.
    ///
    /// # Errors
    /// If there is no other column, or the table does not have a row for each input.
    pub fn attributes(
        &mut self,
        data: Data<'_>,
        options: &ColumnOptions,
    ) -> Result<Vec<Attribute>, Error> {
        let chosen = data.column.clone();
        let table = data.into_table()?;
        let columns: Vec<Column<'_>> = match chosen {
            Some(name) => vec![table.column(&name)?],
            None if !table.has_header() => table.every_column().collect(),
            None => table.columns().filter(|&column| self.may_slice_by(column, options)).collect(),
        };
        // The join treats one column as the values, and looks for the ids among the others.
        let is_id = |column: &Column<'_>| names::says_input(column.name());
        let values = columns.iter().rfind(|column| !is_id(column)).or(columns.last());
        let values = values.ok_or_else(|| {
            table.origin().whole().invalid("it has no column to slice the inputs by")
        })?;
        let (rows, join) = join_details(
            &self.ids,
            &mut self.reading,
            &table,
            *values,
            "rows of metadata",
            options,
        )?;

        let mut attributes = Vec::new();
        for column in columns {
            if matches!(&join, Join::On(id) if id == column.name()) {
                continue;
            }
            let name = match column.name() {
                "" => format!("column {}", column.position() + 1),
                name => name.into(),
            };
            // A code such as a postcode would lose its leading zeros as a number.
            let is_code = |text: &str| {
                text.starts_with('0') && text[1..].starts_with(|next: char| next.is_ascii_digit())
            };
            let is_numeric = column.kind() != Kind::Text && !column.texts().any(is_code);
            attributes.push(match column.numbers() {
                Ok(numbers) if is_numeric => {
                    Attribute::numbers(name, rows.iter().map(|&row| numbers[row]))
                }
                _ => Attribute::texts(name, rows.iter().map(|&row| cell(column, row))),
            });
        }
        Ok(attributes)
    }

    fn may_slice_by(&self, column: Column<'_>, options: &ColumnOptions) -> bool {
        let name = column.name();
        let classes = self.inputs.classes();
        let is_outcome = [&names::LABEL[..1], names::TRUTH, names::RESULT]
            .iter()
            .any(|role| names::is_among(name, role))
            || options.label_column.as_ref().is_some_and(|label| names::are_alike(label, name));
        let is_output =
            column.kind() == Kind::Fractional && classes.is_named() && classes.index(name).is_ok();
        !is_outcome && !is_output && column.kind() != Kind::List
    }
}

impl JoinedRows<'_> {
    /// As [`ClassifierData::texts`].
    ///
    /// # Errors
    /// As that.
    pub fn texts(&mut self, data: Data<'_>, options: &ColumnOptions) -> Result<Vec<String>, Error> {
        texts(data, &self.ids, &mut self.reading, options)
    }
}

fn texts(
    data: Data<'_>,
    ids: &Ids,
    reading: &mut Reading,
    options: &ColumnOptions,
) -> Result<Vec<String>, Error> {
    let chosen = data.column.clone();
    let table = data.into_table()?;
    let column = match chosen {
        Some(name) => table.column(&name)?,
        None => text_column(&table)?,
    };
    let (rows, _) = join_details(ids, reading, &table, column, "texts", options)?;
    Ok(rows.into_iter().map(|row| cell(column, row).into()).collect())
}

/// The table's row for each input.
fn join_details(
    ids: &Ids,
    reading: &mut Reading,
    table: &Table,
    values: Column<'_>,
    what: &'static str,
    options: &ColumnOptions,
) -> Result<(Vec<usize>, Join), Error> {
    let data = Data::from(table.clone()).only_column(values.name());
    let listing = Listing::read(data, Role::Groups, &|_| false, &|_| false, options)?;
    let matched = listing::join(&listing, ids)?;
    let rows = matched.row_of_each(values, ids)?;
    reading.joined(rows.len(), what, matched.join.clone());
    Ok((rows, matched.join))
}

fn cell(column: Column<'_>, row: usize) -> &str {
    if column.is_missing(row) { "" } else { column.text(row) }
}

fn text_column(table: &Table) -> Result<Column<'_>, Error> {
    if let Some(column) = table.find_role(names::TEXT, "as --text FILE:NAME")? {
        return Ok(column);
    }
    let is_text =
        |column: &Column<'_>| column.kind() == Kind::Text && !names::says_input(column.name());
    match table.every_column().filter(is_text).collect::<Vec<_>>()[..] {
        [only] => Ok(only),
        _ => {
            let columns = listed(&table.columns().map(Column::name).collect::<Vec<_>>());
            let message =
                format!("no column is called `text`; name one of {columns} as --text FILE:NAME");
            Err(table.origin().whole().invalid(message))
        }
    }
}
