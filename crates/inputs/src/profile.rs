//! Tells whether two sets of inputs could be random samples of one population.
//!
//! A profile holds the share of inputs that have each of some yes-or-no properties, such as a
//! margin among the highest 5%. Two profiles are compared property by property with Fisher's exact
//! test and Bonferroni's correction. It needs no labels, so it serves both to check that the
//! labelled inputs are like the rest, and that later inputs are like those of a fit.

use faultrank_core::Groups;
use faultrank_stats::{hypergeometric_tail, quantiles};
use faultrank_uncertainty::Metric;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::difference::Difference;
use crate::family::Family;
use crate::sampling::{sample, thinned};
use crate::schema::{Reader, Schema};

/// The chance of calling a random sample biased.
const FALSE_ALARMS: f64 = 0.002;
/// A difference of fewer standard deviations than this is harmless, however certain.
const SMALLEST_EFFECT: f64 = 0.1;
/// That many rows show the smallest effect with certainty.
const MOST_ROWS: usize = 20_000;
const MOST_COLUMNS: usize = 64;
/// People label the top of a ranking, so the steps are finest there.
const MARGIN_QUANTILES: [f64; 9] = [0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.98, 0.99, 0.998];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Profile(Vec<(Property, Tally)>);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Property {
    MarginAbove(f64),
    Predicted(usize),
    Above { family: Family, column: usize, threshold: f64 },
    Category { family: Family, column: usize, code: usize },
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Tally {
    share: f64,
    rows: usize,
    /// By how much groups multiply the variance of the share; at least 1.
    design_effect: f64,
}

/// How the labelled inputs differ from the rest, if they do.
pub(crate) fn selection_bias(reader: &Reader<'_, '_>, labelled: &[usize]) -> Option<Difference> {
    let mut is_labelled = vec![false; reader.inputs.rows()];
    for &row in labelled {
        is_labelled[row] = true;
    }
    let rest: Vec<usize> = (0..is_labelled.len()).filter(|&row| !is_labelled[row]).collect();
    if labelled.is_empty() || rest.is_empty() {
        return None;
    }
    Profile::of(reader, &rest).difference(reader, labelled)
}

impl Profile {
    /// The profile of some rows, with thresholds taken from all the inputs.
    pub(crate) fn of(reader: &Reader<'_, '_>, rows: &[usize]) -> Self {
        let properties = properties(reader);
        let tallies = tallies(&properties, reader, rows);
        Self(properties.into_iter().zip(tallies).collect())
    }

    /// How these rows differ from the profile's, if they do.
    pub(crate) fn difference(&self, reader: &Reader<'_, '_>, rows: &[usize]) -> Option<Difference> {
        if rows.is_empty() {
            return None;
        }
        let properties: Vec<Property> = self.0.iter().map(|&(property, _)| property).collect();
        // The margin gets half of the level, so that many columns cannot blunt its test.
        let on_margin = MARGIN_QUANTILES.len();
        let on_others = properties.len().saturating_sub(on_margin).max(1);
        for (&(property, own), other) in self.0.iter().zip(tallies(&properties, reader, rows)) {
            let (difference, tests) = match property {
                Property::MarginAbove(_) if other.share > own.share => {
                    (Difference::LessSure, on_margin)
                }
                Property::MarginAbove(_) => (Difference::Surer, on_margin),
                Property::Predicted(_) => (Difference::Classes, on_others),
                Property::Above { family, .. } | Property::Category { family, .. } => {
                    (Difference::Features(family), on_others)
                }
            };
            if own.differs_from(other, FALSE_ALARMS / 2.0 / tests as f64) {
                return Some(difference);
            }
        }
        None
    }

    /// Whether a loaded profile asks only for columns that the schema has.
    pub(crate) fn fits(&self, schema: &Schema) -> bool {
        self.0.iter().all(|(property, tally)| {
            let has_column = match *property {
                Property::Above { family, column, .. }
                | Property::Category { family, column, .. } => {
                    schema.supplied().any(|own| own == family) && column < schema.width(family)
                }
                Property::MarginAbove(_) | Property::Predicted(_) => true,
            };
            has_column
                && (0.0..=1.0).contains(&tally.share)
                && tally.rows <= MOST_ROWS
                && tally.design_effect >= 1.0
        })
    }
}

fn properties(reader: &Reader<'_, '_>) -> Vec<Property> {
    let rows = sample(reader.inputs.rows(), 4096);
    let margins = reader.inputs.probabilities().scores(Metric::Margin);
    let margins: Vec<f64> = rows.iter().map(|&row| margins[row]).collect();
    let thresholds = quantiles(&margins, MARGIN_QUANTILES).unwrap_or_default();
    let mut properties = thresholds.map(Property::MarginAbove).to_vec();
    properties.extend((0..reader.schema.width(Family::Prediction)).map(Property::Predicted));

    let rows = &rows[..rows.len().min(512)];
    for family in reader.schema.supplied() {
        let width = reader.schema.width(family);
        let indicators = reader.schema.indicators(family);
        for column in (0..width).step_by(width.div_ceil(MOST_COLUMNS).max(1)) {
            if let Some(&codes) = indicators.get(&column) {
                properties.extend((0..codes).map(|code| Property::Category {
                    family,
                    column,
                    code,
                }));
                continue;
            }
            let values = reader.column(family, column, rows);
            let values: Vec<f64> = values.filter(|value| !value.is_nan()).collect();
            let Ok(thresholds) = quantiles(&values, [0.1, 0.5, 0.9]) else { continue };
            // One column's tails say little of an embedding, and much of a measurement.
            let thresholds = if width > MOST_COLUMNS / 2 { &thresholds[1..2] } else { &thresholds };
            for &threshold in thresholds {
                properties.push(Property::Above { family, column, threshold });
            }
        }
    }
    properties
}

fn tallies(properties: &[Property], reader: &Reader<'_, '_>, rows: &[usize]) -> Vec<Tally> {
    let rows = thinned(rows, MOST_ROWS);
    let groups = reader.inputs.groups_of(&rows);
    let predicted = reader.predicted(&rows);
    let margins = reader.inputs.probabilities().scores(Metric::Margin);
    let tally = |property: &Property| {
        let has: Vec<bool> = match *property {
            Property::MarginAbove(threshold) => {
                rows.iter().map(|&row| margins[row] > threshold).collect()
            }
            Property::Predicted(class) => predicted.iter().map(|&own| own == class).collect(),
            Property::Above { family, column, threshold } => {
                reader.column(family, column, &rows).map(|value| value > threshold).collect()
            }
            Property::Category { family, column, code } => {
                reader.column(family, column, &rows).map(|value| value == code as f64).collect()
            }
        };
        Tally::of(&has, &groups)
    };
    properties.par_iter().map(tally).collect()
}

impl Tally {
    fn of(has_property: &[bool], groups: &Groups) -> Self {
        let rows = has_property.len() as f64;
        let share = has_property.iter().filter(|&&has| has).count() as f64 / rows.max(1.0);
        if groups.count() == has_property.len() || share == 0.0 || share == 1.0 {
            return Self { share, rows: has_property.len(), design_effect: 1.0 };
        }
        let mut residuals = vec![0.0; groups.count()];
        for (&has, &group) in has_property.iter().zip(groups.of_rows()) {
            residuals[group] += f64::from(has) - share;
        }
        let clustered: f64 = residuals.iter().map(|residual| residual * residual).sum();
        let design_effect = clustered / (rows * share * (1.0 - share));
        Self { share, rows: has_property.len(), design_effect: design_effect.max(1.0) }
    }

    /// A two-sided test at this `level`, of a difference that is large enough to matter.
    fn differs_from(self, other: Self, level: f64) -> bool {
        let (higher, lower) = if self.share > other.share { (self, other) } else { (other, self) };
        let middle = higher.share.midpoint(lower.share);
        if higher.share - lower.share <= SMALLEST_EFFECT * (middle * (1.0 - middle)).sqrt() {
            return false;
        }
        // A side in which the property never varies shows nothing of its groups' effect.
        let design_effect = higher.design_effect.max(lower.design_effect);
        let (found, sampled) = higher.counts(design_effect);
        let (found_elsewhere, elsewhere) = lower.counts(design_effect);
        hypergeometric_tail(found, sampled, found + found_elsewhere, sampled + elsewhere)
            .is_ok_and(|tail| tail < level / 2.0)
    }

    /// The effective number of rows with the property, and in all.
    fn counts(self, design_effect: f64) -> (usize, usize) {
        let rows = (self.rows as f64 / design_effect).round();
        ((self.share * rows).round() as usize, rows as usize)
    }
}
