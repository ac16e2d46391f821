//! Matches the rows of a listing to the items that they speak of.

use faultrank_core::Groups;

use super::candidate::{self, Candidate};
use super::columns::Listing;
use crate::column::Column;
use crate::error::{Error, quoted};
use crate::ids::{Ids, Join};
use crate::number;

/// The item of each row of a listing.
pub(crate) struct Matched {
    /// `None` for a row that names no item.
    pub(crate) items: Vec<Option<usize>>,
    pub(crate) join: Join,
    /// The listing's own ids.
    pub(crate) ids: Ids,
}

/// Joins by id where a column holds the items' ids or row numbers, and otherwise by position.
/// Two lists of ids never join by position.
pub(crate) fn join(listing: &Listing, items: &Ids) -> Result<Matched, Error> {
    let row_numbers = Ids::numbered(listing.table.origin().clone(), listing.table.rows());
    let Some(best) = candidate::best(listing, items)? else {
        return by_position(row_numbers, items);
    };
    if best.fits {
        check_first_row(listing, &best, items)?;
        return Ok(by_id(best));
    }
    let has_row_for_each_item = best.ids.rows() == items.rows();
    let has_no_real_ids =
        !best.claims_to_be_id(listing) || (best.is_default_index() && has_row_for_each_item);
    if has_no_real_ids {
        return by_position(row_numbers, items);
    }
    if items.only_number_the_rows() && has_row_for_each_item {
        // Only the listing has ids, so it lends them to the items.
        check_not_from_one(&best.ids, items)?;
        return by_position(best.ids, items);
    }
    // Some rows name no item. The caller decides whether that is an error.
    Ok(by_id(best))
}

fn by_id(candidate: Candidate<'_>) -> Matched {
    let join = Join::On(candidate.ids.column().unwrap_or_default().into());
    Matched { items: candidate.items, join, ids: candidate.ids }
}

fn by_position(ids: Ids, items: &Ids) -> Result<Matched, Error> {
    // In a file of one column, a missing value is an empty line. Such lines are rows if that makes
    // the counts agree. Those after the last value may be rows, or just how the file ends.
    let origin = ids.origin();
    let missing_rows = items.rows().saturating_sub(ids.rows());
    let possible_blank_rows = origin.inner_blank_lines().len()..=origin.blank_lines().len();
    let blanks_are_rows = missing_rows > 0 && possible_blank_rows.contains(&missing_rows);
    if !blanks_are_rows {
        items.check_same_count(&ids)?;
    }
    let item_of = |row| Some(if blanks_are_rows { origin.row_among_blanks(row) } else { row });
    Ok(Matched { items: (0..ids.rows()).map(item_of).collect(), join: Join::ByPosition, ids })
}

/// Shuffled numbers from 1 may count the rows, or be names for rows that are in order.
fn check_not_from_one(ids: &Ids, items: &Ids) -> Result<(), Error> {
    let rows = 1..=items.rows() as i64;
    let is_row = |row| ids.whole_number(row).is_some_and(|number| rows.contains(&number));
    if ids.counts_from().is_some() || !(0..ids.rows()).all(is_row) {
        return Ok(());
    }
    Err(ids.origin().whole().invalid(format!(
        "the ids are 1 to {} out of order, but the rows of {} count from 0; subtract 1, or say \
         `--id-column none` if both files are in one order",
        items.rows(),
        items.path().display()
    )))
}

/// Refuses a header that names an item, which would lose that item's row.
fn check_first_row(listing: &Listing, best: &Candidate<'_>, items: &Ids) -> Result<(), Error> {
    let name = best.ids.column().filter(|name| !name.is_empty());
    match name.and_then(|name| items.find(name).ok()) {
        Some(item) if !best.items.contains(&Some(item)) => Err(listing.table.origin().whole().invalid(
            "the first row is data; add a header such as `id,label` above it, or say --no-header",
        )),
        _ => Ok(()),
    }
}

impl Matched {
    /// Refuses a row that names no item: that is more likely a slip in its id than a spare.
    pub(crate) fn check_all_used(&self, items: &Ids) -> Result<(), Error> {
        let unused = self.items.iter().position(Option::is_none);
        unused.map_or(Ok(()), |row| Err(self.ids.absent_from(row, items)))
    }

    /// The row of each item. An item may have several rows if they agree in `values`.
    pub(crate) fn row_of_each(&self, values: Column<'_>, items: &Ids) -> Result<Vec<usize>, Error> {
        let mut rows = vec![None; items.rows()];
        for (row, item) in self.items.iter().enumerate() {
            let Some(item) = *item else { continue };
            let earlier = *rows[item].get_or_insert(row);
            if values.text(earlier) != values.text(row) {
                let expected =
                    format!("{}, as an earlier row with this id has", quoted(values.text(earlier)));
                return Err(values.unexpected(row, expected));
            }
        }
        let rows = rows.into_iter().enumerate();
        rows.map(|(item, row)| row.ok_or_else(|| items.absent_from(item, &self.ids))).collect()
    }
}

/// Groups by name. An item without one is alone in its own.
pub(crate) fn groups<'a>(names: impl Iterator<Item = &'a str>) -> Groups {
    #[derive(PartialEq, Eq, Hash)]
    enum Key<'a> {
        Named(&'a str),
        Alone(usize),
    }
    let key =
        |(item, name)| if number::is_missing(name) { Key::Alone(item) } else { Key::Named(name) };
    Groups::from_ids(names.enumerate().map(key))
}
