//! Files with one value for each item: labels, targets and groups.

use std::collections::HashMap;
use std::path::Path;

use faultrank_core::Groups;

use crate::error::listed;
use crate::npy::Opened;
use crate::table::number::{self, Mark};
use crate::{Column, Error, Ids, Place, Table};

/// What a column of labels or targets, and one of groups, may be called.
pub(crate) const LABEL: &[&str] =
    &["label", "target", "relevance", "labels", "true_label", "y_true", "class", "y"];
pub(crate) const GROUP: &[&str] = &["group", "groups", "group_id", "query", "qid", "build"];

/// A value for each of some ids, as text, from an array or from a table `[id,]value[,group]`.
pub(crate) struct Listing {
    pub(crate) ids: Ids,
    pub(crate) values: Vec<String>,
    pub(crate) groups: Option<Vec<String>>,
    /// The first two cells of the header, which may turn out to be a row of data.
    header: Option<(String, String)>,
    mark: Mark,
}

impl Listing {
    /// Reads the column with one of `names`, or else the only one beside the id. `what` is the
    /// array to take from an archive.
    pub(crate) fn read(path: &Path, what: &str, names: &[&str]) -> Result<Self, Error> {
        match Opened::new(path, what)? {
            Opened::Text(source) => Self::from_table(&Table::from_source(path, source)?, names),
            Opened::Array(array) => {
                let values = array.into_texts().map_err(|why| Place::file(path).invalid(why))?;
                let ids = Ids::new(path, values.len(), None, Vec::new());
                Ok(Self { ids, values, groups: None, header: None, mark: Mark::Point })
            }
        }
    }

    fn from_table(table: &Table, names: &[&str]) -> Result<Self, Error> {
        let columns: Vec<Column<'_>> = table.columns().collect();
        let is_headed = table.has_header();
        let group = if is_headed { table.find(GROUP)? } else { columns.get(2).copied() };
        let unnamed = match columns[..] {
            [value] | [_, value] => Some(value),
            [_, value, third] if Some(third) == group => Some(value),
            _ => None,
        };
        let value = table.find(names)?.or(unnamed).ok_or_else(|| {
            let columns: Vec<_> = columns.iter().map(|column| column.name()).collect();
            let (name, columns) = (names[0], listed(&columns));
            Place::file(table.path()).invalid(format!("call one of the columns {columns} `{name}`"))
        })?;

        let taken = [Some(value), group, table.find(LABEL)?];
        let first_free = columns.iter().copied().find(|&column| !taken.contains(&Some(column)));
        let leading = first_free.filter(|column| *column == columns[0]);
        let id = table.find(&["id"])?.or(leading).or(table.index()).or(first_free);
        Ok(Self { groups: group.map(texts), ..Self::new(table, id, value) })
    }

    /// One column of a table, whose rows go by position.
    pub(crate) fn of_column(table: &Table, value: Column<'_>) -> Self {
        Self::new(table, None, value)
    }

    fn new(table: &Table, id: Option<Column<'_>>, value: Column<'_>) -> Self {
        let lines = (0..table.rows()).map(|row| table.line(row)).collect();
        let header = (id.map_or("", Column::name).into(), value.name().into());
        Self {
            ids: Ids::new(table.path(), table.rows(), id.map(texts), lines),
            values: texts(value),
            groups: None,
            header: table.has_header().then_some(header),
            mark: value.mark(),
        }
    }

    /// For each of `items`, the row that speaks of it, if any does.
    ///
    /// Items without ids are known by their row numbers. If those are not the ids here, or there
    /// are none, rows go by position.
    pub(crate) fn rows_for(&self, items: &Ids) -> Result<Vec<Option<usize>>, Error> {
        let Some(names) = self.ids.names().filter(|_| self.goes_by_id(items)) else {
            return Ok(items.locate_in(&self.ids)?.into_iter().map(Some).collect());
        };
        if items.names() == Some(names) {
            return Ok((0..names.len()).map(Some).collect());
        }
        self.ids.check_distinct()?;
        items.check_distinct()?;
        let rows: HashMap<&str, usize> = names.iter().map(String::as_str).zip(0..).collect();
        let found: Vec<_> =
            (0..items.rows()).map(|item| rows.get(&*items.get(item)).copied()).collect();
        let is_header =
            |item: usize| self.header.as_ref().is_some_and(|(id, _)| *id == items.get(item));
        if (0..items.rows()).any(|item| found[item].is_none() && is_header(item)) {
            let message = "the first row is data; add a header such as `id,label` above it";
            return Err(Place::file(self.ids.path()).invalid(message));
        }
        Ok(found)
    }

    /// Whether rows are matched to `items` by id rather than by position.
    pub(crate) fn goes_by_id(&self, items: &Ids) -> bool {
        let is_row = |name: &String| name.parse().is_ok_and(|row: usize| row < items.rows());
        self.ids.names().is_some_and(|names| {
            items.names().is_some()
                || names.len() != items.rows() && names.iter().any(is_row)
                || names.iter().all(is_row)
        })
    }

    /// [`rows_for`](Self::rows_for), where every item must have a row.
    fn row_for_each(&self, items: &Ids) -> Result<Vec<usize>, Error> {
        let rows = self.rows_for(items)?.into_iter().enumerate();
        rows.map(|(item, row)| row.ok_or_else(|| items.absent_from(item, &self.ids))).collect()
    }

    /// The number for each of `items`.
    pub(crate) fn numbers_of(&self, items: &Ids) -> Result<Vec<f64>, Error> {
        let number = |row: usize| match number::number(&self.values[row], self.mark) {
            Ok(value) if value.is_finite() => Ok(value),
            Ok(_) => Err(self.unexpected(row, "a finite number")),
            Err(expected) => Err(self.unexpected(row, expected)),
        };
        self.row_for_each(items)?.into_iter().map(number).collect()
    }

    /// The text for each of `items`.
    pub(crate) fn texts_of(&self, items: &Ids) -> Result<Vec<String>, Error> {
        Ok(self.row_for_each(items)?.into_iter().map(|row| self.values[row].clone()).collect())
    }

    /// The name of the values' column.
    pub(crate) fn name(&self) -> Option<&str> {
        self.header.as_ref().map(|(_, name)| name.as_str())
    }

    pub(crate) fn unexpected(&self, row: usize, expected: impl Into<String>) -> Error {
        let place = self.ids.place(row);
        match (&self.header, place.line) {
            (Some((_, name)), _) => place.column(name).unexpected(&self.values[row], expected),
            (None, Some(_)) => place.unexpected(&self.values[row], expected),
            (None, None) => {
                place.unexpected(&self.values[row], format!("{} (row {row})", expected.into()))
            }
        }
    }
}

fn texts(column: Column<'_>) -> Vec<String> {
    column.texts().map(str::to_owned).collect()
}

/// Groups by name. An item without one is alone in its own.
pub(crate) fn groups(names: &[String]) -> Groups {
    let key = |item: usize| Some(&names[item]).filter(|name| !number::is_missing(name)).ok_or(item);
    Groups::from_ids((0..names.len()).map(key))
}
