//! Chooses which column of a listing holds the items' ids.
//!
//! Small whole numbers are valid ids by accident, as a task number or a word count is. So a column
//! must fit the items, and where several fit in different ways, names decide or nothing does.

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
    found: usize,
    /// Whether every row names an item, or every item has a row.
    pub(super) fits: bool,
    /// Whether the name, or the user, says that these are ids.
    is_named: bool,
}

impl<'t> Candidate<'t> {
    fn new(column: Column<'t>, listing: &Listing, lookup: &Lookup<'_>, count: usize) -> Self {
        let ids = Ids::of_column(column);
        let items = lookup.rows_of(&ids);
        let found = items.iter().flatten().count();
        let covers_all =
            || found >= count && HashSet::<_>::from_iter(items.iter().flatten()).len() == count;
        let fits = found == items.len() || covers_all();
        let is_named =
            listing.has_named_ids || column.name().is_empty() || names::says_input(column.name());
        Self { column, ids, items, found, fits, is_named }
    }

    /// Whether it is the index that pandas writes by default.
    pub(super) fn is_default_index(&self) -> bool {
        self.ids.only_number_the_rows()
    }

    /// Whether it just counts upwards, as the task numbers of a labelling tool do.
    fn is_counter(&self) -> bool {
        self.ids.rows() > 1 && self.ids.counts_from().is_some()
    }

    /// Whether it is first, or named, so that the user would expect it to be the id.
    pub(super) fn claims_to_be_id(&self, listing: &Listing) -> bool {
        self.is_named || self.found > 0 || listing.table.columns().next() == Some(self.column)
    }

    fn mostly_repeats(&self) -> bool {
        2 * HashSet::<_>::from_iter(self.column.texts()).len() <= self.ids.rows()
    }
}

/// The column that holds the ids of `items`. If none fits, the one that comes closest.
pub(super) fn best<'t>(listing: &'t Listing, items: &Ids) -> Result<Option<Candidate<'t>>, Error> {
    let lookup = items.lookup();
    let read = |&position: &usize| {
        Candidate::new(listing.table.at(position), listing, &lookup, items.rows())
    };
    let is_plausible = |own: &Candidate<'_>| {
        own.is_named || own.fits && own.column.kind() == Kind::Text || !own.mostly_repeats()
    };
    let candidates = listing.id_columns.iter().map(read).filter(is_plausible);
    let (fitting, mut others): (Vec<_>, Vec<_>) = candidates.partition(|own| own.fits);
    // The default index is the last resort. Among the rest, ties go to the leftmost.
    others
        .sort_by_key(|own| (own.is_default_index(), std::cmp::Reverse((own.found, own.is_named))));

    let Some(best) = only_fit(listing, fitting, items)? else {
        return Ok(others.into_iter().next());
    };
    let rival = others.into_iter().find(|rival| outranks(rival, &best, listing, items));
    Ok(Some(rival.unwrap_or(best)))
}

/// Whether a column that does not fit is still the likelier id, so that `best` fits by accident.
fn outranks(rival: &Candidate<'_>, best: &Candidate<'_>, listing: &Listing, items: &Ids) -> bool {
    if rival.is_default_index() || best.column.kind() == Kind::Text {
        return false;
    }
    if best.is_default_index() {
        let is_text = rival.column.kind() == Kind::Text;
        return rival.is_named || is_text && rival.claims_to_be_id(listing);
    }
    let counts_tasks = best.ids.counts_from() == Some(1) && items.only_number_the_rows();
    rival.is_named && (!best.is_named || counts_tasks && best.is_counter())
}

fn only_fit<'t>(
    listing: &Listing,
    mut fitting: Vec<Candidate<'t>>,
    items: &Ids,
) -> Result<Option<Candidate<'t>>, Error> {
    if fitting.iter().any(|own| own.is_named && !own.is_default_index()) {
        let is_text = |own: &Candidate<'_>| own.column.kind() == Kind::Text;
        fitting.retain(|own| own.is_named && !own.is_default_index() || is_text(own));
    }
    if fitting.iter().all(|own| own.items == fitting[0].items) {
        return Ok(fitting.pop());
    }
    let same_name = |own: &Candidate<'_>| {
        items.column().is_some_and(|name| names::are_alike(name, own.column.name()))
    };
    let is_called_id = |own: &Candidate<'_>| own.column.name().eq_ignore_ascii_case("id");
    let is_sound = |own: &Candidate<'_>| {
        let is_generic = is_called_id(own) || own.column.name().is_empty();
        !(is_generic && own.is_counter()) || own.ids.names() == items.names()
    };
    let declared =
        (fitting.iter().position(|own| is_called_id(own) && items.only_number_the_rows()))
            .or_else(|| fitting.iter().position(same_name))
            .or_else(|| fitting.iter().position(is_called_id));
    match declared.filter(|&position| is_sound(&fitting[position])) {
        Some(position) => Ok(Some(fitting.swap_remove(position))),
        None => {
            let columns: Vec<_> = fitting.iter().map(|own| own.column).collect();
            Err(listing.table.ambiguous(&columns, "ids", "with --id-column"))
        }
    }
}
