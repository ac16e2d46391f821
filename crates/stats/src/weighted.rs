//! Weighted or clustered samples, as the simple random samples that they are worth.

use std::collections::BTreeMap;

use crate::error::{Error, check_each, check_enough};
use crate::p_value::{normal_critical, t_critical};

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

pub(crate) fn check_weights(observations: &[Observation]) -> Result<(), Error> {
    let weights: Vec<f64> = observations.iter().map(|observation| observation.weight).collect();
    check_each("weight", &weights, "from 1e-100 to 1e100", |weight| {
        (1e-100..=1e100).contains(&weight)
    })
}

#[derive(Default)]
pub(crate) struct Sums {
    weights: f64,
    squared_weights: f64,
    fault_weights: f64,
}

impl Sums {
    pub(crate) fn add(&mut self, observation: &Observation) {
        self.weights += observation.weight;
        self.squared_weights += observation.weight * observation.weight;
        self.fault_weights += observation.weight * f64::from(observation.is_fault);
    }

    pub(crate) fn share(&self) -> f64 {
        self.fault_weights / self.weights
    }

    pub(crate) fn effective(&self, design_effect: f64) -> EffectiveSample {
        let size = self.weights * self.weights / self.squared_weights / design_effect;
        EffectiveSample { faults: self.share() * size, size }
    }
}

/// By how much clusters multiply the variance of the share of faults. At least 1.
pub(crate) fn design_effect(observations: &[Observation], share: f64) -> f64 {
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
