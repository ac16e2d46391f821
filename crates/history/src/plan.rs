//! An order with its pinned tests and its budget.

use std::str::FromStr;

use crate::{Error, Feature, Order};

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

/// What to run and what to leave out, as rows of an [`Order`]. Each row is in exactly one list.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    /// The tests to run, first to run first.
    pub run: Vec<usize>,
    /// How many of those, at the front, are pinned.
    pub pinned: usize,
    /// The tests that the budget has no room for, in the order's sequence.
    pub left_out: Vec<usize>,
    /// The total expected duration of the tests to run, if durations are known.
    pub expected_duration: Option<f64>,
}

impl Plan {
    /// For each test to run, in turn, `pinned` or its [reason](Order::reasons).
    ///
    /// # Errors
    /// If the ranker fails.
    ///
    /// # Panics
    /// If this is another order's plan.
    pub fn reasons(&self, order: &Order) -> Result<Vec<String>, Error> {
        let mut reasons = order.reasons()?;
        self.run[..self.pinned].iter().for_each(|&row| reasons[row] = "pinned".into());
        Ok(self.run.iter().map(|&row| std::mem::take(&mut reasons[row])).collect())
    }
}

impl Order {
    /// Puts the `pinned` tests first, in the given sequence, and then as many others as fit.
    ///
    /// A pin is a test's name or, failing that, a pattern in which `*` stands for anything. Pinned
    /// tests use up the budget, but run even beyond it. A test that is too long for the time left is
    /// passed over for later ones that fit. While no duration is known, as in the first build, a
    /// time budget leaves nothing out.
    ///
    /// # Errors
    /// If a pin matches no test.
    pub fn plan(&self, pinned: &[impl AsRef<str>], budget: Option<Budget>) -> Result<Plan, Error> {
        let order = self.ranking().order();
        let mut is_pinned = vec![false; order.len()];
        let mut run = Vec::new();
        for pin in pinned {
            let rows = self.pinned_rows(pin.as_ref())?.into_iter();
            run.extend(rows.filter(|&row| !std::mem::replace(&mut is_pinned[row], true)));
        }

        let duration = |row| self.feature(row, Feature::ExpectedDuration);
        let cost = |row| match budget {
            Some(Budget::Time(_)) => duration(row).unwrap_or(0.0),
            _ => 1.0,
        };
        let limit = match budget {
            None => f64::INFINITY,
            // Rounding in the sum must not cost a test that fits exactly.
            Some(Budget::Time(time)) => time * (1.0 + 1e-12),
            Some(Budget::Count(count)) => count as f64,
            Some(Budget::Percent(percent)) => (percent * order.len() as f64 / 100.0).ceil(),
        };
        let mut spent: f64 = run.iter().map(|&row| cost(row)).sum();
        let (pinned, mut left_out) = (run.len(), Vec::new());
        for &row in order.iter().filter(|&&row| !is_pinned[row]) {
            let cost = cost(row);
            if spent + cost <= limit {
                spent += cost;
                run.push(row);
            } else {
                left_out.push(row);
            }
        }
        let expected_duration = run.iter().map(|&row| duration(row)).sum();
        Ok(Plan { run, pinned, left_out, expected_duration })
    }

    fn pinned_rows(&self, pin: &str) -> Result<Vec<usize>, Error> {
        self.row(pin).map(|row| vec![row]).or_else(|unknown| {
            let rows = self.ranking().order().iter().copied();
            let rows: Vec<usize> = rows.filter(|&row| fits(pin, self.test(row))).collect();
            if rows.is_empty() { Err(unknown) } else { Ok(rows) }
        })
    }
}

/// Whether a name fits a pattern with at least one `*`. Other characters are plain text, since test
/// names are full of brackets and question marks.
fn fits(pattern: &str, name: &str) -> bool {
    let attempt = || {
        let (start, rest) = pattern.split_once('*')?;
        let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
        let between = name.strip_prefix(start)?.strip_suffix(end)?;
        middle.split('*').try_fold(between, |rest, part| Some(rest.split_once(part)?.1))
    };
    attempt().is_some()
}
