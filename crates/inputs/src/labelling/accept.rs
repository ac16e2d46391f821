//! The inputs that can be accepted without a look.
//!
//! It is selective classification with a guaranteed risk (Geifman and El-Yaniv, 2017). The inputs
//! are dealt into folds, and each fold is ranked by a default that has not seen its labels. The
//! labelled and the unlabelled inputs of a fold are therefore ranked alike, and every label serves
//! both to learn the order and to vouch for it.

use std::fmt;

use faultrank_core::{Progress, Ranking, seeded};
use faultrank_stats::{Observation, acceptable_prefix};
use rand::seq::SliceRandom;
use serde::Serialize;

use super::estimate::CONFIDENCE;
use super::plan::Plan;
use super::sample::Sample;
use crate::error::Error;
use crate::inputs::Inputs;
use crate::labels::Labels;
use crate::method::Method;
use crate::note::Note;
use crate::prioritiser::fitted::Prioritiser;
use crate::staged::folds::Folds;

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
    let is_share = risk > 0.0 && risk < 1.0;
    faultrank_core::Error::check_setting("risk", risk, "between 0 and 1, such as 0.05", is_share)?;
    let mut drawn = vec![None; inputs.rows()];
    for member in Sample::new(inputs, labels, plan)?.members {
        if member.drawn_weight > 0.0 {
            drawn[member.row] =
                Some(Observation { weight: member.drawn_weight, ..member.observation });
        }
    }
    let is_unlabelled = |row: usize| labels.classes()[row].is_none();
    let mut order = safest_first(inputs, labels, seed, progress)?;
    // An input that was chosen as a likely mistake says nothing of the others.
    order.retain(|&row| is_unlabelled(row) || drawn[row].is_some());
    let observations: Vec<Option<Observation>> = order.iter().map(|&row| drawn[row]).collect();
    order.truncate(acceptable_prefix(&observations, risk, CONFIDENCE)?);

    let mut rows: Vec<usize> = order.into_iter().filter(|&row| is_unlabelled(row)).collect();
    rows.sort_unstable();
    let notes = Vec::from_iter(rows.is_empty().then_some(Note::NothingAccepted));
    Ok(Accepted { rows, risk, unlabelled: labels.unlabelled().len(), notes })
}

/// Every row, by its place in its own fold's ranking.
fn safest_first(
    inputs: &Inputs<'_>,
    labels: &Labels,
    seed: u64,
    progress: &dyn Progress,
) -> Result<Vec<usize>, Error> {
    let folds = Folds::new(&inputs.groups_of(&Vec::from_iter(0..inputs.rows())), seed);
    let mut rng = seeded(seed, 3);
    let mut places = vec![0.0; inputs.rows()];
    for (done, fold) in folds.all().iter().enumerate() {
        progress.report("ranking by folds", done, folds.all().len())?;
        let only_cancels =
            |_: &str, _, _| progress.report("ranking by folds", done, folds.all().len());
        let seen = labels.only(|row| fold.held_out.binary_search(&row).is_err());
        let prioritiser = Prioritiser::fit(inputs, &seen, &Method::Staged, seed, &only_cancels)?;
        // Ties must not go by row, since files often have their labelled inputs first.
        let mut rows = fold.held_out.clone();
        rows.shuffle(&mut rng);
        let ranking = Ranking::new(prioritiser.raw_scores(inputs, &rows, &only_cancels)?.scores)?;
        for (place, &index) in ranking.order().iter().enumerate() {
            places[rows[index]] = (place as f64 + 0.5) / rows.len() as f64;
        }
    }
    Ok(Ranking::new(places)?.order().to_vec())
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
