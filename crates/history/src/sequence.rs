//! The order in which builds happened, as far as their ids tell.

use std::cmp::Ordering;

use chrono::{DateTime, NaiveDate, NaiveDateTime};

/// Puts builds that are in order of first appearance into the order in which they happened: by
/// number if every id is a number, by time if every id is an ISO date, and otherwise as they are.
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
        builds.sort_by(|a, b| compare_numbers(id(a), id(b), has_counters));
        return true;
    }
    let are_times = builds.iter().all(|build| instant(id(build)).is_some());
    if are_times {
        builds.sort_by_cached_key(|build| instant(id(build)));
    }
    are_times
}

/// An ISO 8601 date or time, in UTC if it has an offset.
fn instant(id: &str) -> Option<NaiveDateTime> {
    let id = id.replacen(' ', "T", 1);
    if let Ok(time) = DateTime::parse_from_str(&id, "%Y-%m-%dT%H:%M:%S%.f%#z") {
        return Some(time.naive_utc());
    }
    let to_the_minute = || NaiveDateTime::parse_from_str(id.trim_end_matches('Z'), "%FT%R").ok();
    let midnight = || id.parse::<NaiveDate>().ok().map(NaiveDateTime::from);
    id.parse().ok().or_else(to_the_minute).or_else(midnight)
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
