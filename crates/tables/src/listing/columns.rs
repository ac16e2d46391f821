//! Finds the column of values in a table `[id,]value[,group]`, and those that may be its ids.

use crate::column::{Column, Kind};
use crate::data::Data;
use crate::error::{Error, listed};
use crate::options::{ColumnOptions, NamedId};
use crate::table::{Header, Table};
use crate::{header, names};

/// What a listing's values are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Labels,
    Groups,
}

/// A table with a value for each of some items.
#[derive(Clone)]
pub(crate) struct Listing {
    pub(crate) table: Table,
    value: usize,
    group: Option<usize>,
    /// The columns that may hold the items' ids.
    pub(super) id_columns: Vec<usize>,
    /// Whether the user chose among them.
    pub(crate) has_named_ids: bool,
}

impl Listing {
    /// Reads the columns that may have a role. `is_value` tells a first row of data from a name,
    /// and the columns called one of `taken` have another role.
    pub(crate) fn read(
        data: Data<'_>,
        role: Role,
        is_value: &dyn Fn(&str) -> bool,
        taken: &dyn Fn(&str) -> bool,
        options: &ColumnOptions,
    ) -> Result<Self, Error> {
        let label_column = options.label_column.clone().filter(|_| role == Role::Labels);
        let chosen = data.column.clone().or(label_column);
        let mut source = data.into_source()?;
        if starts_with_data(&source.head(), is_value, options) {
            source.set_header(false);
        }
        let head = source.head();
        let value = match chosen.filter(|_| head.has_header()) {
            Some(name) => head.column(&name)?,
            None => value_column(&head, role, options)?,
        };
        let group = group_column(&head)?.filter(|&group| group != value);
        let named = options.id_in(&head)?;
        let id_columns: Vec<usize> = match named {
            Some(NamedId::Column(column)) => vec![column.position()],
            Some(NamedId::None) => Vec::new(),
            None => {
                let is_free = |column: &Column<'_>| {
                    ![Some(value), group].contains(&Some(*column)) && !taken(column.name())
                };
                possible_ids(&head).filter(is_free).map(Column::position).collect()
            }
        };
        let (value, group) = (value.position(), group.map(Column::position));
        let mut positions: Vec<_> =
            id_columns.iter().copied().chain([value]).chain(group).collect();
        positions.sort_unstable();
        positions.dedup();
        let table = source.read(&positions)?;
        Ok(Self { table, value, group, id_columns, has_named_ids: named.is_some() })
    }

    /// One column of a table, whose rows go by position.
    pub(crate) fn of_column(table: Table, value: usize) -> Self {
        Self { table, value, group: None, id_columns: Vec::new(), has_named_ids: false }
    }

    /// Decides a doubtful first row, now that the number of items is known.
    pub(crate) fn settle(mut self, items: usize, options: &ColumnOptions) -> Result<Self, Error> {
        if self.table.header() == Header::Doubtful {
            let (origin, rows) = (self.table.origin(), self.table.rows());
            // In one column, any other count is an error of its own.
            let word = options.header.or(self.id_columns.is_empty().then_some(false));
            if header::settle(origin, rows, Some(items), word)? {
                self.table = self.table.with_first_row_as_header();
            }
        }
        Ok(self)
    }

    /// The number of rows, if they go by position and every line that was read is certainly one.
    pub(crate) fn certain_rows(&self) -> Option<usize> {
        let is_certain = self.table.header() != Header::Doubtful
            && self.table.origin().inner_blank_lines().is_empty();
        (is_certain && self.id_columns.is_empty()).then(|| self.table.rows())
    }

    pub(crate) fn values(&self) -> Column<'_> {
        self.table.at(self.value)
    }

    pub(crate) fn groups(&self) -> Option<Column<'_>> {
        self.group.map(|position| self.table.at(position))
    }
}

fn starts_with_data(
    head: &Table,
    is_value: &dyn Fn(&str) -> bool,
    options: &ColumnOptions,
) -> bool {
    let is_lone_value = head.every_column().len() == 1 && is_value(head.at(0).name());
    head.has_header()
        && !header::is_plainly_named(head)
        && options.header.map_or(is_lone_value, |has_header| !has_header || is_lone_value)
}

fn group_column(head: &Table) -> Result<Option<Column<'_>>, Error> {
    match head.has_header() {
        true => head.find_role(names::GROUP, "as --groups FILE:NAME"),
        false => Ok(head.columns().nth(2)),
    }
}

/// The column with a usual name, or else the only one beside the id.
fn value_column<'t>(
    head: &'t Table,
    role: Role,
    options: &ColumnOptions,
) -> Result<Column<'t>, Error> {
    let (named, name, option) = match role {
        Role::Labels => (label_column(head)?, "label", "with --label-column"),
        Role::Groups if head.has_header() => (group_column(head)?, "group", "as FILE:NAME"),
        Role::Groups => (None, "group", "as FILE:NAME"),
    };
    if let Some(column) = named {
        return Ok(column);
    }
    let group = group_column(head)?;
    let id = match options.id_in(head)? {
        Some(NamedId::Column(column)) => Some(column),
        _ => None,
    };
    let is_export = is_label_studio(head);
    let others = head.columns().filter(|&column| {
        let has_other_role = [id, group].contains(&Some(column));
        let is_detail = is_export && is_export_detail(column);
        !has_other_role && !is_detail
    });
    let is_value = |column: &Column<'_>| {
        ![names::RESULT, names::MEASURE].iter().any(|role| names::is_among(column.name(), role))
            && !names::says_input(column.name())
    };
    let only = match others.collect::<Vec<_>>()[..] {
        [only] => Some(only),
        [first, second] if id.is_none() && names::says_input(second.name()) => Some(first),
        [_, second] if id.is_none() => Some(second),
        _ => None,
    };
    only.filter(|column| is_value(column) || head.columns().count() == 1).ok_or_else(|| {
        let columns = listed(&head.columns().map(Column::name).collect::<Vec<_>>());
        let message = format!("no column is called `{name}`; name one of {columns} {option}");
        head.origin().whole().invalid(message)
    })
}

fn label_column(head: &Table) -> Result<Option<Column<'_>>, Error> {
    const OPTION: &str = "with --label-column";
    match (head.find_role(names::LABEL, OPTION)?, head.find(names::TRUTH)?) {
        (Some(label), Some(truth)) if label != truth => {
            Err(head.ambiguous(&[label, truth], "label", OPTION))
        }
        (label, truth) => Ok(label.or(truth)),
    }
}

fn possible_ids(head: &Table) -> impl Iterator<Item = Column<'_>> {
    let (is_export, first) = (is_label_studio(head), head.columns().next());
    let may_identify = move |column: &Column<'_>| {
        let says_input = names::says_input(column.name());
        let has_other_role = names::has_known_role(column.name()) && !says_input;
        let fits = match column.kind() {
            Kind::Text => true,
            Kind::Whole => says_input || Some(*column) == first,
            Kind::Fractional | Kind::Empty => says_input,
            Kind::List => false,
        };
        fits && !has_other_role && !(is_export && is_export_detail(*column))
    };
    head.index().into_iter().chain(head.columns().filter(may_identify))
}

fn is_label_studio(head: &Table) -> bool {
    head.columns().any(|column| names::is_among(column.name(), names::LABEL_STUDIO))
}

/// Whether a column of a Label Studio export is about the task, and not from the user's data.
fn is_export_detail(column: Column<'_>) -> bool {
    let name = column.name();
    names::is_among(name, names::LABEL_STUDIO)
        || ["id", "annotator", "created_at", "updated_at", "file_upload"].contains(&name)
        || name.starts_with("annotations.")
}
