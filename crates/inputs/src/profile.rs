//! Tells whether two sets of inputs could be random samples of one population.
//!
//! A profile holds the share of inputs that have each of some yes-or-no properties, such as a
//! margin among the highest 5%. Two profiles are compared property by property with Fisher's exact
//! test and Bonferroni's correction. It needs no labels, so it serves both to check that the
//! labelled inputs are like the rest, and that later inputs are like those of a fit.

use faultrank_core::Groups;
use faultrank_stats::{hypergeometric_tail, quantiles};
use faultrank_uncertainty::Metric;
use serde::{Deserialize, Serialize};

use crate::aligned::AlignedInputs;
use crate::difference::Difference;
use crate::error::Error;
use crate::family::Family;
use crate::inputs::Inputs;
use crate::matrices::pick;
use crate::parallel;
use crate::sampling::{sample, thinned};
use crate::schema::Schema;

/// The chance of calling a random sample biased.
const FALSE_ALARMS: f64 = 0.002;
/// A difference of fewer standard deviations than this is harmless, however certain.
const SMALLEST_EFFECT: f64 = 0.1;
/// That many rows show the smallest effect with certainty.
const MOST_ROWS: usize = 20_000;
/// Of a wider family, only so many evenly spaced columns are compared.
const MOST_COLUMNS: usize = 64;
/// The rows that the thresholds on the margin, and on a column, are taken from.
const MARGIN_ROWS: usize = 4096;
const COLUMN_ROWS: usize = 512;
/// People label the top of a ranking, so the steps are finest there.
const MARGIN_QUANTILES: [f64; 9] = [0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.98, 0.99, 0.998];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Profile(Vec<(Property, Prevalence)>);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Property {
    MarginAbove(f64),
    Predicted(usize),
    Above { family: Family, column: usize, threshold: f64 },
    Category { family: Family, column: usize, code: usize },
}

/// The share of some rows that have a property.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Prevalence {
    share: f64,
    rows: usize,
    /// By how much groups multiply the variance of the share; at least 1.
    design_effect: f64,
}

/// How the labelled inputs differ from the rest, if they do.
pub(crate) fn selection_bias(
    aligned: &AlignedInputs<'_, '_>,
    labelled: &[usize],
) -> Option<Difference> {
    let mut is_labelled = vec![false; aligned.inputs.rows()];
    for &row in labelled {
        is_labelled[row] = true;
    }
    let rest: Vec<usize> = (0..is_labelled.len()).filter(|&row| !is_labelled[row]).collect();
    if labelled.is_empty() || rest.is_empty() {
        return None;
    }
    Profile::of(aligned, &rest).difference(aligned, labelled)
}

impl Profile {
    /// The profile of some rows, with thresholds taken from all the inputs.
    pub(crate) fn of(aligned: &AlignedInputs<'_, '_>, rows: &[usize]) -> Self {
        let properties = properties(aligned);
        let prevalences = prevalences(&properties, aligned, rows);
        Self(properties.into_iter().zip(prevalences).collect())
    }

    /// How the inputs differ from the profile's, if they do.
    pub(crate) fn drift(
        &self,
        schema: &Schema,
        inputs: &Inputs<'_>,
    ) -> Result<Option<Difference>, Error> {
        let rows = thinned(&inputs.all_rows(), MOST_ROWS);
        Ok(self.difference(&AlignedInputs::for_rows(schema, inputs, &rows)?, &rows))
    }

    /// How these rows differ from the profile's, if they do.
    fn difference(&self, aligned: &AlignedInputs<'_, '_>, rows: &[usize]) -> Option<Difference> {
        if rows.is_empty() {
            return None;
        }
        let properties: Vec<Property> = self.0.iter().map(|&(property, _)| property).collect();
        // The margin gets half of the level, so that many columns cannot blunt its test.
        let on_margin = MARGIN_QUANTILES.len();
        let on_others = properties.len().saturating_sub(on_margin).max(1);
        for (&(property, own), other) in self.0.iter().zip(prevalences(&properties, aligned, rows))
        {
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
    pub(crate) fn is_valid_for(&self, schema: &Schema) -> bool {
        self.0.iter().all(|(property, prevalence)| {
            let has_column = match *property {
                Property::Above { family, column, .. }
                | Property::Category { family, column, .. } => {
                    schema.supplied_columns(family).is_some() && column < schema.width(family)
                }
                Property::MarginAbove(_) | Property::Predicted(_) => true,
            };
            has_column
                && (0.0..=1.0).contains(&prevalence.share)
                && prevalence.rows <= MOST_ROWS
                && prevalence.design_effect >= 1.0
        })
    }
}

fn properties(aligned: &AlignedInputs<'_, '_>) -> Vec<Property> {
    let rows = sample(aligned.inputs.rows(), MARGIN_ROWS);
    let margins = pick(aligned.inputs.probabilities().scores(Metric::Margin), &rows);
    let thresholds = quantiles(&margins, MARGIN_QUANTILES).unwrap_or_default();
    let mut properties = thresholds.map(Property::MarginAbove).to_vec();
    properties.extend((0..aligned.schema.class_count()).map(Property::Predicted));

    let rows = &rows[..rows.len().min(COLUMN_ROWS)];
    for family in aligned.schema.supplied() {
        let width = aligned.schema.width(family);
        for column in (0..width).step_by(width.div_ceil(MOST_COLUMNS).max(1)) {
            properties.extend(column_properties(aligned, family, column, rows));
        }
    }
    properties
}

fn column_properties(
    aligned: &AlignedInputs<'_, '_>,
    family: Family,
    column: usize,
    rows: &[usize],
) -> Vec<Property> {
    if let Some(codes) = aligned.schema.indicator_count(family, column) {
        return (0..codes).map(|code| Property::Category { family, column, code }).collect();
    }
    let mut values = aligned.column(family, column, rows);
    values.retain(|value| !value.is_nan());
    let Ok([low, median, high]) = quantiles(&values, [0.1, 0.5, 0.9]) else { return Vec::new() };
    // One column's tails say little of an embedding, and much of a measurement.
    let is_wide = aligned.schema.width(family) > MOST_COLUMNS / 2;
    let thresholds = if is_wide { vec![median] } else { vec![low, median, high] };
    thresholds.into_iter().map(|threshold| Property::Above { family, column, threshold }).collect()
}

fn prevalences(
    properties: &[Property],
    aligned: &AlignedInputs<'_, '_>,
    rows: &[usize],
) -> Vec<Prevalence> {
    let rows = thinned(rows, MOST_ROWS);
    let groups = aligned.inputs.has_groups().then(|| aligned.inputs.groups_of(&rows));
    let predicted = aligned.predicted(&rows);
    let margins = pick(aligned.inputs.probabilities().scores(Metric::Margin), &rows);
    parallel::map(properties.len(), &|index| {
        let has_property: Vec<bool> = match properties[index] {
            Property::MarginAbove(threshold) => are_above(&margins, threshold),
            Property::Predicted(class) => predicted.iter().map(|&own| own == class).collect(),
            Property::Above { family, column, threshold } => {
                are_above(&aligned.column(family, column, &rows), threshold)
            }
            Property::Category { family, column, code } => {
                let codes = aligned.column(family, column, &rows);
                codes.iter().map(|&own| own == code as f64).collect()
            }
        };
        Prevalence::of(&has_property, groups.as_ref())
    })
}

fn are_above(values: &[f64], threshold: f64) -> Vec<bool> {
    values.iter().map(|&value| value > threshold).collect()
}

impl Prevalence {
    fn of(has_property: &[bool], groups: Option<&Groups>) -> Self {
        let rows = has_property.len();
        let share = has_property.iter().filter(|&&has| has).count() as f64 / rows.max(1) as f64;
        let varies = share > 0.0 && share < 1.0;
        let Some(groups) = groups.filter(|groups| varies && groups.count() < rows) else {
            return Self { share, rows, design_effect: 1.0 };
        };
        let mut residuals = vec![0.0; groups.count()];
        for (&has, &group) in has_property.iter().zip(groups.of_rows()) {
            residuals[group] += f64::from(has) - share;
        }
        let clustered_variance: f64 = residuals.iter().map(|residual| residual * residual).sum();
        let binomial_variance = rows as f64 * share * (1.0 - share);
        Self { share, rows, design_effect: (clustered_variance / binomial_variance).max(1.0) }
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
