//! Finds the column that identifies the rows of a table of numbers.

use super::choice::IdColumn;
use crate::column::{Column, Kind};
use crate::error::Error;
use crate::names;
use crate::options::{ColumnOptions, NamedId};
use crate::table::Table;

/// The id among the columns that have no other role yet. It is the first of these:
///
/// 1. the one that the user named;
/// 2. the one called `id`;
/// 3. a first column with a name such as `index` or `image_id`;
/// 4. a column of distinct text, preferably with a name such as `file`;
/// 5. a column of distinct whole numbers with a name such as `PassengerId`;
/// 6. the index that pandas and R write.
pub(super) fn find(
    head: &Table,
    free: &[Column<'_>],
    options: &ColumnOptions,
) -> Result<Option<IdColumn>, Error> {
    Ok(match options.id_in(head)? {
        Some(NamedId::Column(column)) => Some(IdColumn::certain(column)),
        Some(NamedId::None) => None,
        None => by_name(head, free)
            .map(IdColumn::certain)
            .or_else(|| by_content(free).map(IdColumn::presumed))
            .or_else(|| head.index().map(IdColumn::certain)),
    })
}

/// Rules 2 and 3.
fn by_name<'t>(head: &Table, free: &[Column<'t>]) -> Option<Column<'t>> {
    let first = free.first().copied().filter(|&column| head.columns().next() == Some(column));
    let called_id = free.iter().copied().find(|&column| is_called_id(column, first));
    called_id.or(first.filter(|&column| leads_as_id(column)))
}

/// Rules 4 and 5.
fn by_content<'t>(free: &[Column<'t>]) -> Option<Column<'t>> {
    let rules: [fn(Column<'_>) -> bool; 3] = [
        |column| names::says_input(column.name()) && is_distinct(column, Kind::Text),
        |column| !has_other_role(column) && is_distinct(column, Kind::Text),
        |column| names::says_id(column.name()) && is_distinct(column, Kind::Whole),
    ];
    rules.into_iter().find_map(|rule| free.iter().copied().find(|&column| rule(column)))
}

/// Among fractions, a later column called `id` is one more class: Indonesian, for instance.
fn is_called_id(column: Column<'_>, first: Option<Column<'_>>) -> bool {
    column.name().eq_ignore_ascii_case("id")
        && (Some(column) == first || column.kind() != Kind::Fractional)
}

/// `ClassId` may well be a feature, so a name in that style is not enough.
fn leads_as_id(column: Column<'_>) -> bool {
    names::says_id(column.name())
        && column.kind() != Kind::Fractional
        && (!names::is_camel_case_id(column.name()) || column.is_distinct())
}

fn is_distinct(column: Column<'_>, kind: Kind) -> bool {
    column.kind() == kind && column.is_distinct()
}

/// Whether a column's name gives it a role other than naming the rows.
pub(super) fn has_other_role(column: Column<'_>) -> bool {
    names::has_known_role(column.name()) && !names::says_input(column.name())
}
