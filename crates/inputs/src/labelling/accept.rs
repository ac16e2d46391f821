//! The inputs that can be accepted without a look.
//!
//! It is selective classification with a guaranteed risk (Geifman and El-Yaniv, 2017): order the inputs
//! from the safest, and accept the longest start whose labels rule out more than the risk.
//!
//! Labels can vouch only for an order that they did not help to make. So the inputs are dealt into
//! folds, and each fold is ranked by a default that has not seen its labels. Every label then serves
//! both to learn the order and to vouch for it.

use std::fmt;

use faultrank_core::{Progress, Ranking, seeded};
use faultrank_stats::{Observation, acceptable_prefix};
use rand::seq::SliceRandom;
use serde::Serialize;

use super::candidates::check_order;
use super::estimate::CONFIDENCE;
use super::plan::Plan;
use super::sample::Sample;
use crate::error::Error;
use crate::inputs::Inputs;
use crate::labels::{KnownLabels, Labels};
use crate::method::Method;
use crate::note::Note;
use crate::prioritiser::fitting;
use crate::schema::Schema;
use crate::staged::folds::Folds;
use crate::training::Training;

/// What is asked of the test when a plan's labels vouch for an order that was learned from features.
/// Each fold's labels shape the other folds' orders, so the folds are not independent, as the test
/// assumes. Under a shift, the usual confidence is then too little: `benches/run inputs` has the
/// case in its part `risk/learned`.
const STRICT_CONFIDENCE: f64 = 0.99;

/// The unlabelled inputs that need no review.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Accepted {
    /// Their rows, ascending.
    pub rows: Vec<usize>,
    /// With 95% confidence, no more than this share of them is misclassified.
    pub risk: f64,
    /// The number of inputs that have no label, accepted or not.
    pub unlabelled: usize,
    /// What the user should be told.
    pub notes: Vec<Note>,
}

/// Finds the most unlabelled inputs of which, with 95% confidence, at most `risk` are mistakes.
///
/// # Errors
/// As [`estimate`](crate::estimate), or if `risk` is outside 0 to 1 or `progress` cancels.
pub fn accept(
    inputs: &Inputs<'_>,
    labels: &Labels,
    plan: Option<&Plan>,
    risk: f64,
    seed: u64,
    progress: &dyn Progress,
) -> Result<Accepted, Error> {
    check_risk(risk)?;
    let sample = Sample::new(inputs, labels, plan)?;
    let order = out_of_fold_order(inputs, labels, seed, progress)?;
    let learns_from_features = !Schema::of(inputs, &inputs.families()).supplied().is_empty();
    let is_least_certain = learns_from_features && plan.is_some();
    let confidence = if is_least_certain { STRICT_CONFIDENCE } else { CONFIDENCE };
    accept_safe_end(&sample, labels, &order, risk, confidence)
}

/// As [`accept`], from a ranking of your own: rows in `order`, likeliest mistake first. It must list
/// the labelled inputs too, and must not depend on their labels. Rows that it leaves out are never
/// accepted.
///
/// # Errors
/// As that, or if the order names a row twice or one that there is not.
pub fn accept_in_order(
    inputs: &Inputs<'_>,
    labels: &Labels,
    plan: Option<&Plan>,
    order: &[usize],
    risk: f64,
) -> Result<Accepted, Error> {
    check_risk(risk)?;
    check_order(order, inputs.rows())?;
    accept_safe_end(&Sample::new(inputs, labels, plan)?, labels, order, risk, CONFIDENCE)
}

fn check_risk(risk: f64) -> Result<(), faultrank_core::Error> {
    let is_share = risk > 0.0 && risk < 1.0;
    faultrank_core::Error::check_setting("risk", risk, "between 0 and 1, such as 0.05", is_share)
}

fn accept_safe_end(
    sample: &Sample,
    labels: &Labels,
    order: &[usize],
    risk: f64,
    confidence: f64,
) -> Result<Accepted, Error> {
    // A label that was certain to be taken, such as a likely mistake's, says nothing of the others.
    let mut observations = vec![None; labels.classes().len()];
    for member in sample.members.iter().filter(|member| member.unlabelled_weight > 0.0) {
        let observation = Observation { weight: member.unlabelled_weight, ..member.observation };
        observations[member.row] = Some(observation);
    }
    let is_unlabelled = |row: usize| labels.classes()[row].is_none();
    let mut rows: Vec<usize> = order.iter().rev().copied().collect();
    rows.retain(|&row| is_unlabelled(row) || observations[row].is_some());
    let safest_first: Vec<Option<Observation>> =
        rows.iter().map(|&row| observations[row]).collect();

    rows.truncate(acceptable_prefix(&safest_first, risk, confidence)?);
    rows.retain(|&row| is_unlabelled(row));
    rows.sort_unstable();
    let notes = Vec::from_iter(rows.is_empty().then_some(Note::NothingAccepted));
    Ok(Accepted { rows, risk, unlabelled: labels.unlabelled().len(), notes })
}

/// Every row, likeliest mistake first, by its place in its own fold's ranking.
fn out_of_fold_order(
    inputs: &Inputs<'_>,
    labels: &Labels,
    seed: u64,
    progress: &dyn Progress,
) -> Result<Vec<usize>, Error> {
    let folds = Folds::new(&inputs.groups_of(&inputs.all_rows()), seed);
    let families = &inputs.families();
    let mut rng = seeded(seed, 3);
    let mut heights = vec![0.0; inputs.rows()];
    for (done, fold) in folds.all().iter().enumerate() {
        // The steps within a fold can cancel, but are not shown.
        let report_fold = || progress.report("ranking by folds", done, folds.all().len());
        let progress = &|_: &str, _, _| report_fold();
        report_fold()?;
        let seen = labels.only(|row| fold.held_out.binary_search(&row).is_err());
        let known = &KnownLabels::new(inputs, &seen)?;
        // A plan's labels are no simple random sample, but they span the whole ranking. That is
        // enough for the calibrated default to give the better order, and no probability is used.
        let training = Training { inputs, known, families, seed, progress };
        let (prioritiser, _) = fitting::fit(training, &Method::Staged, None)?;

        // Ties must not go by row, since files often have their labelled inputs first.
        let mut rows = fold.held_out.clone();
        rows.shuffle(&mut rng);
        let ranking = Ranking::new(prioritiser.raw_scores(inputs, &rows, progress)?.scores)?;
        for (place, &position) in ranking.order().iter().enumerate() {
            heights[rows[position]] = 1.0 - (place as f64 + 0.5) / rows.len() as f64;
        }
    }
    Ok(Ranking::new(heights)?.order().to_vec())
}

impl fmt::Display for Accepted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let percent = (1e6 * self.risk).round() / 1e4;
        write!(
            f,
            "{} of {} unlabelled inputs can be accepted: with 95% confidence, at most {percent}% of them are wrong",
            self.rows.len(),
            self.unlabelled
        )
    }
}
