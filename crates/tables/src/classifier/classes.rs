//! The names of the classes: from the outputs' header, from the user, or from the labels.

use std::collections::BTreeSet;

use faultrank_core::Columns;

use crate::error::{Error, listed};
use crate::listing::Listing;
use crate::origin::Origin;
use crate::{names, number};

/// The `given` names, which must not contradict the `header`, or else the header's own.
pub(super) fn of_outputs(
    header: &Columns,
    count: usize,
    given: Option<&[String]>,
    origin: &Origin,
) -> Result<Columns, Error> {
    let has_names = header.is_named() && header.len() > 1;
    let Some(given) = given else {
        return Ok(if has_names { header.clone() } else { Columns::unnamed(count) });
    };
    let refused = |cause| origin.whole().content(cause);
    faultrank_core::Error::check_length("class names", count, given.len()).map_err(refused)?;
    let own: Vec<String> = header.names().map(String::from).collect();
    if has_names && contradicts(given, &own) {
        return Err(origin.whole().invalid(format!(
            "--classes gives {}, but the header has {}; leave out --classes, or put the columns \
             in that order with --class-columns",
            listed(given),
            listed(&own)
        )));
    }
    Columns::named(given).map_err(refused)
}

/// Names may stand in for columns that are only numbered, and numbers for named ones.
fn contradicts(given: &[String], header: &[String]) -> bool {
    let is_numbered = |names: &[String]| {
        let prefix = names::split_prefix(&names[0]).0;
        names.iter().all(|name| {
            let (own, rest) = names::split_prefix(name);
            own == prefix && rest.parse::<usize>().is_ok()
        })
    };
    let are_numbers = given.iter().all(|name| number::is_number(name));
    let agrees = |(given, own): (&String, &String)| {
        let [given, own] = [given, own].map(|name| String::from_iter(names::folded(name)));
        own.ends_with(&given) || own.starts_with(&given)
    };
    let is_reordered = given != header && given.iter().all(|name| header.contains(name));
    is_reordered || !(is_numbered(header) || are_numbers || given.iter().zip(header).all(agrees))
}

/// The classes without the start that their columns share: `cat` for `logit_cat`.
pub(super) fn without_prefix(classes: &Columns) -> Option<Columns> {
    let rest = |name: std::borrow::Cow<'_, str>| names::split_prefix(&name).1.to_owned();
    classes.is_named().then(|| Columns::named(classes.names().map(rest)).ok()).flatten()
}

/// The distinct labels in order, for when there are no outputs to name the classes.
pub(super) fn of_labels(listings: &[Listing]) -> Columns {
    let mut names = BTreeSet::new();
    for values in listings.iter().map(Listing::values) {
        for row in (0..values.rows()).filter(|&row| !values.is_missing(row)) {
            let whole = values.integer(row).ok().filter(|_| number::is_number(values.text(row)));
            names.insert(whole.ok_or(values.text(row)));
        }
    }
    // −1 is a class only beside 1 alone, as support vector machines have it.
    if names != BTreeSet::from([Ok(-1), Ok(1)]) {
        names.retain(|name| !matches!(name, Ok(-1 | -100)));
    }
    let text = |name: Result<i64, &str>| name.map_or_else(String::from, |whole| whole.to_string());
    Columns::named(names.into_iter().map(text)).expect("a set has no repeats")
}
