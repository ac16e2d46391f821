//! Exact intervals and tests for a proportion.

use statrs::function::beta::checked_beta_reg;
use statrs::function::factorial::ln_binomial;

use crate::error::{Error, check_confidence, check_enough, check_setting};
use crate::summary::Interval;

/// Clopper and Pearson's (1934) interval for the chance of a success: every chance at which neither
/// binomial tail of the count falls below (1 − `confidence`) / 2. It never covers less than it says.
///
/// The counts may be fractions, such as the effective counts of a weighted sample.
///
/// ```
/// let interval = faultrank_stats::proportion_interval(0.0, 50.0, 0.95)?;
/// assert_eq!((interval.low, (1000.0 * interval.high).round()), (0.0, 71.0));
/// # Ok::<(), faultrank_stats::Error>(())
/// ```
///
/// # Errors
/// If `trials` is not above 0, `successes` is outside 0 to `trials`, or `confidence` is outside 0 to 1.
pub fn proportion_interval(
    successes: f64,
    trials: f64,
    confidence: f64,
) -> Result<Interval, Error> {
    check_confidence(confidence)?;
    check_counts(successes, trials)?;
    let tail = (1.0 - confidence) / 2.0;
    Ok(Interval {
        estimate: successes / trials,
        low: lowest_chance(successes, trials, tail),
        high: 1.0 - lowest_chance(trials - successes, trials, tail),
    })
}

/// The chance of `successes` or more in `trials`, when each has this `chance`: the one-sided
/// binomial test. The counts may be fractions.
///
/// # Errors
/// If `trials` is not above 0, `successes` is outside 0 to `trials`, or `chance` is outside 0 to 1.
pub fn binomial_tail(successes: f64, trials: f64, chance: f64) -> Result<f64, Error> {
    check_counts(successes, trials)?;
    check_setting("chance", chance, "from 0 to 1", (0.0..=1.0).contains(&chance))?;
    Ok(at_least(successes, trials, chance))
}

/// The chance that a sample without replacement holds `found` or more of the `marked` members of
/// a `population`: the hypergeometric tail, which is Fisher's one-sided exact test.
///
/// # Errors
/// If `sampled` or `marked` exceeds `population`.
pub fn hypergeometric_tail(
    found: usize,
    sampled: usize,
    marked: usize,
    population: usize,
) -> Result<f64, Error> {
    check_part("sampled", sampled, population)?;
    check_part("marked", marked, population)?;
    Ok(at_least_drawn(found, sampled, marked, population))
}

/// How many of a `population` are faults, given that `found` of a simple random sample are.
///
/// The interval inverts the hypergeometric test, so it never covers less than it says. It counts
/// the faults found, and closes on them as the sample nears the whole.
///
/// ```
/// let faults = faultrank_stats::count_interval(10, 100, 1000, 0.95)?;
/// assert_eq!((faults.low, faults.estimate, faults.high), (52.0, 100.0, 172.0));
/// # Ok::<(), faultrank_stats::Error>(())
/// ```
///
/// # Errors
/// If `found` exceeds `sampled`, `sampled` exceeds `population`, or `confidence` is outside 0 to 1;
/// [`TooFew`](crate::Undefined::TooFew) if nothing was sampled.
pub fn count_interval(
    found: usize,
    sampled: usize,
    population: usize,
    confidence: f64,
) -> Result<Interval, Error> {
    check_confidence(confidence)?;
    check_part("sampled", sampled, population)?;
    check_setting("found", found as f64, "at most the number sampled", found <= sampled)?;
    check_enough("sampled rows", 1, sampled)?;
    let tail = (1.0 - confidence) / 2.0;
    let low = fewest_marked(found, sampled, population, tail) as f64;
    let high = (population - fewest_marked(sampled - found, sampled, population, tail)) as f64;
    let estimate = found as f64 * population as f64 / sampled as f64;
    Ok(Interval { estimate: estimate.clamp(low, high), low, high })
}

fn check_counts(successes: f64, trials: f64) -> Result<(), Error> {
    check_setting("trials", trials, "above 0 and at most 1e15", trials > 0.0 && trials <= 1e15)?;
    let is_valid = (0.0..=trials).contains(&successes);
    check_setting("successes", successes, "from 0 to the number of trials", is_valid)
}

fn check_part(name: &'static str, part: usize, population: usize) -> Result<(), Error> {
    check_setting(name, part as f64, "at most the population", part <= population)
}

fn at_least(successes: f64, trials: f64, chance: f64) -> f64 {
    // The only argument that can be refused here is a count of 0, which is certain.
    checked_beta_reg(successes, trials - successes + 1.0, chance).unwrap_or(1.0)
}

/// The chance below which so many successes would be rarer than `tail`.
fn lowest_chance(successes: f64, trials: f64, tail: f64) -> f64 {
    let (mut low, mut high) = (0.0, successes / trials);
    for _ in 0..50 {
        let middle = f64::midpoint(low, high);
        if at_least(successes, trials, middle) < tail { low = middle } else { high = middle }
    }
    low
}

fn at_least_drawn(found: usize, sampled: usize, marked: usize, population: usize) -> f64 {
    let unmarked = population - marked;
    if found <= sampled.saturating_sub(unmarked) {
        return 1.0;
    }
    if found > sampled.min(marked) {
        return 0.0;
    }
    // The terms fall away from the mean, so the sum starts on the far side of it.
    if (found as f64) < sampled as f64 * marked as f64 / population as f64 {
        return 1.0 - at_least_drawn(sampled - found + 1, sampled, unmarked, population);
    }
    let ways = |of: usize, chosen: usize| ln_binomial(of as u64, chosen as u64);
    let log_first =
        ways(marked, found) + ways(unmarked, sampled - found) - ways(population, sampled);
    let mut term = log_first.exp();
    let mut sum = term;
    for count in found..sampled.min(marked) {
        term *= (marked - count) as f64 * (sampled - count) as f64;
        term /= (count + 1) as f64 * (unmarked + count + 1 - sampled) as f64;
        sum += term;
        if term <= sum * f64::EPSILON {
            break;
        }
    }
    sum.min(1.0)
}

/// The fewest marked members with which finding so many is no rarer than `tail`.
fn fewest_marked(found: usize, sampled: usize, population: usize, tail: f64) -> usize {
    let (mut low, mut high) = (found, population - (sampled - found));
    while low < high {
        let middle = low.midpoint(high);
        if at_least_drawn(found, sampled, middle, population) < tail {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    low
}
