//! Keeps a column that gives the outcome away from becoming a feature.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::outcome::Outcome;
use crate::sort::sorted_indices;

/// No honest column tells new failures from passes with a mean AUC this far from 0.5.
const LEAKING_AUC_MARGIN: f64 = 0.49;

/// Why one of a user's own columns is not used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Withheld {
    /// No build has had a new failure and a pass to check it against.
    Unchecked,
    /// It has told new failures from passes all but perfectly, as an exit code would.
    SeparatesVerdicts,
    /// It has one value for every pass and others for some failures, as an error count would.
    MarksFailures,
    /// It has ordered tests exactly as their durations in the same build did.
    CopiesDuration,
}

impl fmt::Display for Withheld {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Unchecked => "no new failure has come yet to check it against",
            Self::SeparatesVerdicts => "it gives the verdict away",
            Self::MarksFailures => "it varies only when a test fails",
            Self::CopiesDuration => "it gives the duration away",
        })
    }
}

/// The evidence on one column. It comes from earlier builds only, like every feature.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Screen {
    trusted: bool,
    auc_sum: f64,
    auc_count: f64,
    passes: Distinct,
    all: Distinct,
    copies_duration: Option<bool>,
}

/// How many distinct values have been seen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Distinct {
    #[default]
    Empty,
    One(f64),
    Many,
}

impl Distinct {
    fn add(&mut self, value: f64) {
        *self = match *self {
            Self::Empty => Self::One(value),
            Self::One(known) if known == value => Self::One(value),
            _ => Self::Many,
        };
    }
}

impl Screen {
    /// Adds the evidence of a build. `column` has a value for each listed test.
    pub(crate) fn add(&mut self, column: &[f64], outcome: &Outcome, trusted: bool) {
        self.trusted = trusted;
        // A blank can betray a verdict too, so it counts as a value.
        let known = |value: f64| if value.is_nan() { f64::MIN } else { value };
        let values: Vec<f64> = outcome.select(column).into_iter().map(known).collect();
        for (&value, &failed) in values.iter().zip(&outcome.failed) {
            self.all.add(value);
            if !failed {
                self.passes.add(value);
            }
        }
        // An honest column, such as the last verdict, can foretell repeated failures perfectly.
        let fresh = || (0..values.len()).filter(|&at| !outcome.failed_before[at]);
        let (failed, scores): (Vec<bool>, Vec<f64>) =
            fresh().map(|at| (outcome.failed[at], values[at])).unzip();
        if let Ok(auc) = faultrank_stats::roc_auc(&failed, &scores) {
            self.auc_sum += auc;
            self.auc_count += 1.0;
        }
        if self.copies_duration != Some(false) {
            self.copies_duration = same_order(&values, &outcome.durations).or(self.copies_duration);
        }
    }

    pub(crate) fn withheld(&self) -> Option<Withheld> {
        if self.trusted {
            None
        } else if self.auc_count == 0.0 {
            Some(Withheld::Unchecked)
        } else if (self.auc_sum / self.auc_count - 0.5).abs() >= LEAKING_AUC_MARGIN {
            Some(Withheld::SeparatesVerdicts)
        } else if self.passes != Distinct::Many && self.all == Distinct::Many {
            Some(Withheld::MarksFailures)
        } else {
            (self.copies_duration == Some(true)).then_some(Withheld::CopiesDuration)
        }
    }
}

/// Whether values rise exactly where durations do; `None` if the durations are all the same.
fn same_order(values: &[f64], durations: &[f64]) -> Option<bool> {
    let shortest_first =
        sorted_indices(durations.len(), &|a, b| durations[a].total_cmp(&durations[b]));
    if durations[*shortest_first.first()?] == durations[*shortest_first.last()?] {
        return None;
    }
    let agree = |&[a, b]: &[usize; 2]| {
        durations[a].partial_cmp(&durations[b]) == values[a].partial_cmp(&values[b])
    };
    Some(shortest_first.array_windows().all(agree))
}
