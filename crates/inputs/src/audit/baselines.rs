//! cleanlab's three label-quality scores, and confident learning (Northcutt, Jiang and Chuang,
//! 2021) as its `find_label_issues` does by default.
//!
//! Each function gives a value for each *labelled* row, in row order. The scores are cleanlab's
//! own, from 0 to 1, where **lower** is more suspect.

use faultrank_uncertainty::{Metric, Probabilities};

use super::error::Error;
use super::sources::Labelled;
use crate::labels::Labels;
use crate::runner_up::best_other_class;
use crate::{parallel, sorting};

/// cleanlab's allowance for rounding, and the least that it divides by.
const EPSILON: f64 = 1e-6;

/// p(label).
///
/// # Errors
/// If there are no labels, or they are for another number of rows or classes.
pub fn self_confidence(outputs: &Probabilities<'_>, labels: &Labels) -> Result<Vec<f64>, Error> {
    scores(outputs, labels, |view| view.given)
}

/// (p(label) − the highest other p + 1) / 2.
///
/// # Errors
/// As [`self_confidence`].
pub fn normalized_margin(outputs: &Probabilities<'_>, labels: &Labels) -> Result<Vec<f64>, Error> {
    scores(outputs, labels, LabelView::normalized_margin)
}

/// ln(1 + x) / x, where x is the entropy over ln(classes), divided by p(label).
///
/// # Errors
/// As [`self_confidence`].
pub fn confidence_weighted_entropy(
    outputs: &Probabilities<'_>,
    labels: &Labels,
) -> Result<Vec<f64>, Error> {
    scores(outputs, labels, LabelView::confidence_weighted_entropy)
}

/// Whether confident learning flags each label.
///
/// A row counts towards a class whose probability reaches that class's mean self-confidence. Those
/// counts, scaled to each label's total, say how many rows of label y are really of class k. That
/// many, with the highest pₖ − p_y, are flagged, unless y is their likeliest class. Ties go to the
/// earlier row or class, where cleanlab leaves them to NumPy's sort.
///
/// # Errors
/// As [`self_confidence`].
pub fn confident_learning(
    outputs: &Probabilities<'_>,
    labels: &Labels,
) -> Result<Vec<bool>, Error> {
    let labelled = Labelled::new(labels, outputs.rows(), outputs.classes())?;
    Ok(prune_by_noise_rate(outputs, &labelled, &views(outputs, &labelled)))
}

fn scores(
    outputs: &Probabilities<'_>,
    labels: &Labels,
    score: fn(&LabelView) -> f64,
) -> Result<Vec<f64>, Error> {
    let labelled = Labelled::new(labels, outputs.rows(), outputs.classes())?;
    Ok(views(outputs, &labelled).iter().map(score).collect())
}

/// What one row's probabilities say of its label.
pub(super) struct LabelView {
    pub(super) given: f64,
    /// The highest probability of another class.
    pub(super) other: f64,
    pub(super) other_class: usize,
    normalized_entropy: f64,
}

impl LabelView {
    pub(super) fn normalized_margin(&self) -> f64 {
        (self.given - self.other + 1.0) / 2.0
    }

    pub(super) fn confidence_weighted_entropy(&self) -> f64 {
        let ratio = self.normalized_entropy / self.given.max(EPSILON);
        ratio.ln_1p() / ratio.max(EPSILON)
    }
}

pub(super) fn views(outputs: &Probabilities<'_>, labelled: &Labelled) -> Vec<LabelView> {
    let highest_entropy = (outputs.classes() as f64).ln();
    map_rows(outputs, labelled, &|position, probabilities| {
        let given = labelled.given[position];
        let other_class = best_other_class(probabilities, given);
        let entropy = outputs.scores(Metric::Entropy)[labelled.rows[position]];
        LabelView {
            given: probabilities[given],
            other: probabilities[other_class],
            other_class,
            normalized_entropy: entropy / highest_entropy,
        }
    })
}

/// Calls `of` with each position and its probabilities, never holding the whole matrix.
fn map_rows<T: Send>(
    outputs: &Probabilities<'_>,
    labelled: &Labelled,
    of: &(dyn Fn(usize, &[f64]) -> T + Sync),
) -> Vec<T> {
    parallel::flat_map_chunks(labelled.len(), labelled.block_len(), &|positions| {
        let matrix = outputs.select_rows(&labelled.rows[positions.clone()]).to_array();
        let matrix = matrix.as_standard_layout();
        let rows = matrix.as_slice().unwrap_or_default().chunks(labelled.class_count);
        positions.zip(rows).map(|(position, probabilities)| of(position, probabilities)).collect()
    })
}

pub(super) fn prune_by_noise_rate(
    outputs: &Probabilities<'_>,
    labelled: &Labelled,
    views: &[LabelView],
) -> Vec<bool> {
    let mut by_label = vec![Vec::new(); labelled.class_count];
    for (position, &given) in labelled.given.iter().enumerate() {
        by_label[given].push(position);
    }
    let thresholds: Vec<f64> =
        by_label.iter().map(|positions| class_threshold(positions, views)).collect();
    // Each row's class in the confident joint, if any reaches its threshold.
    let confident = map_rows(outputs, labelled, &|position, probabilities| {
        let mut passing = (0..thresholds.len()).filter(|&k| probabilities[k] >= thresholds[k]);
        let first = passing.next()?;
        let predicted = outputs.predicted()[labelled.rows[position]];
        Some(if passing.next().is_some() { predicted } else { first })
    });

    let pruned_by_label = parallel::map(by_label.len(), &|label| {
        let positions = &by_label[label];
        // A class keeps its only row.
        if positions.len() < 2 {
            return Vec::new();
        }
        let counts = calibrated_counts(label, positions, &confident, labelled.class_count);
        pruned(outputs, labelled, label, positions, &counts)
    });
    let mut flags = vec![false; labelled.len()];
    for &position in pruned_by_label.iter().flatten() {
        flags[position] = views[position].other > views[position].given + EPSILON;
    }
    flags
}

/// The mean self-confidence of one label's rows, with cleanlab's allowances.
fn class_threshold(positions: &[usize], views: &[LabelView]) -> f64 {
    if positions.is_empty() {
        return f64::INFINITY;
    }
    let total: f64 = positions.iter().map(|&position| views[position].given).sum();
    (total / positions.len() as f64).max(2.0 * EPSILON) - EPSILON
}

/// One label's row of the confident joint, scaled to whole numbers that sum to its count.
fn calibrated_counts(
    label: usize,
    positions: &[usize],
    confident: &[Option<usize>],
    class_count: usize,
) -> Vec<usize> {
    let mut counts = vec![0.0_f64; class_count];
    for class in positions.iter().filter_map(|&position| confident[position]) {
        counts[class] += 1.0;
    }
    counts[label] = counts[label].max(1.0);
    let total: f64 = counts.iter().sum();
    let exact: Vec<f64> = counts.iter().map(|n| n / total * positions.len() as f64).collect();
    let mut rounded: Vec<f64> = exact.iter().map(|count| count.round_ties_even()).collect();

    // What rounding lost or gained is made up where it did the most.
    let missing = positions.len() as f64 - rounded.iter().sum::<f64>();
    let loss = |class: usize| missing.signum() * (exact[class] - rounded[class]);
    let losses: Vec<f64> = (0..class_count).map(loss).collect();
    for &class in sorting::descending(&losses).iter().take(missing.abs() as usize) {
        rounded[class] += missing.signum();
    }
    rounded.into_iter().map(|count| count as usize).collect()
}

/// For each other class, as many of one label's positions as `counts` says, by margin.
fn pruned(
    outputs: &Probabilities<'_>,
    labelled: &Labelled,
    label: usize,
    positions: &[usize],
    counts: &[usize],
) -> Vec<usize> {
    let rows: Vec<usize> = positions.iter().map(|&position| labelled.rows[position]).collect();
    let matrix = outputs.select_rows(&rows).to_array();
    let mut pruned = Vec::new();
    for (class, &count) in counts.iter().enumerate() {
        if class == label || count == 0 {
            continue;
        }
        let margins: Vec<f64> =
            (0..rows.len()).map(|row| matrix[(row, class)] - matrix[(row, label)]).collect();
        let mut order: Vec<usize> = (0..rows.len()).collect();
        order.select_nth_unstable_by(count - 1, |&a, &b| {
            margins[b].total_cmp(&margins[a]).then(a.cmp(&b))
        });
        pruned.extend(order[..count].iter().map(|&index| positions[index]));
    }
    pruned
}
