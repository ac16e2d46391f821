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
    /// Reads the columns that may have a role. `is_value` says whether a text is one of the
    /// values, such as a class's name, and so no header. `has_other_role` says whether a column of
    /// that name is already used for something else, and so holds no ids.
    pub(crate) fn read(
        data: Data<'_>,
        role: Role,
        is_value: &dyn Fn(&str) -> bool,
        has_other_role: &dyn Fn(&str) -> bool,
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
                    ![Some(value), group].contains(&Some(*column)) && !has_other_role(column.name())
                };
                possible_ids(&head).filter(is_free).map(Column::position).collect()
            }
        };
        let value = value.position();
        let group = group.map(Column::position);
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
            // Without ids, a count that fits neither reading is refused by the join, so need not
            // be asked about here.
            let has_header = options.header.or(self.id_columns.is_empty().then_some(false));
            if header::settle(self.table.origin(), self.table.rows(), Some(items), has_header)? {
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

/// Whether what the reader took for a header is data: the user says so, or it is a lone value.
fn starts_with_data(
    head: &Table,
    is_value: &dyn Fn(&str) -> bool,
    options: &ColumnOptions,
) -> bool {
    let is_lone_value = head.every_column().len() == 1 && is_value(head.at(0).name());
    let may_be_data = head.has_header() && !header::is_plainly_named(head);
    may_be_data && (is_lone_value || options.header == Some(false))
}

/// The column with a usual name or, without a header, the third of `id,value,group`.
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
    if let Some(column) = only_remaining_column(head, options)? {
        return Ok(column);
    }
    let columns = listed(&head.columns().map(Column::name).collect::<Vec<_>>());
    let message = format!("no column is called `{name}`; name one of {columns} {option}");
    Err(head.origin().whole().invalid(message))
}

/// The one column that is left beside the id and the group, unless it is named as something else.
fn only_remaining_column<'t>(
    head: &'t Table,
    options: &ColumnOptions,
) -> Result<Option<Column<'t>>, Error> {
    let group = group_column(head)?;
    let named_id = match options.id_in(head)? {
        Some(NamedId::Column(column)) => Some(column),
        _ => None,
    };
    let mut remaining: Vec<_> = head.columns().collect();
    remaining.retain(|&column| Some(column) != named_id && Some(column) != group);
    if is_label_studio(head) {
        remaining.retain(|&column| !is_export_detail(column));
    }
    let column = match remaining[..] {
        [only] => only,
        // One of two is the id: the first, unless the second is named as one.
        [first, second] if named_id.is_none() => {
            if names::says_input(second.name()) {
                first
            } else {
                second
            }
        }
        _ => return Ok(None),
    };
    let is_named_as_something_else = names::is_among(column.name(), names::RESULT)
        || names::is_among(column.name(), names::MEASURE)
        || names::says_input(column.name());
    Ok((!is_named_as_something_else || head.columns().count() == 1).then_some(column))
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

/// The index, and the columns whose name and content could be those of ids.
fn possible_ids(head: &Table) -> impl Iterator<Item = Column<'_>> {
    let is_export = is_label_studio(head);
    let first = head.columns().next();
    let columns = head.columns().filter(move |&column| {
        may_hold_ids(column, Some(column) == first) && !(is_export && is_export_detail(column))
    });
    head.index().into_iter().chain(columns)
}

fn may_hold_ids(column: Column<'_>, is_first: bool) -> bool {
    let is_named_as_id = names::says_input(column.name());
    if names::has_known_role(column.name()) && !is_named_as_id {
        return false;
    }
    match column.kind() {
        Kind::Text => true,
        Kind::Whole => is_named_as_id || is_first,
        Kind::Fractional | Kind::Empty => is_named_as_id,
        Kind::List => false,
    }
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
