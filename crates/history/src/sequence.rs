//! The order in which builds happened, as far as their ids tell.

use std::cmp::Ordering;

use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime, Offset, Utc};

use crate::Error;
use crate::sort::sort_by;

/// Puts builds that are in order of first appearance into the order in which they happened: by
/// number if every id is a number, by time if every id is a date, and otherwise as they are.
/// Returns whether the ids told.
///
/// The digits after a point are decimals, unless they are seen to count builds: an id such as
/// `20240131.10` ends in 0, or the builds are in order as `.8`, `.9`, `.11` are.
pub fn sort_builds<T>(builds: &mut [T], id: impl Fn(&T) -> &str) -> bool {
    let parts = || builds.iter().map(|build| split_at_point(id(build)));
    let are_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    if parts().all(|(whole, tail)| are_digits(whole) && are_digits(tail)) {
        let has_counters = parts().any(|(_, tail)| tail.len() > 1 && tail.ends_with('0'))
            || builds.is_sorted_by(|a, b| compare_numbers(id(a), id(b), true).is_le())
            || builds.is_sorted_by(|a, b| compare_numbers(id(a), id(b), true).is_ge());
        sort_by(builds, |a, b| compare_numbers(id(a), id(b), has_counters));
        return true;
    }
    let formats = date_formats(&Vec::from_iter(builds.iter().map(&id)));
    let Some(&format) = formats.first() else { return false };
    builds.sort_by_cached_key(|build| instant(id(build), format));
    true
}

/// Checks that ids which `sort_builds` has put in order are not dates that can be read in another.
pub(crate) fn check_unambiguous(ids: &[String]) -> Result<(), Error> {
    let ids = Vec::from_iter(ids.iter().map(String::as_str));
    for format in date_formats(&ids) {
        let is_backwards = |two: &&[&str]| instant(two[0], format) > instant(two[1], format);
        if let Some(two) = ids.windows(2).find(is_backwards) {
            return Err(Error::AmbiguousDates { first: two[0].into(), second: two[1].into() });
        }
    }
    Ok(())
}

/// ISO 8601's way to write a date, and those that a spreadsheet may change it to.
const DATE_FORMATS: [&str; 10] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d/%m/%y",
    "%m/%d/%y",
    "%d.%m.%Y",
    "%d %B %Y",
    "%d-%B-%Y",
    "%B %d, %Y",
];
const TIME_FORMATS: [&str; 4] = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];

/// The formats in which every id is a date.
fn date_formats(ids: &[&str]) -> Vec<&'static str> {
    let reads_all = |format: &&str| ids.iter().all(|id| instant(id, format).is_some());
    DATE_FORMATS.into_iter().filter(reads_all).collect()
}

/// A date and any time of day after it, in UTC if that has an offset.
fn instant(id: &str, date_format: &str) -> Option<NaiveDateTime> {
    let (date, rest) = NaiveDate::parse_and_remainder(id, date_format).ok()?;
    // Otherwise a version such as 1.2.3 would be a date.
    if !(1990..2100).contains(&date.year()) {
        return None;
    }
    if rest.is_empty() {
        return Some(date.into());
    }
    let clock = rest.strip_prefix(['T', ' '])?;
    TIME_FORMATS.into_iter().find_map(|format| {
        let (time, zone) = NaiveTime::parse_and_remainder(clock, format).ok()?;
        let offset = match zone.trim() {
            "" | "Z" | "UTC" => Utc.fix(),
            offset => offset.parse().ok()?,
        };
        date.and_time(time).checked_sub_offset(offset)
    })
}

fn split_at_point(id: &str) -> (&str, &str) {
    id.split_once('.').unwrap_or((id, ""))
}

/// Compares two numbers exactly, however long they are.
fn compare_numbers(a: &str, b: &str, has_counters: bool) -> Ordering {
    let ((a, a_tail), (b, b_tail)) = (split_at_point(a), split_at_point(b));
    let by_tail = if has_counters { compare_whole(a_tail, b_tail) } else { a_tail.cmp(b_tail) };
    compare_whole(a, b).then(by_tail)
}

fn compare_whole(a: &str, b: &str) -> Ordering {
    let (a, b) = (a.trim_start_matches('0'), b.trim_start_matches('0'));
    (a.len(), a).cmp(&(b.len(), b))
}
