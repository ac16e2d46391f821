//! Decides which columns of a table of numbers are the id, the values, or neither.

use std::collections::HashMap;

use super::are_alike;
use super::layout::Layout;
use super::number::{Mark, is_number, number};
use crate::Error;
use crate::sheet::Selection;

/// What becomes of a column.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Id,
    Number,
    Ignored,
}

pub(super) fn roles(layout: &Layout, selection: Selection<'_>) -> Result<Vec<Role>, Error> {
    let width = layout.names.len();
    // Columns whose role is settled before the id is looked for, and the role of the rest.
    let mut roles = vec![None; width];
    let mut rest = Role::Number;
    let is_numbered = width > 1 && layout.names[1..].iter().all(|name| is_number(name));
    match selection {
        Selection::Only(wanted) if layout.has_header && !is_numbered => {
            let exact: HashMap<&str, usize> =
                layout.names.iter().map(|name| &**name).zip(0..).collect();
            for name in wanted.names() {
                // A repeated name is left for `find` to refuse.
                let found = exact.get(&*name).filter(|_| exact.len() == width);
                let found = found.map_or_else(|| layout.find(&name), |&column| Ok(Some(column)))?;
                roles[found.ok_or_else(|| layout.missing(&name))?] = Some(Role::Number);
            }
            rest = Role::Ignored;
        }
        Selection::Only(_) => {}
        Selection::Classes => {
            for column in (0..width).filter(|&column| width > 2 && is_verdict(layout, column)) {
                roles[column] = Some(Role::Ignored);
            }
        }
        Selection::AllBut(names) => {
            // pandas calls a nameless series `0`, as it does the first of nameless columns.
            for name in names.iter().filter(|name| !is_number(name)) {
                layout
                    .find(name)?
                    .into_iter()
                    .for_each(|column| roles[column] = Some(Role::Ignored));
            }
        }
    }
    let free: Vec<usize> = (0..width).filter(|&column| roles[column].is_none()).collect();
    if let Some(column) = id_column(layout, &free, rest == Role::Number) {
        roles[column] = Some(Role::Id);
    }
    let is_remark = |column| matches!(selection, Selection::Classes) && is_text(layout, column);
    let unsettled =
        |column| if layout.is_nameless(column) || is_remark(column) { Role::Ignored } else { rest };
    Ok(roles
        .into_iter()
        .enumerate()
        .map(|(column, role)| role.unwrap_or(unsettled(column)))
        .collect())
}

/// The id among the `free` columns. Text counts in the first column, or `anywhere`.
fn id_column(layout: &Layout, free: &[usize], anywhere: bool) -> Option<usize> {
    let first = (0..layout.names.len()).find(|&column| !layout.is_nameless(column));
    let rules: [&dyn Fn(usize) -> bool; 4] = [
        &|column| layout.names[column].eq_ignore_ascii_case("id"),
        &|column| Some(column) == first && is_named_as_id(layout, column),
        &|column| (anywhere || Some(column) == first) && is_text(layout, column),
        &|column| layout.is_nameless(column) && layout.sample(column).next().is_some(),
    ];
    rules.iter().find_map(|rule| free.iter().copied().find(|&column| rule(column)))
}

/// Whether a column starts with mostly text. Amounts such as `12 ms` and `$5` are faulty numbers.
pub(super) fn is_text(layout: &Layout, column: usize) -> bool {
    let is_amount = |cell: &str| {
        let bare = cell.trim_matches(['$', '€', '£', '%', ' ']);
        is_number(
            bare.split_once(' ').filter(|(_, unit)| unit.len() <= 3).map_or(bare, |(size, _)| size),
        )
    };
    let texts =
        layout.sample(column).filter(|cell| number(cell, Mark::Point).is_err() && !is_amount(cell));
    texts.count() * 2 > layout.sample(column).count()
}

/// Whether a column holds each row's class or group. Among logits it would pass for one more class.
fn is_verdict(layout: &Layout, column: usize) -> bool {
    let mut names =
        ["label", "true_label", "y_true", "predicted", "prediction", "y_pred", "group"].iter();
    let is_fraction = |cell| number(cell, layout.marks[column]).is_ok_and(|x| x.fract() != 0.0);
    names.any(|name| are_alike(name, &layout.names[column]))
        && !layout.sample(column).any(is_fraction)
}

pub(super) fn is_named_as_id(layout: &Layout, column: usize) -> bool {
    let name = layout.names[column].to_lowercase();
    layout.is_nameless(column)
        || ["id", "index", "idx", "row"].contains(&name.as_str())
        || ["_id", " id"].iter().any(|end| name.ends_with(end))
}
