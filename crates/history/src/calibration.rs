//! How much of a suite must run to catch a given share of the builds with a new failure.
//!
//! A unit's *price* is ln(its share of the suite's time / its share of the suite's risk). Running
//! every unit up to a price buys the most risk for the time. Each earlier build with a new failure
//! gives the lowest price that would have caught it. Of n such prices, the (n + 1)·c-th smallest
//! catches the next with probability c, if builds are exchangeable (split conformal prediction;
//! Vovk, Gammerman and Shafer, *Algorithmic Learning in a Random World*, 2005). Between two ranks,
//! the price is interpolated.

use std::collections::VecDeque;
use std::fmt;
use std::str::FromStr;

use faultrank_core::Features;
use serde::{Deserialize, Serialize};

use crate::cost::costs;
use crate::sort::sort_by;
use crate::{Error, Feature, Granularity};

/// The most builds that are calibrated on, the latest ones.
const WINDOW: usize = 200;

/// A build ran a whole suite if it ran this share of its tests, and of their time.
const WHOLE: f64 = 0.9;

/// A test that is left out of subsets runs at least once in this many builds.
pub const TURN: usize = 20;

/// The share of the builds with a new failure that a subset should catch.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize)]
pub struct Confidence(f64);

impl Confidence {
    /// A share above 0 and up to 1.
    ///
    /// # Errors
    /// If it is any other number.
    pub fn new(share: f64) -> Result<Self, Error> {
        if share > 0.0 && share <= 1.0 {
            Ok(Self(share))
        } else {
            Err(Error::Confidence { text: share.to_string() })
        }
    }

    /// The share.
    pub fn get(self) -> f64 {
        self.0
    }

    /// The place among `count` sorted prices, from 1, that gives this confidence.
    fn rank(self, count: usize) -> f64 {
        // The small term keeps rounding from lifting a whole rank to the next.
        ((count + 1) as f64 * self.0 - 1e-9).max(1.0)
    }

    /// The highest price worth paying, given earlier builds' in order; `None` if they are too few.
    pub(crate) fn limit(self, prices: &[f64]) -> Option<f64> {
        if prices.len() < MIN_BUILDS {
            return None;
        }
        let rank = self.rank(prices.len());
        let above = *prices.get(rank.ceil() as usize - 1)?;
        let below = prices[rank as usize - 1];
        // ESSENTIAL is a marker and not a real price, so nothing is interpolated from it.
        let limit = if below == ESSENTIAL { above } else { below + rank.fract() * (above - below) };
        // Equal units must not fall on both sides through rounding.
        Some(limit + 1e-6)
    }

    /// The fewest builds with a new failure that can support it; `None` if that is over the 200
    /// that are kept.
    pub fn builds_needed(self) -> Option<usize> {
        (MIN_BUILDS..=WINDOW).find(|&count| self.rank(count) <= count as f64)
    }
}

/// The price of a unit that runs at any limit.
const ESSENTIAL: f64 = f64::MIN;

/// With fewer builds to calibrate on, even a low confidence runs everything.
const MIN_BUILDS: usize = 5;

impl FromStr for Confidence {
    type Err = Error;

    /// Reads `90%` or `0.9`.
    fn from_str(text: &str) -> Result<Self, Error> {
        let share = match text.trim().strip_suffix('%') {
            Some(percent) => percent.trim().parse().map(|percent: f64| percent / 100.0),
            None => text.trim().parse(),
        };
        let confidence = share.ok().and_then(|share| Self::new(share).ok());
        confidence.ok_or_else(|| Error::Confidence { text: text.to_owned() })
    }
}

impl fmt::Display for Confidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}%", (self.0 * 1e6).round() / 1e4)
    }
}

/// How much of a suite there is.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Size {
    tests: usize,
    time: f64,
}

impl Size {
    /// The size of tests with these expected durations, of which any may be NaN.
    pub(crate) fn of(durations: impl IntoIterator<Item = f64>) -> Self {
        let mut size = Self::default();
        for duration in durations {
            size.tests += 1;
            size.time += duration.max(0.0);
        }
        size
    }

    pub(crate) fn of_suite(features: &Features<'_>) -> Self {
        Self::of(features.column(Feature::ExpectedDuration as usize))
    }

    /// Whether this is as good as all of another.
    pub(crate) fn covers(self, other: Self) -> bool {
        self.tests as f64 >= WHOLE * other.tests as f64 && self.time >= WHOLE * other.time
    }
}

/// A build with a new failure.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Catch {
    /// For each granularity, the lowest price that would have caught it.
    pub(crate) prices: [f64; 3],
    /// What it ran.
    pub(crate) size: Size,
}

/// The prices that would have caught earlier builds.
///
/// A build that ran a subset shows only the failures that were cheap to catch, which would flatter
/// the calibration. So one that ran less than the builds before it counts only for a suite that is
/// no larger, as when tests have been deleted.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Calibration {
    whole: VecDeque<Catch>,
    partial: VecDeque<Catch>,
    /// Builds since one ran the whole suite, counting that one.
    pub(crate) builds_since_whole: u32,
}

impl Calibration {
    pub(crate) fn add(&mut self, catch: Catch, is_whole: bool) {
        let known = if is_whole { &mut self.whole } else { &mut self.partial };
        known.push_back(catch);
        known.drain(..known.len().saturating_sub(WINDOW));
    }

    /// The prices of the builds that count for a suite, from the lowest up.
    pub(crate) fn prices(&self, by: Granularity, suite: Size) -> Vec<f64> {
        let partial = self.partial.iter().filter(|catch| catch.size.covers(suite));
        let catches = self.whole.iter().chain(partial);
        let mut prices: Vec<f64> = catches.map(|catch| catch.prices[by as usize]).collect();
        sort_by(&mut prices, f64::total_cmp);
        prices
    }
}

/// Each unit's price. One with a test that is new, changed or failing always runs, at any limit.
pub(crate) fn prices(features: &Features<'_>, risks: &[f64], units: &[Vec<usize>]) -> Vec<f64> {
    prices_at(features, risks, &costs(features), units)
}

/// The lowest of the units' [`prices`], given each test's cost.
pub(crate) fn lowest_price(
    features: &Features<'_>,
    risks: &[f64],
    costs: &[f64],
    units: &[Vec<usize>],
) -> f64 {
    prices_at(features, risks, costs, units).into_iter().fold(f64::INFINITY, f64::min)
}

fn prices_at(
    features: &Features<'_>,
    risks: &[f64],
    costs: &[f64],
    units: &[Vec<usize>],
) -> Vec<f64> {
    let total_cost: f64 = costs.iter().sum();
    let price = |rows: &Vec<usize>| {
        if rows.iter().any(|&row| is_essential(features, row)) {
            return ESSENTIAL;
        }
        let cost: f64 = rows.iter().map(|&row| costs[row]).sum();
        let risk: f64 = rows.iter().map(|&row| risks[row]).sum();
        (cost / total_cost / risk.max(f64::MIN_POSITIVE)).ln()
    };
    units.iter().map(price).collect()
}

/// Whether a test is new, is in a changed file, or failed in its last run.
pub(crate) fn is_essential(features: &Features<'_>, row: usize) -> bool {
    let value = |feature: Feature| features.values().get(row, feature as usize);
    value(Feature::Listings) == 0.0
        || value(Feature::TestChanged) == 1.0
        || value(Feature::LastFailed) == 1.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_is_the_conformal_quantile() {
        let limit = |count: usize, confidence: &str| {
            let prices: Vec<f64> = (1..=count).map(|price| price as f64).collect();
            confidence.parse::<Confidence>().unwrap().limit(&prices).map(f64::round)
        };
        let found = [limit(8, "90%"), limit(9, "90%"), limit(19, "0.9"), limit(20, "90 %")];
        assert_eq!(found, [None, Some(9.0), Some(18.0), Some(19.0)]);
        assert_eq!([limit(4, "50%"), limit(200, "100%")], [None, None]);
        assert!(["90", "0", "-1%", "nan"].iter().all(|text| text.parse::<Confidence>().is_err()));
    }
}
