//! Limits on how much of a suite runs.

use std::str::FromStr;

use crate::Error;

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
    Some(number.parse::<f64>().ok()? * unit + if rest.is_empty() { 0.0 } else { seconds(rest)? })
}

impl Budget {
    /// What a unit with this expected duration takes from the budget.
    pub(super) fn cost(self, duration: Option<f64>) -> f64 {
        match self {
            Self::Time(_) => duration.unwrap_or(0.0),
            Self::Count(_) | Self::Percent(_) => 1.0,
        }
    }

    /// The total cost that it allows, out of this many units.
    pub(super) fn limit(self, units: usize) -> f64 {
        match self {
            // Rounding in the sum must not cost a test that fits exactly.
            Self::Time(time) => time * (1.0 + 1e-12),
            Self::Count(count) => count as f64,
            Self::Percent(percent) => (percent * units as f64 / 100.0).ceil(),
        }
    }
}
