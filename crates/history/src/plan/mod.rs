//! What to run of an order: its units, pins, confidence, budget and shard.

mod budget;
mod pins;
mod shard;
mod unit;
mod visits;

use std::fmt;

use serde::Serialize;

pub use self::budget::Budget;
pub use self::shard::Shard;
pub use self::unit::Unit;
use crate::calibration::{Size, TURN, is_essential, prices};
use crate::sort::sort_by_key;
use crate::{Confidence, Error, Feature, Granularity, Listed, Order};

/// A unit is a likely failure if it has this share of the suite's risk, and this many times the mean.
const LIKELY_SHARE: f64 = 0.1;
const LIKELY_TIMES_MEAN: f64 = 3.0;

/// What to run of an order. The default runs every test.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// What runs, or is left out, as one.
    pub by: Granularity,
    /// Names, or patterns in which `*` stands for anything, that run first and whatever the budget.
    pub pins: Vec<String>,
    /// Run the least that is expected to catch this share of the builds with a new failure.
    pub confidence: Option<Confidence>,
    /// Run no more than this, over all shards. A unit that is too long for the time left is passed
    /// over for later ones. While no duration is known, a time budget leaves nothing out.
    pub budget: Option<Budget>,
    /// Run only this machine's part.
    pub shard: Option<Shard>,
    /// Whether every test is known to exist still. If so, a quarter of a budget goes to those that
    /// have not run for [`TURN`] builds.
    pub is_live: bool,
    /// Enter no file more than twice, for a runner that sets up fixtures on entering one.
    pub keep_files_together: bool,
}

/// What to run and what to leave out. Each unit is in one list, or is another shard's.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Plan {
    /// The units to run, first to run first.
    pub run: Vec<Unit>,
    /// How many of those, at the front, are pinned.
    pub pinned: usize,
    /// The units that no shard runs, the highest ranked first.
    pub left_out: Vec<Unit>,
    /// The places in `left_out` of likely failures that the budget has no room for.
    pub passed_over: Vec<usize>,
    /// How many units other shards run.
    pub elsewhere: usize,
    /// The total expected duration of the units to run, if durations are known.
    pub expected_duration: Option<f64>,
    /// What a confidence came to.
    pub subset: Option<Subset>,
}

/// What a [`Confidence`] came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Subset {
    /// It rests on this many earlier builds with a new failure.
    Calibrated(usize),
    /// There are only this many such builds, so everything runs.
    TooLittleHistory(usize),
    /// No build has run the whole suite for [`TURN`] builds, so this one does.
    WholeSuiteDue,
}

impl Plan {
    /// For each unit to run, in turn, `pinned` or the [reason](Order::reasons) of its first test.
    ///
    /// # Errors
    /// If the ranker fails.
    ///
    /// # Panics
    /// If this is another order's plan.
    pub fn reasons(&self, order: &Order) -> Result<Vec<String>, Error> {
        let mut reasons = order.reasons()?;
        let reason = |(place, unit): (usize, &Unit)| {
            let own = std::mem::take(&mut reasons[unit.rows[0]]);
            match unit.rows.len() {
                _ if place < self.pinned => "pinned".to_owned(),
                1 => own,
                _ => format!("{}: {own}", order.test(unit.rows[0])),
            }
        };
        Ok(self.run.iter().enumerate().map(reason).collect())
    }

    /// Whether any listed test is left out, or is another shard's.
    pub fn is_partial(&self) -> bool {
        !self.left_out.is_empty() || self.elsewhere > 0
    }
}

impl fmt::Display for Plan {
    /// The units to run, one to a line.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.run.iter().try_for_each(|unit| writeln!(f, "{}", unit.name))
    }
}

impl Order {
    /// Plans a run of this order's own tests.
    ///
    /// # Errors
    /// As [`plan_list`](Self::plan_list).
    pub fn plan(&self, selection: &Selection) -> Result<Plan, Error> {
        self.plan_list(&Listed::of_tests(self.names()), selection)
    }

    /// Plans a run of the list that this order's suite was [expanded](crate::Memory::expand) from.
    ///
    /// # Errors
    /// If a pin matches nothing, the list is another suite's, or a confidence is asked of another
    /// method than the default.
    pub fn plan_list(&self, listed: &Listed, selection: &Selection) -> Result<Plan, Error> {
        let risks = self.risk_shares()?;
        let units = unit::ranked_units(self, listed, selection.by, &risks)?;
        let pinned = pins::find_pinned(&units, &selection.pins)?;
        let mut is_wanted = vec![true; units.len()];
        let mut subset = None;
        if let Some(confidence) = selection.confidence {
            let by = listed.granularity(selection.by);
            subset = Some(self.apply_confidence(&units, &risks, by, confidence, &mut is_wanted)?);
            // Many runners take an empty list for all tests, or for an error. So each shard gets one.
            let shards = selection.shard.map_or(1, Shard::count);
            is_wanted[..shards.min(units.len())].fill(true);
        }

        let mut is_pinned = vec![false; units.len()];
        pinned.iter().for_each(|&place| is_pinned[place] = true);
        let others = || (0..units.len()).filter(|&place| !is_pinned[place]);
        let mut runs = is_wanted.clone();
        if let Some(budget) = selection.budget {
            let wanted: Vec<usize> = others().filter(|&place| is_wanted[place]).collect();
            let due = if selection.is_live { self.overdue(&units, &wanted) } else { Vec::new() };
            runs = budget.choose(&units, &pinned, &due, &wanted);
        }
        let mut run = pinned;
        let mut left_out = Vec::new();
        let mut passed_over = Vec::new();
        for place in others() {
            if runs[place] {
                run.push(place);
                continue;
            }
            if is_wanted[place] && self.is_likely_to_fail(&units[place], units.len()) {
                passed_over.push(left_out.len());
            }
            left_out.push(place);
        }

        let selected = run.len();
        if let Some(shard) = selection.shard {
            run = share_of_shard(shard, &units, &run);
        }
        let pinned = run.iter().filter(|&&place| is_pinned[place]).count();
        let mut units: Vec<Option<Unit>> = units.into_iter().map(Some).collect();
        let mut take = |places: Vec<usize>| -> Vec<Unit> {
            places.into_iter().filter_map(|place| units[place].take()).collect()
        };
        let mut run = take(run);
        let left_out = take(left_out);
        if selection.keep_files_together {
            run = visits::keep_files_together(self, run, pinned);
        }
        let expected_duration = run.iter().map(|unit| unit.expected_duration).sum();
        let elsewhere = selected - run.len();
        Ok(Plan { run, pinned, left_out, passed_over, elsewhere, expected_duration, subset })
    }

    /// Unmarks the units that a confidence does not need.
    fn apply_confidence(
        &self,
        units: &[Unit],
        risks: &[f64],
        by: Granularity,
        confidence: Confidence,
        is_wanted: &mut [bool],
    ) -> Result<Subset, Error> {
        let calibration = self.calibration.as_ref().ok_or(Error::Uncalibrated)?;
        let earlier = calibration.prices(by, Size::of_suite(self.features()));
        let Some(limit) = confidence.limit(&earlier) else {
            return Ok(Subset::TooLittleHistory(earlier.len()));
        };
        let is_due = |&row: &usize| self.feature(row, Feature::BuildsSinceRun) >= Some(TURN as f64);
        let rows: Vec<Vec<usize>> = units.iter().map(|unit| unit.rows.clone()).collect();
        // Running them all, and not just those that are due, keeps the calibration up to date.
        if calibration.builds_since_whole as usize >= TURN && rows.iter().flatten().any(is_due) {
            return Ok(Subset::WholeSuiteDue);
        }
        for (place, price) in prices(self.features(), risks, &rows).into_iter().enumerate() {
            is_wanted[place] = price <= limit || rows[place].iter().any(is_due);
        }
        Ok(Subset::Calibrated(earlier.len()))
    }

    /// Those of the `places` whose units have waited too long, the longest first.
    fn overdue(&self, units: &[Unit], places: &[usize]) -> Vec<usize> {
        let wait = |place: usize| {
            let waits =
                units[place].rows.iter().map(|&row| self.feature(row, Feature::BuildsSinceRun));
            // The unit ran whenever any of its tests did.
            waits.flatten().map(|builds| builds as usize).min().unwrap_or(0)
        };
        let mut due: Vec<usize> = places.iter().copied().filter(|&at| wait(at) >= TURN).collect();
        sort_by_key(&mut due, |&place| std::cmp::Reverse(wait(place)));
        due
    }

    fn is_likely_to_fail(&self, unit: &Unit, units: usize) -> bool {
        let is_suspect = |&row: &usize| is_essential(self.features(), row) && !self.is_new(row);
        unit.rows.iter().any(is_suspect)
            || unit.risk >= LIKELY_SHARE.max(LIKELY_TIMES_MEAN / units as f64)
    }
}

/// Those of the `places` among `units` that one shard runs, in the same order.
fn share_of_shard(shard: Shard, units: &[Unit], places: &[usize]) -> Vec<usize> {
    let duration = |&place: &usize| units[place].expected_duration.unwrap_or(units[place].cost);
    let durations: Vec<f64> = places.iter().map(duration).collect();
    let is_taken = shard.takes(&durations);
    places.iter().zip(is_taken).filter(|&(_, is_taken)| is_taken).map(|(&place, _)| place).collect()
}
