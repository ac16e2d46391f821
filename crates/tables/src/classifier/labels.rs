//! Turns tables of labels into each input's class.

use std::path::PathBuf;

use faultrank_core::Columns;
use faultrank_inputs::{Error as InputsError, Labels};

use super::classes;
use crate::column::Column;
use crate::error::{Error, listed, quoted};
use crate::ids::Ids;
use crate::listing::{Listing, Matched};
use crate::number;
use crate::table::Table;

/// Where the labels of one table are, so that a corrected one can be written in the same cell.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LabelCells {
    /// The table's file.
    pub path: PathBuf,
    /// The table, with at least the columns of its labels and ids.
    pub table: Table,
    /// The position of the labels' column.
    pub column: usize,
    /// The input that each row labels.
    pub inputs: Vec<usize>,
    /// Each row's class.
    pub classes: Vec<Option<usize>>,
}

impl LabelCells {
    pub(super) fn new(listing: &Listing, matched: &Matched, classes: Vec<Option<usize>>) -> Self {
        Self {
            path: listing.table.path().into(),
            table: listing.table.clone(),
            column: listing.values().position(),
            inputs: matched.items.iter().copied().flatten().collect(),
            classes,
        }
    }

    /// Whether every label is a number, which says nothing of the class that it stands for.
    pub(super) fn are_numbers(&self) -> bool {
        let values = self.table.at(self.column);
        let is_integers = values.typed().is_some_and(|typed| typed.kind.is_integer());
        is_integers
            || values.texts().all(|text| number::is_missing(text) || number::is_number(text))
    }
}

/// The class of each row. `are_declared` if the user gave the classes' names.
pub(super) fn parse(
    values: Column<'_>,
    classes: &Columns,
    are_declared: bool,
) -> Result<Vec<Option<usize>>, Error> {
    match as_indices(values, classes) {
        Some(labels) => Ok(labels),
        None => parse_except(values, classes, are_declared, &|_| false),
    }
}

/// The usual array of labels, read without making text of it: class numbers and −1, for classes that
/// have no names. `None` for anything else, and if it has no 0, as −1 may then be a class.
fn as_indices(values: Column<'_>, classes: &Columns) -> Option<Vec<Option<usize>>> {
    if classes.is_named() {
        return None;
    }
    let numbers = values.stored_numbers().filter(|numbers| numbers.contains(&0.0))?;
    let label = |&number: &f64| match number as usize {
        _ if number == -1.0 => Some(None),
        class => (class as f64 == number && class < classes.len()).then_some(Some(class)),
    };
    numbers.iter().map(label).collect()
}

/// The same, where the cells that `is_skipped` accepts have no class.
pub(super) fn parse_except(
    values: Column<'_>,
    classes: &Columns,
    are_declared: bool,
    is_skipped: &dyn Fn(&str) -> bool,
) -> Result<Vec<Option<usize>>, Error> {
    let is_class = |name: &String| classes.is_named() && classes.index(name).is_ok();
    let stored_names = values.value_names().filter(|names| names.iter().all(is_class));
    let text = |row| {
        if is_skipped(values.text(row)) {
            return "";
        }
        let stored =
            stored_names.and_then(|names| names.get(values.text(row).parse::<usize>().ok()?));
        stored.map_or_else(|| plain_label(values.text(row), classes), String::as_str)
    };
    let texts = || (0..values.rows()).map(text);
    let labels = Labels::from_names(texts(), classes).or_else(|cause| {
        let shorter = classes::without_prefix(classes);
        shorter.and_then(|classes| Labels::from_names(texts(), &classes).ok()).ok_or(cause)
    });
    let labels = labels.map_err(|cause| refusal(cause, values, classes))?.classes().to_vec();
    if classes.len() == 2 && !are_declared {
        check_not_signs(values, &labels)?;
    }
    Ok(labels)
}

/// A label without the words that tables use for missing values and for 0 and 1, unless a class
/// has such a name. PyTorch ignores the label −100.
fn plain_label<'a>(label: &'a str, classes: &Columns) -> &'a str {
    let plain = match label {
        "-100" | "-100.0" | "−100" | "−1" | "[]" => "",
        _ if number::is_missing(label) => "",
        _ if label.eq_ignore_ascii_case("false") => "0",
        _ if label.eq_ignore_ascii_case("true") => "1",
        _ => return label,
    };
    if !label.is_empty() && classes.index(label).is_ok() { label } else { plain }
}

/// −1 means "no label", but beside nothing except 1 it may as well be the negative class.
fn check_not_signs(values: Column<'_>, labels: &[Option<usize>]) -> Result<(), Error> {
    let is = |row: usize, sign: i64| values.integer(row).is_ok_and(|label| label == sign);
    let rows = || 0..labels.len();
    let has_only_ones = rows().all(|row| labels[row].is_none() || is(row, 1));
    match rows().find(|&row| labels[row].is_none() && is(row, -1)) {
        Some(row) if has_only_ones && labels.iter().any(Option::is_some) => {
            Err(values.place(row).invalid(
                "the labels are -1 and 1, so -1 may be a class or mean no label; say \
                 --classes=-1,1 if it is a class, and --classes 0,1 if it is not",
            ))
        }
        _ => Ok(()),
    }
}

fn refusal(cause: InputsError, values: Column<'_>, classes: &Columns) -> Error {
    let index = |hint| format!("a class from 0 to {}{hint}", classes.len().saturating_sub(1));
    let (row, expected) = match cause {
        InputsError::LabelOutOfRange { row, counted_from_one: true, .. } => {
            (row, index("; these seem to count from 1, so subtract 1 or list them with --classes"))
        }
        InputsError::LabelOutOfRange { row, .. } => (row, index(", or -1 for no label")),
        InputsError::UnknownLabel { row, .. } if values.text(row).starts_with(['[', '{']) => {
            (row, "one class; a multi-label classifier is ranked one label at a time".to_owned())
        }
        InputsError::UnknownLabel { row, .. } if classes.is_named() => {
            (row, format!("one of the classes {}", listed(&classes.names().collect::<Vec<_>>())))
        }
        InputsError::UnknownLabel { row, .. } => {
            (row, index("; to use names, give the outputs a header or list them with --classes"))
        }
        _ => return values.origin.whole().content(cause),
    };
    values.unexpected(row, expected)
}

/// Each input's class, from all the tables. A label may be repeated if it agrees.
pub(super) fn merge(tables: &[LabelCells], ids: &Ids, classes: usize) -> Result<Labels, Error> {
    let mut first: Vec<Option<(&LabelCells, usize)>> = vec![None; ids.rows()];
    for cells in tables {
        for (row, &input) in cells.inputs.iter().enumerate() {
            if cells.classes[row].is_none() {
                continue;
            }
            let (earlier, earlier_row) = *first[input].get_or_insert((cells, row));
            if earlier.classes[earlier_row] != cells.classes[row] {
                let label = quoted(earlier.table.at(earlier.column).text(earlier_row));
                let (id, place) = (quoted(&ids.get(input)), earlier.table.place(earlier_row));
                let expected = format!("{label}, which {id} has in {place}; keep the right one");
                return Err(cells.table.at(cells.column).unexpected(row, expected));
            }
        }
    }
    let class = |first: Option<(&LabelCells, usize)>| {
        first.and_then(|(cells, row)| cells.classes[row]).map_or(-1, |class| class as i64)
    };
    Labels::from_indices(first.into_iter().map(class), classes)
        .map_err(|cause| ids.origin().whole().content(cause))
}
