//! Chooses the columns of features: all that there are, or those that a model needs.

use std::collections::{HashMap, HashSet};

use faultrank_core::Columns;

use super::choice::{Choice, IdColumn, list_column};
use super::id;
use crate::column::{Column, Kind};
use crate::error::Error;
use crate::options::ColumnOptions;
use crate::table::Table;
use crate::{names, number};

/// Every column but the id and the `outcomes`, unless some are named as the `aliases` say: a list
/// called `embedding`, or columns called `emb_0`, `emb_1` and so on.
pub(crate) fn all(
    head: &Table,
    chosen: Option<&str>,
    aliases: &[&str],
    outcomes: &[&str],
    options: &ColumnOptions,
) -> Result<Choice, Error> {
    let mut excluded = Vec::new();
    // pandas calls a nameless series `0`, as it does the first of nameless columns.
    for name in outcomes.iter().filter(|name| !name.is_empty() && !number::is_number(name)) {
        excluded.extend(head.find(&[name])?);
    }
    let free: Vec<_> = head.columns().filter(|column| !excluded.contains(column)).collect();
    let named = match chosen {
        Some(name) => vec![head.column(name)?],
        None => named_as(head, &free, aliases)?,
    };
    if !named.is_empty() {
        return Ok(Choice::among(&[], &named, id::find(head, &without(&free, &named), options)?));
    }
    let id = id::find(head, &free, options)?;
    let is_id = |column: &Column<'_>| id.is_some_and(|id| id.position == column.position());
    let values: Vec<_> = free.into_iter().filter(|column| !is_id(column)).collect();
    // Among a user's own features, text is a category.
    if aliases != names::FEATURES {
        values.iter().try_for_each(|&column| check_numeric(column))?;
    }
    Ok(Choice::among(&excluded, &values, id))
}

/// The list, or the family of columns, that is named after what is wanted. Empty if there is none.
fn named_as<'t>(
    head: &'t Table,
    free: &[Column<'t>],
    aliases: &[&str],
) -> Result<Vec<Column<'t>>, Error> {
    if aliases == names::FEATURES {
        // Features of the user's own may be any mix of lists and plain columns.
        let list = head.find(aliases)?.filter(|column| column.kind() == Kind::List);
        return Ok(Vec::from_iter(list));
    }
    let has_prefix = |column: &Column<'_>| match names::split_prefix(column.name()) {
        (_, "") => false,
        (prefix, _) => names::is_among(prefix, aliases),
    };
    let family: Vec<_> = free.iter().copied().filter(has_prefix).collect();
    if family.len() > 1 { Ok(family) } else { list_column(head, aliases).map(Vec::from_iter) }
}

fn check_numeric(column: Column<'_>) -> Result<(), Error> {
    if column.kind() != Kind::Text {
        return Ok(());
    }
    match (0..column.rows()).find(|&row| column.any_number(row).is_err()) {
        Some(row) => Err(column.unexpected(
            row,
            "a number; remove this column of text, or if it holds the ids name it with --id-column",
        )),
        None => Ok(()),
    }
}

/// The columns with the `wanted` names, in that order. The others may hold anything.
pub(crate) fn of_model(
    head: &Table,
    wanted: &Columns,
    options: &ColumnOptions,
) -> Result<Choice, Error> {
    // Indexed, since a search for each of 20,000 names would take quadratic time.
    let mut by_name = HashMap::<&str, Vec<Column<'_>>>::new();
    let mut by_folded_name = HashMap::<String, Vec<Column<'_>>>::new();
    for column in head.columns() {
        by_name.entry(column.name()).or_default().push(column);
        by_folded_name.entry(names::folded(column.name()).collect()).or_default().push(column);
    }
    let mut values = Vec::new();
    let mut seen = HashSet::new();
    for name in wanted.names() {
        let found = by_name
            .get(&*name)
            .or_else(|| by_folded_name.get(&String::from_iter(names::folded(&name))))
            .or_else(|| by_name.get(list_of_item(&name)?));
        let column = match found.map(Vec::as_slice) {
            Some(&[only]) => only,
            _ => head.column(&name)?,
        };
        if seen.insert(column.position()) {
            values.push(column);
        }
    }
    let free = without(&Vec::from_iter(head.columns()), &values);
    // The ids only label the result here, so they may repeat.
    let id = id::find(head, &free, options)?;
    let id = id.map(|id| IdColumn { is_presumed: false, ..id });
    Ok(Choice::among(&[], &values, id))
}

/// `embedding` for `embedding[3]`.
fn list_of_item(name: &str) -> Option<&str> {
    let (list, _item) = name.strip_suffix(']')?.rsplit_once('[')?;
    Some(list)
}

pub(super) fn without<'t>(columns: &[Column<'t>], taken: &[Column<'t>]) -> Vec<Column<'t>> {
    let taken: HashSet<usize> = taken.iter().map(|column| column.position()).collect();
    columns.iter().copied().filter(|column| !taken.contains(&column.position())).collect()
}
