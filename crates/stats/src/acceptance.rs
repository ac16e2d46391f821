//! How many unchecked rows can be accepted at a given risk, along an order with the safest first.
//!
//! Each length is tested by Fisher's exact test, on the effective sample of the checked rows within
//! it, and the longest that passes is taken. Trying many lengths gives chance many tries, so each test
//! has the level α / max(2, 1 + ½ ln(n · risk / 3)). Here 3 / risk is the fewest checked rows that
//! could pass, and n is the number up to the last run of 1 / risk without a fault. Beyond that run faults
//! are too common for chance to pass a test.
//!
//! The ½ comes from simulating the worst case, in which the share of faults is just above the risk all
//! along the first n. The crate's tests repeat that simulation.

use crate::error::{Error, check_confidence, check_setting};
use crate::proportion::hypergeometric_tail;
use crate::weighted::{EffectiveSample, Observation, Sums, check_weights, design_effect};

/// How far down an order, safest first, the unchecked rows can be accepted while at most `risk` of
/// them are faults. The result is a number of rows, checked ones included.
///
/// `rows` holds an observation for each checked row, and `None` for the others. An observation's
/// weight is the number of *unchecked* rows that it stands for. The order must not depend on the
/// observations. The result is the longest start in which Fisher's exact test rules out more faults,
/// at a level that allows for the number of lengths that are tried.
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
    let mut whole = Sums::default();
    for observation in &observations {
        whole.add(observation);
    }
    let design_effect = design_effect(&observations, whole.share());
    let level = (1.0 - confidence) / multiplicity(&observations, risk);

    let mut sums = Sums::default();
    let mut unchecked = 0;
    // Each start that ends with a sound row: its length, its sample and its unchecked rows.
    let mut starts = Vec::new();
    for (position, row) in rows.iter().enumerate() {
        let Some(observation) = row else {
            unchecked += 1;
            continue;
        };
        sums.add(observation);
        if !observation.is_fault {
            starts.push((position + 1, sums.effective(design_effect), unchecked));
        }
    }
    for (length, sample, unchecked) in starts.into_iter().rev() {
        if p_value(sample, unchecked, risk)? <= level {
            return Ok(length);
        }
    }
    Ok(0)
}

/// What the level is divided by, for trying every length.
fn multiplicity(observations: &[Observation], risk: f64) -> f64 {
    /// With few checked rows the last run is a rough guide, and chance has more lengths to try.
    const LEAST: f64 = 2.0;
    let mut run = 0.0;
    let mut up_to_last_run = 0.0;
    for (count, observation) in (1..).zip(observations) {
        run = if observation.is_fault { 0.0 } else { run + 1.0 };
        if run >= (1.0 / risk).round() {
            up_to_last_run = f64::from(count);
        }
    }
    let span = up_to_last_run * risk / 3.0;
    (1.0 + 0.5 * span.max(1.0).ln()).max(LEAST)
}

/// The chance of so few faults in the sample, if more than `risk` of the unchecked rows were faults.
fn p_value(sample: EffectiveSample, unchecked: usize, risk: f64) -> Result<f64, Error> {
    let too_many = (risk * unchecked as f64) as usize + 1;
    if too_many > unchecked || sample.faults >= risk * sample.size {
        return Ok(1.0);
    }
    let population = unchecked + sample.size.round() as usize;
    let with_faults = |faults: usize| {
        hypergeometric_tail(too_many, unchecked, (too_many + faults).min(population), population)
    };
    // Weights make the count a fraction. Rounding would let a light fault pass for none, so the
    // p-value is interpolated between the whole counts on either side.
    let (below, fraction) = (sample.faults as usize, sample.faults.fract());
    Ok(with_faults(below)?.powf(1.0 - fraction) * with_faults(below + 1)?.powf(fraction))
}
