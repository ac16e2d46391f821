//! Tests that run as one, and their ranking.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::Serialize;

use crate::blend::CHANGED_TEST_BONUS;
use crate::cost::costs;
use crate::sort::{sort_by, sort_by_key};
use crate::units::{Entry, Listed};
use crate::{Error, Feature, Granularity, Order};

/// A test, class or file that runs, or is left out, as one.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Unit {
    /// Its name.
    pub name: Arc<str>,
    /// The names in the runner's list that it stands for, the first to run first.
    pub listed: Vec<Arc<str>>,
    /// The rows of its tests in the [`Order`], the highest ranked first.
    pub rows: Vec<usize>,
    /// A higher score runs sooner.
    pub score: f64,
    /// The sum of its tests' expected durations, if durations are known.
    pub expected_duration: Option<f64>,
    /// Its share of the suite's risk.
    #[serde(skip)]
    pub(super) risk: f64,
    /// Its duration and overhead.
    #[serde(skip)]
    pub(super) cost: f64,
    /// Whether the default method puts it first because its file changed.
    #[serde(skip)]
    pub(super) is_changed: bool,
}

/// The score of tests that run as one: ln risk or, for a method that favours short tests,
/// ln(risk / cost), which is Smith's rule.
pub(super) fn joint_score(order: &Order, risk: f64, cost: f64, is_changed: bool) -> f64 {
    let worth = if order.is_per_cost() { risk / cost } else { risk };
    worth.max(f64::MIN_POSITIVE).ln() + if is_changed { CHANGED_TEST_BONUS } else { 0.0 }
}

/// The units of a list, the first to run first. `risks` has each row's share.
pub(super) fn ranked_units(
    order: &Order,
    listed: &Listed,
    by: Granularity,
    risks: &[f64],
) -> Result<Vec<Unit>, Error> {
    let rows = listed.entries.last().map_or(0, |entry| entry.rows.end);
    faultrank_core::Error::check_length("tests behind the list", risks.len(), rows)?;
    let (positions, costs) = (order.ranking().positions(), costs(order.features()));
    let groups = listed.group(by);
    let are_single_tests = groups.len() == rows;
    let mut units = Vec::with_capacity(groups.len());
    for (name, mut entries) in groups {
        let best_position = |entry: &&Entry| entry.rows.clone().map(|row| positions[row]).min();
        sort_by_key(&mut entries, best_position);
        if by == Granularity::File {
            entries = keep_classes_together(entries);
        }
        let mut rows: Vec<usize> = entries.iter().flat_map(|entry| entry.rows.clone()).collect();
        sort_by_key(&mut rows, |&row| positions[row]);
        let risk = rows.iter().map(|&row| risks[row]).sum();
        let cost = rows.iter().map(|&row| costs[row]).sum();
        let is_default_method = order.calibration.is_some();
        let is_changed = is_default_method
            && rows.iter().any(|&row| order.feature(row, Feature::TestChanged) == Some(1.0));
        let score = if are_single_tests {
            order.ranking().scores()[rows[0]]
        } else {
            joint_score(order, risk, cost, is_changed)
        };
        units.push(Unit {
            name: if *entries[0].name == *name { entries[0].name.clone() } else { name.into() },
            listed: entries.iter().map(|entry| entry.name.clone()).collect(),
            expected_duration: rows.iter().map(|&row| expected_duration(order, row)).sum(),
            rows,
            score,
            risk,
            cost,
            is_changed,
        });
    }
    let position = |unit: &Unit| positions[unit.rows[0]];
    if are_single_tests {
        sort_by_key(&mut units, position);
    } else {
        sort_by(&mut units, |a, b| b.score.total_cmp(&a.score).then(position(a).cmp(&position(b))));
    }
    Ok(units)
}

/// A runner sets up a class's fixtures each time that it enters the class.
fn keep_classes_together(entries: Vec<&Entry>) -> Vec<&Entry> {
    let mut classes = IndexMap::<&str, Vec<&Entry>>::new();
    for entry in entries {
        classes.entry(Granularity::Class.unit_of(&entry.name, None)).or_default().push(entry);
    }
    classes.into_values().flatten().collect()
}

/// A test that has always been skipped is expected to take no time.
fn expected_duration(order: &Order, row: usize) -> Option<f64> {
    let is_skipped = !order.is_new(row) && order.feature(row, Feature::BuildsSinceRun).is_none();
    let duration = order.feature(row, Feature::ExpectedDuration)?;
    Some(if is_skipped { 0.0 } else { duration })
}
