//! The model's accuracy, and the mistakes that are left.
//!
//! Both follow from the total of the mistakes. Under a plan that is Horvitz and Thompson's estimate
//! ([`stratified_total`]); for a random sample its interval is the exact hypergeometric one
//! ([`count_interval`]). A class's interval is Korn and Graubard's, on the effective sample.

use std::fmt;

use faultrank_stats::{
    Interval, Observation, count_interval, effective_sample, proportion_interval, stratified_total,
};
use serde::Serialize;

use super::plan::Plan;
use super::sample::{Member, Sample, SamplingDesign};
use crate::error::Error;
use crate::inputs::Inputs;
use crate::labels::Labels;
use crate::note::Note;

pub(crate) const CONFIDENCE: f64 = 0.95;
/// A class gets a figure when its labels are worth this many random ones.
const FEWEST_IN_CLASS: f64 = 10.0;

/// What the labels say of all the inputs. Every interval is of 95% confidence.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The share of all the inputs, labelled or not, that are classified correctly.
    pub accuracy: Interval,
    /// The number of misclassified inputs that have no label.
    pub mistakes_left: Interval,
    /// The number of labelled inputs.
    pub labelled: usize,
    /// The number of those that are misclassified.
    pub mistakes_found: usize,
    /// The classes that have enough labels for a figure, in order.
    pub classes: Vec<ClassEstimate>,
    /// What the user should be told.
    pub notes: Vec<Note>,
}

/// How the model does on one class. A figure is `None` where the labels are too few.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClassEstimate {
    /// The class.
    pub class: usize,
    /// The share of the inputs truly of this class that are classified correctly: its recall.
    pub accuracy: Option<Interval>,
    /// The share of the inputs predicted as this class that are.
    pub precision: Option<Interval>,
}

/// Estimates the accuracy from labels that a `plan` chose, or else from a random sample of them.
///
/// # Errors
/// If fewer than ten labels were drawn at random, the plan or the labels are for other inputs, or
/// there is no plan and the labelled inputs plainly differ from the rest.
pub fn estimate(
    inputs: &Inputs<'_>,
    labels: &Labels,
    plan: Option<&Plan>,
) -> Result<Estimate, Error> {
    let sample = Sample::new(inputs, labels, plan)?;
    let outcomes: Vec<bool> = labels.mistakes(inputs)?.into_iter().flatten().collect();
    let labelled = outcomes.len();
    let mistakes_found = outcomes.iter().filter(|&&is_mistake| is_mistake).count();

    let rows = inputs.rows() as f64;
    let (found, unlabelled) = (mistakes_found as f64, rows - labelled as f64);
    let total = total_mistakes(&sample, inputs.rows())?;
    let mistakes_left = mistakes_left(&sample, total, found, unlabelled)?;
    let accuracy_with = |left: f64| 1.0 - (found + left) / rows;
    let accuracy = Interval {
        estimate: accuracy_with(mistakes_left.estimate),
        low: accuracy_with(mistakes_left.high),
        high: accuracy_with(mistakes_left.low),
    };
    let classes = by_class(inputs, &sample)?;
    Ok(Estimate { accuracy, mistakes_left, labelled, mistakes_found, classes, notes: sample.notes })
}

/// The `total` less the mistakes that were `found`, with its bounds moved out to whole numbers.
fn mistakes_left(
    sample: &Sample,
    total: Interval,
    found: f64,
    unlabelled: f64,
) -> Result<Interval, Error> {
    /// A bound this near to a whole number is that number.
    const ROUNDING: f64 = 1e-6;
    let left = |total: f64| (total - found).clamp(0.0, unlabelled);
    let estimate = left(total.estimate);
    let low = (left(total.low) + ROUNDING).floor().min(estimate);
    let mut high = (left(total.high) - ROUNDING).max(0.0).ceil().max(estimate);
    let drawn = sample.members.iter().filter(|member| member.unlabelled_weight > 0.0).count();
    if estimate < 1.0 && drawn > 0 {
        // The sample foretells no more mistakes than have been found, which is no proof that none are
        // left. The bound is at least that of a random sample of this size without any mistake.
        let if_none = count_interval(0, drawn, drawn + unlabelled as usize, CONFIDENCE)?;
        high = high.max(if_none.high);
    }
    Ok(Interval { estimate, low, high })
}

/// The mistakes among all the inputs.
fn total_mistakes(sample: &Sample, rows: usize) -> Result<Interval, Error> {
    if let SamplingDesign::Stratified { strata, certain_mistakes } = &sample.design {
        let Interval { estimate, low, high } = stratified_total(strata, CONFIDENCE)?;
        let [estimate, low, high] = [estimate, low, high].map(|drawn| drawn + certain_mistakes);
        return Ok(Interval { estimate, low, high });
    }
    let observations: Vec<Observation> = sample.members.iter().map(|own| own.observation).collect();
    let found = observations.iter().filter(|observation| observation.is_fault).count();
    let effective = effective_sample(&observations)?;
    // Related inputs tell less each, so the sample and the whole shrink alike.
    let shrinkage = effective.size / observations.len() as f64;
    let shrunk = |count: usize| (count as f64 * shrinkage).round() as usize;
    let bounds =
        count_interval(shrunk(found), shrunk(observations.len()), shrunk(rows), CONFIDENCE)?;
    let estimate = found as f64 * rows as f64 / observations.len() as f64;
    let unit = rows as f64 / shrunk(rows) as f64;
    Ok(Interval {
        estimate,
        low: estimate.min(bounds.low * unit),
        high: estimate.max(bounds.high * unit),
    })
}

fn by_class(inputs: &Inputs<'_>, sample: &Sample) -> Result<Vec<ClassEstimate>, Error> {
    let predicted = inputs.probabilities().predicted();
    let mut by_true_class = vec![Vec::new(); inputs.classes().len()];
    let mut by_prediction = by_true_class.clone();
    for &Member { row, class, observation, .. } in &sample.members {
        by_true_class[class].push(observation);
        by_prediction[predicted[row]].push(observation);
    }
    let mut estimates = Vec::new();
    for class in 0..inputs.classes().len() {
        let accuracy = share_correct(&by_true_class[class], &sample.design)?;
        let precision = share_correct(&by_prediction[class], &sample.design)?;
        if accuracy.is_some() || precision.is_some() {
            estimates.push(ClassEstimate { class, accuracy, precision });
        }
    }
    Ok(estimates)
}

fn share_correct(
    observations: &[Observation],
    design: &SamplingDesign,
) -> Result<Option<Interval>, Error> {
    if observations.is_empty() {
        return Ok(None);
    }
    let effective = effective_sample(observations)?;
    if matches!(design, SamplingDesign::Census) {
        let share = 1.0 - effective.faults / effective.size;
        return Ok(Some(Interval { estimate: share, low: share, high: share }));
    }
    if effective.size.round() < FEWEST_IN_CLASS {
        return Ok(None);
    }
    let correct = (effective.size - effective.faults).max(0.0);
    Ok(Some(proportion_interval(correct, effective.size, CONFIDENCE)?))
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Interval { estimate, low, high } = self.accuracy;
        let [estimate, low, high] = [estimate, low, high].map(|share| 100.0 * share);
        write!(f, "accuracy {estimate:.1}% ({low:.1}% to {high:.1}%); ")?;
        let Interval { estimate, low, high } = self.mistakes_left;
        write!(f, "{} mistakes found in {} labels, ", self.mistakes_found, self.labelled)?;
        write!(f, "and about {estimate:.0} left ({} to {})", low.floor(), high.ceil())
    }
}
