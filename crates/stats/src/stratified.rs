//! The number of faults in a population, from one draw in each of many strata.
//!
//! The estimate is Horvitz and Thompson's, Σ Nₕyₕ, where stratum h has Nₕ members and its draw has
//! the outcome yₕ. One draw cannot show a stratum's variance, so the interval is a score interval,
//! like Wilson's: a logistic curve p of faults against risk rank is fitted, and then raised and
//! lowered until the estimate lies z of that curve's standard errors away, with the variance
//! Σ Nₕ(Nₕ − 1)pₕ(1 − pₕ).

use std::ops::Range;

use faultrank_numeric::{Derivatives, Newton, log_loss, sigmoid};
use ndarray::{Array1, array};

use crate::error::{Error, check_confidence, check_each, check_enough, check_setting};
use crate::p_value::normal_critical;
use crate::summary::Interval;

/// A part of the population, and what one member of it, drawn at random, turned out to be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stratum {
    /// The number of members.
    pub size: usize,
    /// Where it lies in the order of risk, from 0 for the riskiest to 1 for the safest.
    pub position: f64,
    /// Whether the draw is a fault. `None` if nobody looked, for reasons other than its outcome.
    pub is_fault: Option<bool>,
    /// 1 for a single sample. To average several samples of one population, each one's share.
    pub weight: f64,
}

/// Cuts a list into `count` runs with about the same sum of `weights`. None is empty.
///
/// One draw from each run gives an item a chance nearly in proportion to its weight.
///
/// ```
/// let runs = faultrank_stats::strata(&[4.0, 2.0, 2.0, 1.0, 1.0, 1.0, 1.0], 3)?;
/// assert_eq!(runs, [0..1, 1..3, 3..7]);
/// # Ok::<(), faultrank_stats::Error>(())
/// ```
///
/// # Errors
/// If a weight is not from 1e-100 to 1e100, or there are fewer items than runs.
pub fn strata(weights: &[f64], count: usize) -> Result<Vec<Range<usize>>, Error> {
    let is_valid = |weight| (1e-100..=1e100).contains(&weight);
    check_each("weight", weights, "from 1e-100 to 1e100", is_valid)?;
    let items = weights.len();
    check_setting("count", count as f64, "at most the number of items", count <= items)?;
    let mut remaining: f64 = weights.iter().sum();
    let mut runs = Vec::with_capacity(count);
    let mut start = 0;
    for runs_after in (0..count).rev() {
        let target = remaining / (runs_after + 1) as f64;
        let mut end = start + 1;
        let mut sum = weights[start];
        while end < items - runs_after && (runs_after == 0 || sum + weights[end] / 2.0 <= target) {
            sum += weights[end];
            end += 1;
        }
        runs.push(start..end);
        remaining -= sum;
        start = end;
    }
    Ok(runs)
}

/// The number of faults in all the strata.
///
/// It is unbiased when every draw has an outcome. The strata without one get the curve's value.
/// The order of risk only needs to be fixed before the draws: a poor one widens the interval.
///
/// # Errors
/// If a size is 0, a position or weight is outside 0 to 1, or `confidence` is outside 0 to 1;
/// [`TooFew`](crate::Undefined::TooFew) without outcomes.
pub fn stratified_total(strata: &[Stratum], confidence: f64) -> Result<Interval, Error> {
    check_confidence(confidence)?;
    check_strata(strata)?;
    let curve = Curve::fit(strata);
    let z = normal_critical(confidence);
    let (above, below) = continuity_corrections(strata);
    let low = curve.total_where(|fit| fit.residual - below - z * fit.variance.sqrt());
    let high = curve.total_where(|fit| fit.residual + above + z * fit.variance.sqrt());
    let estimate = curve.total_where(|fit| fit.residual);
    Ok(Interval { estimate, low: low.min(estimate), high: high.max(estimate) })
}

fn check_strata(strata: &[Stratum]) -> Result<(), Error> {
    let column = |value: fn(&Stratum) -> f64| strata.iter().map(value).collect::<Vec<f64>>();
    let is_share = |value| (0.0..=1.0).contains(&value);
    check_each("size", &column(|stratum| stratum.size as f64), "above 0", |size| size > 0.0)?;
    check_each("position", &column(|stratum| stratum.position), "from 0 to 1", is_share)?;
    let weights = column(|stratum| stratum.weight);
    check_each("weight", &weights, "above 0 and at most 1", |weight| {
        weight > 0.0 && weight <= 1.0
    })?;
    let outcomes = strata.iter().filter(|stratum| stratum.is_fault.is_some()).count();
    check_enough("draws with an outcome", 1, outcomes)
}

/// Outcomes come in whole steps, so each bound moves out by half of one: the upper by half of what
/// a fault typically adds, and the lower by half of what the heaviest fault added.
fn continuity_corrections(strata: &[Stratum]) -> (f64, f64) {
    let step = |stratum: &Stratum| stratum.weight * (stratum.size - 1) as f64;
    let typical = strata.iter().map(step).sum::<f64>() / strata.len() as f64;
    let faults = strata.iter().filter(|stratum| stratum.is_fault == Some(true));
    (typical / 2.0, faults.map(step).fold(0.0, f64::max) / 2.0)
}

/// The log-odds of a fault fall along a straight line in the position.
struct Curve<'s> {
    strata: &'s [Stratum],
    slope: f64,
    /// The share of the population whose stratum has an outcome.
    answered: f64,
}

/// How the curve with one intercept compares with the outcomes.
#[derive(Default)]
struct Fit {
    /// The faults that it expects in all strata.
    total: f64,
    /// The estimated faults less the expected ones, in the strata with an outcome.
    residual: f64,
    /// The variance of that residual, if the curve is true.
    variance: f64,
}

impl<'s> Curve<'s> {
    /// Real classifiers have slopes of −4 to −10. The prior is flatter, since a curve that is too
    /// steep would overlook the rare faults in the large, safe strata.
    const SLOPE_CENTRE: f64 = -2.0;
    const SLOPE_SPREAD: f64 = 2.0;
    const INTERCEPT_SPREAD: f64 = 10.0;

    fn fit(strata: &'s [Stratum]) -> Self {
        let mass = |stratum: &Stratum| stratum.weight * stratum.size as f64;
        let answered: f64 =
            strata.iter().filter(|stratum| stratum.is_fault.is_some()).map(mass).sum();
        let answered = answered / strata.iter().map(mass).sum::<f64>();
        Self { strata, slope: Self::likeliest_slope(strata), answered }
    }

    /// The slope of highest posterior density, in a logistic regression of outcomes on positions.
    fn likeliest_slope(strata: &[Stratum]) -> f64 {
        let centres = array![0.0, Self::SLOPE_CENTRE];
        let precisions = array![Self::INTERCEPT_SPREAD.powi(-2), Self::SLOPE_SPREAD.powi(-2)];
        let posterior = |weights: &Array1<f64>| {
            let mut sum = Derivatives::of_prior(weights, &centres, &precisions);
            for stratum in strata {
                add_draw(&mut sum, stratum, weights[0], weights[1]);
            }
            sum
        };
        let newton = Newton { max_steps: 80, loss_tolerance: 1e-9, gradient_tolerance: 0.0 };
        newton.minimise(centres.clone(), &posterior)[1]
    }

    fn at(&self, intercept: f64) -> Fit {
        let mut fit = Fit::default();
        for stratum in self.strata {
            let size = stratum.size as f64;
            let chance = sigmoid(intercept + self.slope * stratum.position);
            fit.total += stratum.weight * size * chance;
            // With every outcome known, the two terms make N(N − 1).
            let mut factor = size * self.answered * self.answered;
            if let Some(is_fault) = stratum.is_fault {
                fit.residual += stratum.weight * size * (f64::from(is_fault) - chance);
                factor += size * (size - 2.0 * self.answered);
            }
            fit.variance += stratum.weight.powi(2) * factor.max(0.0) * chance * (1.0 - chance);
        }
        fit
    }

    /// The total at the intercept where `excess`, which falls as the curve rises, crosses 0.
    fn total_where(&self, excess: impl Fn(&Fit) -> f64) -> f64 {
        let (mut low, mut high) = (-60.0, 60.0);
        for _ in 0..48 {
            let middle = f64::midpoint(low, high);
            if excess(&self.at(middle)) > 0.0 { low = middle } else { high = middle }
        }
        // Bisection leaves noise in the last digits, which would show in a whole count.
        (self.at(low).total * 1e6).round() / 1e6
    }
}

/// Adds the log loss of a stratum's draw, with its derivatives by the intercept and the slope.
fn add_draw(sum: &mut Derivatives, stratum: &Stratum, intercept: f64, slope: f64) {
    let Some(is_fault) = stratum.is_fault else { return };
    let log_odds = intercept + slope * stratum.position;
    let probability = sigmoid(log_odds);
    let features = [1.0, stratum.position];
    sum.loss += log_loss(log_odds, is_fault);
    for i in 0..2 {
        sum.gradient[i] += (probability - f64::from(is_fault)) * features[i];
        for j in 0..=i {
            sum.hessian[(i, j)] += probability * (1.0 - probability) * features[i] * features[j];
        }
    }
}
