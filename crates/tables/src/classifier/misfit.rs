//! Catches labels that are valid but misaligned: ids from 1, classes from 1, classes in another
//! order.
//!
//! Such labels agree with the predictions about as often as chance would have it, and far more
//! often once they are shifted or renumbered. So may honest labels from the top of a ranking,
//! which under distribution shift are nearly all mistakes, often of one kind. Each check says how
//! it tells the two apart.

use std::collections::{BTreeMap, HashMap, HashSet};

use faultrank_uncertainty::Probabilities;

use super::labels::LabelCells;
use crate::error::Error;
use crate::ids::Ids;
use crate::listing::Matched;

/// With fewer labels, any fit may be luck.
const FEWEST: usize = 20;

/// The share of labels, or of the way from chance to a perfect fit, that "far better" means.
const FAR_BETTER: f64 = 0.25;

/// How far percentiles may stray beyond chance. Leaving out one class moves them about this much.
const SLACK: f64 = 0.03;

/// A label, and the prediction that it is compared with.
#[derive(Clone, Copy)]
struct Pair {
    label: usize,
    predicted: usize,
}

/// Refuses numeric ids that fit far better one row up or down, or in the order that they stand in.
///
/// In data that is sorted by class, a mistake's neighbours on both sides fit it better than it
/// does itself. So a shift must also beat the opposite one.
pub(super) fn check_ids(
    cells: &LabelCells,
    matched: &Matched,
    ids: &Ids,
    outputs: &Probabilities<'_>,
) -> Result<(), Error> {
    let fit = |input: &dyn Fn(usize) -> Option<usize>| {
        let pair = |row| {
            Some(Pair { label: cells.classes[row]?, predicted: outputs.predicted()[input(row)?] })
        };
        Kappa::of(&Vec::from_iter((0..cells.classes.len()).filter_map(pair)))
    };
    let given = fit(&|row| Some(cells.inputs[row]));
    if !given.is_chance() {
        return Ok(());
    }
    let lookup = ids.lookup();
    let shifted = |step: i64| {
        fit(&|row| lookup.row(&matched.ids.whole_number(row)?.checked_add(step)?.to_string()))
    };
    let (down, up) = (shifted(-1), shifted(1));
    let in_order = fit(&|row| (cells.inputs.len() == ids.rows()).then_some(row));
    let advice = if down.beats(&given) && down.beats(&up) {
        "with 1 taken from each id, as if they counted from 1; correct the ids"
    } else if up.beats(&given) && up.beats(&down) {
        "with 1 added to each id; correct the ids"
    } else if in_order.beats(&given) {
        "in the order that they stand in; say `--id-column none` to join them so"
    } else {
        return Ok(());
    };
    Err(cells.table.origin().whole().invalid(format!(
        "the labels fit the outputs no better than chance, and far better {advice}, or name their \
         column with --id-column if they are right"
    )))
}

/// Cohen's kappa: how far agreement has come from chance (0) to perfect (1).
struct Kappa {
    value: f64,
    /// Its standard error if labels and predictions are unrelated.
    error: f64,
}

impl Kappa {
    fn of(pairs: &[Pair]) -> Self {
        let count = pairs.len() as f64;
        let mut margins = BTreeMap::<usize, (f64, f64)>::new();
        for pair in pairs {
            margins.entry(pair.label).or_default().0 += 1.0 / count;
            margins.entry(pair.predicted).or_default().1 += 1.0 / count;
        }
        let chance: f64 = margins.values().map(|(labelled, predicted)| labelled * predicted).sum();
        if pairs.len() < FEWEST || chance > 0.999 {
            return Self { value: 0.0, error: f64::INFINITY };
        }
        let agreement = share(pairs, |pair| pair.label == pair.predicted);
        let error = (chance / (count * (1.0 - chance))).sqrt();
        Self { value: (agreement - chance) / (1.0 - chance), error }
    }

    fn is_chance(&self) -> bool {
        /// Agreement this slight says nothing, however certain it is.
        const SLIGHT: f64 = 0.1;
        self.error.is_finite() && self.value < SLIGHT + 2.0 * self.error
    }

    fn beats(&self, other: &Self) -> bool {
        self.value - other.value.max(0.0) > FAR_BETTER.max(4.0 * self.error)
    }
}

/// Refuses class numbers that fit far better from 1, or in another order.
///
/// That is only certain of labelled inputs that are like the rest. The top of a ranking is not: it
/// differs in confidence, or is of a few classes.
pub(super) fn check_classes(cells: &LabelCells, outputs: &Probabilities<'_>) -> Result<(), Error> {
    let labelled = cells.inputs.iter().zip(&cells.classes);
    let (inputs, pairs): (Vec<usize>, Vec<Pair>) = labelled
        .filter_map(|(&input, &label)| {
            Some((input, Pair { label: label?, predicted: outputs.predicted()[input] }))
        })
        .unzip();
    let given = share(&pairs, |pair| pair.label == pair.predicted);
    if pairs.len() < FEWEST || given > 0.5 {
        return Ok(());
    }
    // Three standard errors of a difference between two shares, at their largest.
    let luck = 3.0 * (0.5 / pairs.len() as f64).sqrt();
    let is_far_better = |fit: f64| fit >= 2.0 * given && fit - given > FAR_BETTER.max(luck);
    let from_one = share(&pairs, |pair| pair.label == pair.predicted + 1);
    let advice = if is_far_better(from_one) && pairs.iter().all(|pair| pair.label > 0) {
        "counted from 1; subtract 1, or list the classes as in --classes 1,2,3"
    } else if is_far_better(best_order_fit(&pairs)) {
        "with the classes in another order; use their names, or give each column's class with \
         --classes"
    } else {
        return Ok(());
    };
    if !is_as_confident(&inputs, outputs) || !is_as_varied(&pairs, outputs) {
        return Ok(());
    }
    Err(cells.table.origin().whole().invalid(format!(
        "only {:.0}% of the labels agree with the outputs, and far more would {advice}. If the \
         labels are right as they are, --classes 0,1,2,… says so",
        100.0 * given
    )))
}

fn share(pairs: &[Pair], holds: impl Fn(&Pair) -> bool) -> f64 {
    pairs.iter().filter(|pair| holds(pair)).count() as f64 / pairs.len() as f64
}

/// The agreement under the best renumbering, found on each half of the pairs and tried on the other.
fn best_order_fit(pairs: &[Pair]) -> f64 {
    let half = |first: usize| Vec::from_iter(pairs.iter().copied().skip(first).step_by(2));
    let held_out_fit = |learned: &[Pair], tried: &[Pair]| {
        let classes = commonest_matches(learned);
        share(tried, |pair| classes.get(&pair.label) == Some(&pair.predicted))
    };
    let (even, odd) = (half(0), half(1));
    held_out_fit(&even, &odd).midpoint(held_out_fit(&odd, &even))
}

/// A different class for each label, taking the commonest pairs first.
fn commonest_matches(pairs: &[Pair]) -> HashMap<usize, usize> {
    let mut counts = BTreeMap::<(usize, usize), usize>::new();
    for pair in pairs {
        *counts.entry((pair.label, pair.predicted)).or_default() += 1;
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let (mut classes, mut taken) = (HashMap::new(), HashSet::new());
    for ((label, predicted), _) in counts {
        if !classes.contains_key(&label) && taken.insert(predicted) {
            classes.insert(label, predicted);
        }
    }
    classes
}

/// Whether the `inputs` are spread evenly through their predicted classes by confidence: their
/// percentiles have a mean near the middle, and pass Kolmogorov's test of being uniform.
fn is_as_confident(inputs: &[usize], outputs: &Probabilities<'_>) -> bool {
    let mut by_class = vec![Vec::new(); outputs.classes()];
    for (&class, &confidence) in outputs.predicted().iter().zip(outputs.confidence()) {
        by_class[class].push(confidence);
    }
    for confidences in &mut by_class {
        confidences.sort_by(f64::total_cmp);
    }
    let percentile = |&input: &usize| {
        percentile_in(&by_class[outputs.predicted()[input]], outputs.confidence()[input])
    };
    let mut percentiles: Vec<f64> = inputs.iter().map(percentile).collect();
    percentiles.sort_by(f64::total_cmp);
    let count = inputs.len() as f64;
    let mean = percentiles.iter().sum::<f64>() / count;
    let gap = |&own: &f64| (percentile_in(&percentiles, own) - own).abs();
    let widest_gap = percentiles.iter().map(gap).fold(0.0, f64::max);
    // A uniform variable has a variance of 1/12, and 1.2 is about Kolmogorov's value for 10%.
    let standard_error = (1.0 / (12.0 * count)).sqrt();
    (mean - 0.5).abs() < SLACK + 2.0 * standard_error && widest_gap < SLACK + 1.2 / count.sqrt()
}

/// Where a value lies among `sorted` ones, from 0 to 1. Ties share the middle of the places they fill.
fn percentile_in(sorted: &[f64], value: f64) -> f64 {
    let below = sorted.partition_point(|&other| other < value);
    let up_to = sorted.partition_point(|&other| other <= value);
    (below + up_to) as f64 / (2 * sorted.len()) as f64
}

/// Whether the pairs have about the mix of predictions that all inputs have. One class may be absent.
fn is_as_varied(pairs: &[Pair], outputs: &Probabilities<'_>) -> bool {
    let mut gaps = vec![0.0; outputs.classes()];
    for &class in outputs.predicted() {
        gaps[class] += 1.0 / outputs.rows() as f64;
    }
    for pair in pairs {
        gaps[pair.predicted] -= 1.0 / pairs.len() as f64;
    }
    let total_variation = gaps.iter().map(|gap: &f64| gap.abs()).sum::<f64>() / 2.0;
    // The mean total variation of a random sample is at most 0.4 √((classes − 1) / size).
    let by_chance = 0.4 * ((outputs.classes() - 1) as f64 / pairs.len() as f64).sqrt();
    // An absent class, of three or more, is allowed for by the first bound.
    total_variation < 0.35_f64.max(0.15 + by_chance)
}
