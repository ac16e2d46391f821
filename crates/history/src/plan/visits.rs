//! Keeps the tests of a file together, so that its fixtures are not set up over and over.

use indexmap::IndexMap;

use super::unit::{Unit, joint_score};
use crate::average::median;
use crate::sort::sort_by;
use crate::{Granularity, Order};

/// A test is worth a second set-up of its file if it is this many times as risky as the median one.
const RISKY: f64 = 2.5;

/// Reorders units so that no file is entered more than twice: once for its pinned or risky tests,
/// and once for the rest. Within a visit, each class stays together.
pub(super) fn keep_files_together(order: &Order, mut units: Vec<Unit>, pinned: usize) -> Vec<Unit> {
    let rest = units.split_off(pinned);
    let pinned = grouped(units, Granularity::File);
    let risk_per_test = |unit: &Unit| unit.risk / unit.rows.len() as f64;
    let usual_risk = median(rest.iter().map(risk_per_test).collect()).unwrap_or(0.0);

    let mut visits = Vec::new();
    for (file, units) in grouped(rest, Granularity::File) {
        let has_spare_visit = !pinned.contains_key(&file);
        let is_risky = |unit: &Unit| has_spare_visit && risk_per_test(unit) > RISKY * usual_risk;
        let (risky, others): (Vec<Unit>, Vec<Unit>) = units.into_iter().partition(is_risky);
        let (risky, others) = (Visit::new(order, risky), Visit::new(order, others));
        // Entering a file twice pays only if the risky tests then run sooner than the others.
        if risky.units.is_empty() || others.units.is_empty() || risky.score <= others.score {
            let mut units = risky.units;
            units.extend(others.units);
            sort_by(&mut units, |a, b| b.score.total_cmp(&a.score));
            visits.push(Visit::new(order, units));
        } else {
            visits.extend([risky, others]);
        }
    }
    sort_by(&mut visits, |a, b| b.score.total_cmp(&a.score));

    let visits = pinned.into_values().chain(visits.into_iter().map(|visit| visit.units));
    visits.flat_map(|units| grouped(units, Granularity::Class).into_values().flatten()).collect()
}

/// Units of one file that run one after another.
struct Visit {
    units: Vec<Unit>,
    score: f64,
}

impl Visit {
    fn new(order: &Order, units: Vec<Unit>) -> Self {
        let risk = units.iter().map(|unit| unit.risk).sum();
        let cost = units.iter().map(|unit| unit.cost).sum();
        let is_changed = units.iter().any(|unit| unit.is_changed);
        Self { units, score: joint_score(order, risk, cost, is_changed) }
    }
}

/// Units by their file or class, in order of first appearance.
fn grouped(units: Vec<Unit>, by: Granularity) -> IndexMap<String, Vec<Unit>> {
    let mut groups = IndexMap::<String, Vec<Unit>>::new();
    for unit in units {
        groups.entry(by.unit_of(&unit.listed[0], None).to_owned()).or_default().push(unit);
    }
    groups
}
