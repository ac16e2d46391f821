//! Weighted or clustered samples, as the simple random samples that they are worth.

use std::collections::BTreeMap;

use crate::error::{Error, check_confidence, check_each, check_enough, check_setting};
use crate::p_value::{normal_critical, t_critical};
use crate::proportion::hypergeometric_tail;

/// One checked member of a population.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Observation {
    /// Whether it is a fault.
    pub is_fault: bool,
    /// The members that it stands for: one over its chance of being drawn.
    pub weight: f64,
    /// Members that were drawn together share this number.
    pub cluster: usize,
}

/// The simple random sample that gives the same share of faults with the same precision.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct EffectiveSample {
    /// Its faults.
    pub faults: f64,
    /// Its size.
    pub size: f64,
}

/// Kish's effective size (Σw)² / Σw², divided by the design effect of any clusters.
///
/// With [`proportion_interval`](crate::proportion_interval) it gives Korn and Graubard's (1998)
/// interval, including their allowance for few clusters.
///
/// # Errors
/// If a weight is not from 1e-100 to 1e100; [`TooFew`](crate::Undefined::TooFew) without observations.
pub fn effective_sample(observations: &[Observation]) -> Result<EffectiveSample, Error> {
    check_weights(observations)?;
    check_enough("observations", 1, observations.len())?;
    let mut sums = Sums::default();
    observations.iter().for_each(|observation| sums.add(observation));
    Ok(sums.effective(design_effect(observations, sums.share())))
}

/// How far down an order, safest first, the unchecked rows can be accepted while at most `risk` of
/// them are faults. The result is a number of rows, checked ones included.
///
/// `rows` holds an observation for each checked row, and `None` for the others. The order must not
/// depend on the observations. The result is the longest start in which Fisher's exact test rules
/// out more faults. Since every length is tried, each test has 0.4 of the level 1 − `confidence`;
/// simulation shows that to be enough even where the order tells nothing and the true share is
/// just above `risk`.
///
/// # Errors
/// If a weight is not from 1e-100 to 1e100, or `risk` or `confidence` is outside 0 to 1.
pub fn acceptable_prefix(
    rows: &[Option<Observation>],
    risk: f64,
    confidence: f64,
) -> Result<usize, Error> {
    check_confidence(confidence)?;
    check_setting("risk", risk, "between 0 and 1, such as 0.05", risk > 0.0 && risk < 1.0)?;
    let observations: Vec<Observation> = rows.iter().flatten().copied().collect();
    check_weights(&observations)?;
    let mut sums = Sums::default();
    observations.iter().for_each(|observation| sums.add(observation));
    let design_effect = design_effect(&observations, sums.share());
    let level = 0.4 * (1.0 - confidence);

    let mut sums = Sums::default();
    let (mut unchecked, mut longest) = (0, 0);
    for (at, row) in rows.iter().enumerate() {
        let Some(observation) = row else {
            unchecked += 1;
            continue;
        };
        sums.add(observation);
        let sample = sums.effective(design_effect);
        if !observation.is_fault && rules_out_excess(sample, unchecked, risk, level)? {
            longest = at + 1;
        }
    }
    Ok(longest)
}

/// Whether so few faults would be rarer than `level`, if over `risk` of the unchecked were faults.
fn rules_out_excess(
    sample: EffectiveSample,
    unchecked: usize,
    risk: f64,
    level: f64,
) -> Result<bool, Error> {
    let too_many = (risk * unchecked as f64) as usize + 1;
    if too_many > unchecked || sample.faults >= risk * sample.size {
        return Ok(false);
    }
    let (size, faults) = (sample.size.round() as usize, sample.faults.round() as usize);
    Ok(hypergeometric_tail(too_many, unchecked, too_many + faults, unchecked + size)? <= level)
}

fn check_weights(observations: &[Observation]) -> Result<(), Error> {
    let weights: Vec<f64> = observations.iter().map(|observation| observation.weight).collect();
    check_each("weight", &weights, "from 1e-100 to 1e100", |weight| {
        (1e-100..=1e100).contains(&weight)
    })
}

#[derive(Default)]
struct Sums {
    weights: f64,
    squared_weights: f64,
    fault_weights: f64,
}

impl Sums {
    fn add(&mut self, observation: &Observation) {
        self.weights += observation.weight;
        self.squared_weights += observation.weight * observation.weight;
        self.fault_weights += observation.weight * f64::from(observation.is_fault);
    }

    fn share(&self) -> f64 {
        self.fault_weights / self.weights
    }

    fn effective(&self, design_effect: f64) -> EffectiveSample {
        let size = self.weights * self.weights / self.squared_weights / design_effect;
        EffectiveSample { faults: self.share() * size, size }
    }
}

/// By how much clusters multiply the variance of the share of faults. At least 1.
fn design_effect(observations: &[Observation], share: f64) -> f64 {
    let mut by_cluster = BTreeMap::<usize, f64>::new();
    let mut by_row = 0.0;
    for observation in observations {
        let residual = observation.weight * (f64::from(observation.is_fault) - share);
        *by_cluster.entry(observation.cluster).or_default() += residual;
        by_row += residual * residual;
    }
    let clusters = by_cluster.len() as f64;
    if by_cluster.len() == observations.len() || by_cluster.len() == 1 || by_row == 0.0 {
        return 1.0;
    }
    let clustered =
        by_cluster.values().map(|sum| sum * sum).sum::<f64>() * clusters / (clusters - 1.0);
    // Korn and Graubard: with few clusters, the variance is itself uncertain.
    let few_clusters = (t_critical(0.95, clusters - 1.0) / normal_critical(0.95)).powi(2);
    (clustered / by_row * few_clusters).clamp(1.0, observations.len() as f64)
}
