//! What a counterfactual may change, and the values that are worth trying.

use std::ops::RangeInclusive;

use faultrank_core::Categories;
use faultrank_rankers::{Model, Rule, Tree};

use crate::Error;

/// Evenly spaced values, and observed ones, to try where a ranker's structure gives none.
const GRID: usize = 16;

/// A feature that a [`counterfactual`](crate::counterfactual) may change, and to what.
///
/// A column that holds only whole numbers keeps to them, unless its range has a fractional end.
#[derive(Clone, Debug, PartialEq)]
pub struct Allowed {
    pub(super) column: String,
    values: Values,
}

#[derive(Clone, Debug, PartialEq)]
enum Values {
    Observed,
    Range(RangeInclusive<f64>),
    List(Vec<f64>),
    Categories(Vec<String>),
}

impl Allowed {
    /// Any value from the column's lowest to its highest among the ranked rows, or any of their
    /// categories.
    pub fn observed(column: impl Into<String>) -> Self {
        Self { column: column.into(), values: Values::Observed }
    }

    /// Any value in a range, whose ends must be finite.
    pub fn range(column: impl Into<String>, range: RangeInclusive<f64>) -> Self {
        Self { column: column.into(), values: Values::Range(range) }
    }

    /// Only these numbers. NaN allows a missing value.
    pub fn one_of(column: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        Self { column: column.into(), values: Values::List(values.into_iter().collect()) }
    }

    /// Only the categories with these names.
    pub fn categories(
        column: impl Into<String>,
        names: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let values = Values::Categories(names.into_iter().map(Into::into).collect());
        Self { column: column.into(), values }
    }

    /// What this allows for a categorical column with these codes among the ranked rows.
    pub(super) fn category_domain(
        &self,
        categories: &Categories,
        observed: Vec<f64>,
    ) -> Result<Domain, Error> {
        let refuse = |reason| Error::Allowed { column: self.column.clone(), reason };
        let mut candidates: Vec<f64> = match &self.values {
            Values::Categories(names) => {
                let codes = names.iter().map(|name| Some(categories.code(name)? as f64));
                codes.collect::<Option<_>>().ok_or_else(|| refuse("include an unknown category"))?
            }
            Values::Observed => observed.into_iter().filter(|code| !code.is_nan()).collect(),
            Values::List(codes) if categories.are_words() => codes.clone(),
            Values::List(_) | Values::Range(_) => {
                return Err(refuse(
                    "are numbers, but it holds categories; use `Allowed::categories`",
                ));
            }
        };
        candidates.sort_by(f64::total_cmp);
        candidates.dedup();
        // With no spread, every change of category has the same size.
        Ok(Domain { candidates, range: None, spread: 0.0 })
    }

    /// What this allows for a numeric column with these values among the ranked rows.
    pub(super) fn domain(
        &self,
        column: usize,
        mut observed: Vec<f64>,
        model: Option<&Model>,
    ) -> Result<Domain, Error> {
        let refuse = |reason| Err(Error::Allowed { column: self.column.clone(), reason });
        observed.retain(|value| !value.is_nan());
        observed.sort_by(f64::total_cmp);
        observed.dedup();
        let seen = observed.first().zip(observed.last()).map(|(&low, &high)| (low, high));
        let spread = seen.map_or(0.0, |(low, high)| high - low);
        let listed = |candidates| Ok(Domain { candidates, range: None, spread });
        let (low, high) = match (&self.values, seen) {
            (Values::List(values), _) if values.iter().any(|value| value.is_infinite()) => {
                return refuse("must be finite");
            }
            (Values::List(values), _) => return listed(values.clone()),
            (Values::Categories(_), _) => return refuse("are categories, but it holds numbers"),
            (Values::Observed, None) => return listed(Vec::new()),
            (Values::Observed, Some(ends)) => ends,
            (Values::Range(range), _) => (*range.start(), *range.end()),
        };
        if !(low.is_finite() && high.is_finite() && low <= high) {
            return refuse("must run from a finite number up to another");
        }
        let is_whole =
            seen.is_some() && observed.iter().chain([&low, &high]).all(|v| v.fract() == 0.0);
        let range = Range { low, high, is_whole };
        let rules = model.map_or(Vec::new(), |model| rules_on(model, column));
        let codes = |rule: &&Rule| match rule {
            Rule::OneOf(codes) => codes.iter().map(|&code| f64::from(code)).collect(),
            _ => Vec::new(),
        };
        let mut candidates: Vec<f64> = rules.iter().flat_map(codes).collect();
        let is_categorical = !candidates.is_empty();
        if is_categorical {
            candidates.extend(observed);
        } else {
            candidates.extend([low, high]);
            candidates.extend(rules.iter().flat_map(|rule| range.either_side(rule)).flatten());
            if model.is_none_or(|model| model.terms().iter().any(|term| term.column == column)) {
                candidates.extend(range.steps(low, high, GRID));
                candidates.extend(observed.iter().step_by(observed.len().div_ceil(GRID).max(1)));
            }
        }
        candidates.retain(|&value| range.holds(value));
        candidates.sort_by(f64::total_cmp);
        candidates.dedup();
        let spread = if spread > 0.0 { spread } else { high - low };
        Ok(Domain { candidates, range: (!is_categorical).then_some(range), spread })
    }
}

fn rules_on(model: &Model, column: usize) -> Vec<&Rule> {
    let splits = model.trees().iter().flat_map(Tree::splits).map(|(split, _)| split);
    splits.filter(|split| split.column == column).map(|split| &split.rule).collect()
}

/// The values that one column may take.
pub(super) struct Domain {
    /// Those to search among. They lie on both sides of every threshold of a model's trees.
    pub(super) candidates: Vec<f64>,
    /// Present if the values between the candidates are allowed too.
    pub(super) range: Option<Range>,
    /// The unit in which changes to this column are measured.
    spread: f64,
}

impl Domain {
    /// The size of a change. One from or to a missing value counts as the column's whole spread.
    pub(super) fn distance(&self, from: f64, to: f64) -> f64 {
        let share = (to - from).abs() / self.spread;
        if share.is_finite() { share } else { 1.0 }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Range {
    low: f64,
    high: f64,
    is_whole: bool,
}

impl Range {
    pub(super) fn holds(self, value: f64) -> bool {
        (self.low..=self.high).contains(&value) && (!self.is_whole || value.fract() == 0.0)
    }

    /// The allowed ones of `count` even steps from `from`, the last of which is `to`.
    pub(super) fn steps(self, from: f64, to: f64, count: usize) -> impl Iterator<Item = f64> {
        let shares = (1..=count).map(move |step| step as f64 / count as f64);
        let values = shares.map(move |share| from * (1.0 - share) + to * share);
        values
            .map(move |v| if self.is_whole { v.round() } else { v })
            .filter(move |&v| self.holds(v))
    }

    /// The nearest values on each side of a threshold, and zero where that is special.
    fn either_side(self, rule: &Rule) -> [Option<f64>; 3] {
        let (Rule::AtMost(threshold) | Rule::NonZeroAtMost(threshold)) = *rule else {
            return [None; 3];
        };
        let (below, above) = match self.is_whole {
            true => (threshold.floor(), threshold.floor() + 1.0),
            false => (threshold, threshold.next_up()),
        };
        [Some(below), Some(above), matches!(rule, Rule::NonZeroAtMost(_)).then_some(0.0)]
    }
}
