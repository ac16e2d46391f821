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
    let unnamed = Ids::numbered(listing.table.origin().clone(), listing.table.rows());
    let Some(best) = candidate::best(listing, items)? else { return by_position(unnamed, items) };
    let same_count = best.ids.rows() == items.rows();
    if best.fits {
        check_first_row(listing, &best, items)?;
    } else if best.is_default_index() && same_count || !best.claims_to_be_id(listing) {
        return by_position(unnamed, items);
    } else if items.only_number_the_rows() && same_count {
        check_not_from_one(&best.ids, items)?;
        return by_position(best.ids, items);
    }
    let join = Join::On(best.ids.column().unwrap_or_default().into());
    Ok(Matched { items: best.items, join, ids: best.ids })
}

fn by_position(ids: Ids, items: &Ids) -> Result<Matched, Error> {
    // In a file of one column, a missing value is an empty line. The count says if these are such.
    let origin = ids.origin();
    let missing = items.rows().saturating_sub(ids.rows());
    let blanks = origin.inner_blank_lines().len()..=origin.blank_lines().len();
    let has_gaps = missing > 0 && blanks.contains(&missing);
    if !has_gaps {
        items.check_same_count(&ids)?;
    }
    let item = |row| Some(if has_gaps { origin.row_among_blanks(row) } else { row });
    Ok(Matched { items: (0..ids.rows()).map(item).collect(), join: Join::ByPosition, ids })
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
            let Some(earlier) = item.map(|item| *rows[item].get_or_insert(row)) else { continue };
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
    let key = |(item, name): (usize, &'a str)| {
        if number::is_missing(name) { Err(item) } else { Ok(name) }
    };
    Groups::from_ids(names.enumerate().map(key))
}
