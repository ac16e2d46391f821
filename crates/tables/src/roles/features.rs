//! Chooses the columns of features: all that there are, or those that a model needs.

use std::collections::{HashMap, HashSet};

use faultrank_core::Columns;

use super::choice::{Choice, list_column};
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
    let is_word = |&row: &usize| column.any_number(row).is_err();
    match (column.kind() == Kind::Text).then(|| (0..column.rows()).find(is_word)).flatten() {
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
    let (mut exact, mut alike) = (HashMap::new(), HashMap::new());
    for column in head.columns() {
        exact.entry(column.name()).or_insert_with(Vec::new).push(column);
        alike
            .entry(String::from_iter(names::folded(column.name())))
            .or_insert_with(Vec::new)
            .push(column);
    }
    let (mut values, mut seen) = (Vec::new(), HashSet::new());
    for name in wanted.names() {
        let list = name.strip_suffix(']').and_then(|name| name.rsplit_once('['));
        let found = exact
            .get(&*name)
            .or_else(|| alike.get(&String::from_iter(names::folded(&name))))
            .or_else(|| exact.get(list?.0));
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
    let id = id.map(|id| super::choice::IdColumn { is_presumed: false, ..id });
    Ok(Choice::among(&[], &values, id))
}

pub(super) fn without<'t>(columns: &[Column<'t>], taken: &[Column<'t>]) -> Vec<Column<'t>> {
    let taken: HashSet<usize> = taken.iter().map(|column| column.position()).collect();
    columns.iter().copied().filter(|column| !taken.contains(&column.position())).collect()
}
