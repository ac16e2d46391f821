//! Limits on how much of a suite runs.

use std::str::FromStr;

use super::unit::Unit;
use crate::Error;

/// The share of a budget that is kept for tests that have not run for a long time.
const SHARE_FOR_OVERDUE: f64 = 0.25;

/// How much of a suite may run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Budget {
    /// A total of expected durations, one test after another, in the history's unit.
    Time(f64),
    /// A number of tests.
    Count(usize),
    /// A percentage of the number of tests, rounded up.
    Percent(f64),
}

impl FromStr for Budget {
    type Err = Error;

    /// Reads `200` as a count, `25%` as a percentage, and `500ms`, `90s`, `10m` or `1h30m` as
    /// seconds.
    fn from_str(text: &str) -> Result<Self, Error> {
        let compact = text.to_lowercase().replace(' ', "");
        let budget = if let Some(percent) = compact.strip_suffix('%') {
            percent.parse().ok().filter(|share| (0.0..=100.0).contains(share)).map(Self::Percent)
        } else {
            compact.parse().ok().map(Self::Count).or_else(|| seconds(&compact).map(Self::Time))
        };
        budget.ok_or_else(|| Error::Budget { text: text.to_owned() })
    }
}

/// Reads a number and its unit, and then any further ones, as in `1h30m`.
fn seconds(text: &str) -> Option<f64> {
    let (number, rest) = text.split_at(text.find(|c: char| c != '.' && !c.is_ascii_digit())?);
    let (unit, rest) = rest.split_at(rest.find(|c: char| !c.is_alphabetic()).unwrap_or(rest.len()));
    let unit = match unit {
        "ms" => 0.001,
        "s" | "sec" | "second" | "seconds" => 1.0,
        "m" | "min" | "minute" | "minutes" => 60.0,
        "h" | "hour" | "hours" => 3600.0,
        _ => return None,
    };
    let number: f64 = number.parse().ok()?;
    let further = if rest.is_empty() { 0.0 } else { seconds(rest)? };
    Some(number * unit + further)
}

impl Budget {
    /// Whether each unit runs. The `pinned` all do, then the `due` while they fit in a part of what is
    /// left, and then the `wanted` while they fit at all. Each is a list of places among `units`.
    pub(super) fn choose(
        self,
        units: &[Unit],
        pinned: &[usize],
        due: &[usize],
        wanted: &[usize],
    ) -> Vec<bool> {
        let cost = |place: usize| self.cost(units[place].expected_duration);
        let mut spent: f64 = pinned.iter().map(|&place| cost(place)).sum();
        let limit = self.limit(units.len());
        let mut runs = vec![false; units.len()];
        for (places, limit) in [(due, spent + SHARE_FOR_OVERDUE * (limit - spent)), (wanted, limit)]
        {
            for &place in places {
                if !runs[place] && spent + cost(place) <= limit {
                    spent += cost(place);
                    runs[place] = true;
                }
            }
        }
        runs
    }

    /// What a unit with this expected duration takes from the budget.
    fn cost(self, duration: Option<f64>) -> f64 {
        match self {
            Self::Time(_) => duration.unwrap_or(0.0),
            Self::Count(_) | Self::Percent(_) => 1.0,
        }
    }

    /// The total cost that it allows, out of this many units.
    fn limit(self, units: usize) -> f64 {
        match self {
            // Rounding in the sum must not cost a test that fits exactly.
            Self::Time(time) => time * (1.0 + 1e-12),
            Self::Count(count) => count as f64,
            Self::Percent(percent) => (percent * units as f64 / 100.0).ceil(),
        }
    }
}
