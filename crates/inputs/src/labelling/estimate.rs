//! The model's accuracy, and the mistakes that are left.

use std::collections::BTreeMap;
use std::fmt;

use faultrank_stats::{
    Interval, Observation, count_interval, effective_sample, proportion_interval, stratified_total,
};
use serde::Serialize;

use super::plan::Plan;
use super::sample::{Design, Member, Sample};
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
    let left = |total: f64| (total - found).clamp(0.0, unlabelled);
    let mut mistakes_left =
        Interval { estimate: left(total.estimate), low: left(total.low), high: left(total.high) };
    if total.estimate < found {
        // More have been found than the sample foretold, which is no proof that none are left. The
        // bound is at least what a sample without any mistake would give: the rule of three.
        let drawn = sample.members.iter().filter(|member| member.drawn_weight > 0.0).count();
        mistakes_left.high = mistakes_left.high.max(3.0 * unlabelled / drawn as f64);
    }
    let accuracy_with = |left: f64| 1.0 - (found + left) / rows;
    let accuracy = Interval {
        estimate: accuracy_with(mistakes_left.estimate),
        low: accuracy_with(mistakes_left.high),
        high: accuracy_with(mistakes_left.low),
    };
    let classes = by_class(inputs, &sample)?;
    Ok(Estimate { accuracy, mistakes_left, labelled, mistakes_found, classes, notes: sample.notes })
}

/// The mistakes among all the inputs.
fn total_mistakes(sample: &Sample, rows: usize) -> Result<Interval, Error> {
    if let Design::Stratified { strata, certain_mistakes } = &sample.design {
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
    let mut by_class = BTreeMap::<usize, [Vec<Observation>; 2]>::new();
    for &Member { row, class, observation, .. } in &sample.members {
        by_class.entry(class).or_default()[0].push(observation);
        by_class.entry(predicted[row]).or_default()[1].push(observation);
    }
    let mut estimates = Vec::new();
    for (class, [truly, as_predicted]) in by_class {
        let accuracy = share_correct(&truly, &sample.design)?;
        let precision = share_correct(&as_predicted, &sample.design)?;
        if accuracy.is_some() || precision.is_some() {
            estimates.push(ClassEstimate { class, accuracy, precision });
        }
    }
    Ok(estimates)
}

fn share_correct(observations: &[Observation], design: &Design) -> Result<Option<Interval>, Error> {
    if observations.is_empty() {
        return Ok(None);
    }
    let effective = effective_sample(observations)?;
    if matches!(design, Design::Census) {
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
