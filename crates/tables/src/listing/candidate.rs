//! Chooses which column of a listing holds the items' ids.
//!
//! Small whole numbers are valid ids by accident, as a task number or a word count is. So:
//!
//! 1. Each possible column is looked up among the items. It *fits* if every row names an item, or
//!    every item has a row.
//! 2. If several fit and match the rows differently, their names decide, or the table is refused.
//! 3. A column that does not fit still wins if it looks more like ids than the one that does. Its
//!    unknown ids are then reported, instead of a wrong join being made in silence.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::columns::Listing;
use crate::column::{Column, Kind};
use crate::error::Error;
use crate::ids::{Ids, Lookup};
use crate::names;

/// One column, read as ids.
pub(super) struct Candidate<'t> {
    column: Column<'t>,
    pub(super) ids: Ids,
    /// The item that each row names.
    pub(super) items: Vec<Option<usize>>,
    /// The number of rows that name an item.
    matches: usize,
    /// Whether every row names an item, or every item has a row.
    pub(super) fits: bool,
    /// Whether the column's name, or the user, says that these are ids.
    is_named_as_id: bool,
}

impl<'t> Candidate<'t> {
    fn new(column: Column<'t>, listing: &Listing, lookup: &Lookup<'_>, item_count: usize) -> Self {
        let ids = Ids::of_column(column);
        let items = lookup.rows_of(&ids);
        let matches = items.iter().flatten().count();
        let fits = matches == items.len()
            || (matches >= item_count && count_distinct(items.iter().flatten()) == item_count);
        let is_index = column.name().is_empty();
        let is_named_as_id = listing.has_named_ids || is_index || names::says_input(column.name());
        Self { column, ids, items, matches, fits, is_named_as_id }
    }

    /// Whether it is the index that pandas writes by default.
    pub(super) fn is_default_index(&self) -> bool {
        self.ids.only_number_the_rows()
    }

    /// Whether the user would expect it to be the id: it is named so, names an item, or is first.
    pub(super) fn claims_to_be_id(&self, listing: &Listing) -> bool {
        self.is_named_as_id
            || self.matches > 0
            || listing.table.columns().next() == Some(self.column)
    }

    /// Whether it just counts upwards, as the task numbers of a labelling tool do.
    fn is_counter(&self) -> bool {
        self.ids.rows() > 1 && self.ids.counts_from().is_some()
    }

    fn is_text(&self) -> bool {
        self.column.kind() == Kind::Text
    }

    fn is_called_id(&self) -> bool {
        self.column.name().eq_ignore_ascii_case("id")
    }

    /// Whether somebody chose these as ids, as nobody chooses pandas's default index.
    fn is_deliberate(&self) -> bool {
        self.is_named_as_id && !self.is_default_index()
    }

    /// A column in which most values repeat is a category, unless something else speaks for it.
    fn is_plausible(&self) -> bool {
        self.is_named_as_id
            || (self.fits && self.is_text())
            || 2 * count_distinct(self.column.texts()) > self.ids.rows()
    }

    /// Whether it is a counter under a name that tools give their own row numbers, and so no
    /// evidence against another column that fits.
    fn may_be_task_numbers(&self, items: &Ids) -> bool {
        let has_generic_name = self.is_called_id() || self.column.name().is_empty();
        has_generic_name && self.is_counter() && self.ids.names() != items.names()
    }
}

fn count_distinct<T: Eq + std::hash::Hash>(values: impl Iterator<Item = T>) -> usize {
    values.collect::<HashSet<T>>().len()
}

/// The column that holds the ids of `items`. If none fits, the one that comes closest.
pub(super) fn best<'t>(listing: &'t Listing, items: &Ids) -> Result<Option<Candidate<'t>>, Error> {
    if listing.id_columns.is_empty() {
        return Ok(None);
    }
    let lookup = items.lookup();
    let mut fitting = Vec::new();
    let mut unfit = Vec::new();
    for &position in &listing.id_columns {
        let candidate = Candidate::new(listing.table.at(position), listing, &lookup, items.rows());
        match (candidate.is_plausible(), candidate.fits) {
            (true, true) => fitting.push(candidate),
            (true, false) => unfit.push(candidate),
            (false, _) => {}
        }
    }
    // The closest first, and the default index last. Ties go to the leftmost.
    unfit.sort_by_key(|candidate| {
        (candidate.is_default_index(), Reverse((candidate.matches, candidate.is_named_as_id)))
    });

    let Some(fit) = choose_among_fitting(listing, fitting, items)? else {
        return Ok(unfit.into_iter().next());
    };
    let likelier = unfit.into_iter().find(|rival| fits_by_accident(&fit, rival, listing, items));
    Ok(Some(likelier.unwrap_or(fit)))
}

/// Whether a `rival` that does not fit is still likelier to be the id than the column that does.
fn fits_by_accident(
    fit: &Candidate<'_>,
    rival: &Candidate<'_>,
    listing: &Listing,
    items: &Ids,
) -> bool {
    // Text never matches by chance.
    if fit.is_text() || rival.is_default_index() {
        return false;
    }
    if fit.is_default_index() {
        return rival.is_named_as_id || (rival.is_text() && rival.claims_to_be_id(listing));
    }
    // Tasks numbered from 1 are also valid numbers of rows, which count from 0.
    let counts_tasks =
        fit.is_counter() && fit.ids.counts_from() == Some(1) && items.only_number_the_rows();
    rival.is_named_as_id && (!fit.is_named_as_id || counts_tasks)
}

/// `None` if there are no candidates, and an error if they disagree and no name decides.
fn choose_among_fitting<'t>(
    listing: &Listing,
    mut fitting: Vec<Candidate<'t>>,
    items: &Ids,
) -> Result<Option<Candidate<'t>>, Error> {
    if fitting.iter().any(Candidate::is_deliberate) {
        fitting.retain(|candidate| candidate.is_deliberate() || candidate.is_text());
    }
    let all_agree = fitting.iter().all(|candidate| candidate.items == fitting[0].items);
    if all_agree {
        return Ok(fitting.pop());
    }
    match chosen_by_name(&fitting, items) {
        Some(position) if !fitting[position].may_be_task_numbers(items) => {
            Ok(Some(fitting.swap_remove(position)))
        }
        _ => {
            let columns: Vec<_> = fitting.iter().map(|candidate| candidate.column).collect();
            Err(listing.table.ambiguous(&columns, "ids", "with --id-column"))
        }
    }
}

/// The candidate with the name of the items' own id column, or the one called `id`. The latter comes
/// first if the items have no real ids.
fn chosen_by_name(candidates: &[Candidate<'_>], items: &Ids) -> Option<usize> {
    let called_id = candidates.iter().position(Candidate::is_called_id);
    let same_name = items.column().and_then(|name| {
        candidates.iter().position(|candidate| names::are_alike(name, candidate.column.name()))
    });
    if items.only_number_the_rows() { called_id.or(same_name) } else { same_name.or(called_id) }
}
