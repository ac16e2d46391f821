//! The outcome of giving columns their roles.

use crate::column::{Column, Kind};
use crate::error::{Error, listed};
use crate::names;
use crate::table::Table;

/// Which columns are read, by their positions.
#[derive(Debug)]
pub(crate) struct Choice {
    pub(crate) id: Option<IdColumn>,
    /// The columns of the matrix, in its order.
    pub(crate) values: Vec<usize>,
    /// The names of the columns that the user may have expected among the values.
    pub(crate) left_out: Vec<String>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct IdColumn {
    pub(crate) position: usize,
    /// Whether it was taken only because its first cells all differ. The rest must then differ too.
    pub(crate) is_presumed: bool,
}

impl IdColumn {
    pub(super) fn certain(column: Column<'_>) -> Self {
        Self { position: column.position(), is_presumed: false }
    }

    pub(super) fn presumed(column: Column<'_>) -> Self {
        Self { position: column.position(), is_presumed: true }
    }
}

impl Choice {
    /// The `values` and the id, with the rest of the columns that are `offered` left out.
    pub(crate) fn among(
        offered: &[Column<'_>],
        values: &[Column<'_>],
        id: Option<IdColumn>,
    ) -> Self {
        let values: Vec<usize> = values.iter().map(|column| column.position()).collect();
        let mut used: Vec<usize> = values.iter().copied().chain(id.map(|id| id.position)).collect();
        used.sort_unstable();
        let unused =
            offered.iter().filter(|column| used.binary_search(&column.position()).is_err());
        Self { id, values, left_out: unused.map(|column| column.name().to_owned()).collect() }
    }
}

/// The column of lists that has one of these names, or else the only one that is not named for
/// another role.
pub(crate) fn list_column<'t>(
    head: &'t Table,
    aliases: &[&str],
) -> Result<Option<Column<'t>>, Error> {
    let lists: Vec<_> = head.columns().filter(|column| column.kind() == Kind::List).collect();
    let named_as = |alias: &&str| lists.iter().find(|list| names::are_alike(list.name(), alias));
    if let Some(&list) = aliases.iter().find_map(named_as) {
        return Ok(Some(list));
    }
    let roles = [names::PROBABILITIES, names::LOGITS, names::EMBEDDINGS, names::TEMPORAL];
    match lists[..] {
        [] => Ok(None),
        [only] if !roles.iter().any(|other| names::is_among(only.name(), other)) => Ok(Some(only)),
        _ => Err(head.origin().whole().invalid(format!(
            "no list is called `{}`; choose one of {} as {}:NAME",
            aliases[0],
            listed(&lists.iter().map(|list| list.name()).collect::<Vec<_>>()),
            head.path().display()
        ))),
    }
}
