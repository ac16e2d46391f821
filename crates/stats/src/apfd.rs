//! How soon a ranking meets the faults, in rows or in cost. Each faulty row is one fault.

use crate::error::{check_length, check_non_negative};
use crate::ranking::{Ranked, check_distinct, cost_after_faults, count_faults, rows_after_faults};
use crate::{Error, OrderOrScore, Undefined, roc_auc};

/// The average percentage of faults detected: 1 − Σ positionᵢ / (k·n) + 1 / (2n), for k faults
/// among n rows, with positions from 1.
///
/// Higher is better. A random order scores 0.5, and none beats [`ideal_apfd`]. Tied rows share
/// their mean position.
///
/// # Errors
/// A [bad ranking](OrderOrScore); [`Undefined::NoFaults`].
pub fn apfd(faults: &[bool], ranking: &[impl OrderOrScore]) -> Result<f64, Error> {
    Ok(rows_after_faults(faults, ranking)? / (count_faults(faults)? * faults.len() as f64))
}

/// The [`apfd`] of an order with all k faults first: 1 − k / (2n). The worst is 1 minus this.
///
/// # Errors
/// [`Undefined::NoFaults`].
pub fn ideal_apfd(faults: &[bool]) -> Result<f64, Error> {
    let rows = faults.len() as f64;
    Ok((rows - count_faults(faults)? / 2.0) / rows)
}

/// (APFD − worst) / (ideal − worst), from 0 to 1, for comparing sets with different shares of
/// faults. Higher is better. It always equals [`roc_auc`].
///
/// # Errors
/// As [`roc_auc`].
pub fn normalized_apfd(faults: &[bool], ranking: &[impl OrderOrScore]) -> Result<f64, Error> {
    roc_auc(faults, ranking)
}

/// APFD when only the m rows of `subset` are checked, in that order (Qu, Cohen and Woolf):
/// p − Σ positionᵢ / (k·m) + p / (2m), where p is the share of all k faults that the subset holds.
///
/// Higher is better. It is 0 if no fault is found, and [`apfd`] if every row is checked.
///
/// # Errors
/// If the subset repeats a row or names an unknown one; [`Undefined::NoFaults`].
pub fn napfd(faults: &[bool], subset: &[usize]) -> Result<f64, Error> {
    check_distinct(subset, faults.len())?;
    let checked = subset.len() as f64;
    let found = subset.iter().enumerate().filter(|&(_, &row)| faults[row]);
    let rows_after = found.fold(0.0, |sum, (position, _)| sum + (checked - position as f64 - 0.5));
    Ok(rows_after / (count_faults(faults)? * checked.max(1.0)))
}

/// Cost-cognisant APFD (Elbaum, Malishevsky and Rothermel), with faults of equal severity:
/// 1 − mean(cost spent halfway through each faulty row) / total cost.
///
/// Higher is better. With equal costs it is [`apfd`]. Ties count as the mean over their orders.
///
/// # Errors
/// A [bad ranking](OrderOrScore); a missing, negative or non-finite cost;
/// [`Undefined::NoFaults`]; [`Undefined::NoCost`].
pub fn apfdc(faults: &[bool], costs: &[f64], ranking: &[impl OrderOrScore]) -> Result<f64, Error> {
    check_costs(faults, costs)?;
    let cost_after = cost_after_faults(faults, costs, ranking)?;
    let count = count_faults(faults)?;
    let total: f64 = costs.iter().sum();
    if total == 0.0 {
        return Err(Undefined::NoCost.into());
    }
    Ok((cost_after / (count * total)).min(1.0))
}

/// The cost spent by the end of the first faulty row, in the unit of `costs`.
///
/// Lower is better. Ties count as the mean over their orders.
///
/// # Errors
/// A [bad ranking](OrderOrScore); a missing, negative or non-finite cost; [`Undefined::NoFaults`].
pub fn time_to_first_failure(
    faults: &[bool],
    costs: &[f64],
    ranking: &[impl OrderOrScore],
) -> Result<f64, Error> {
    let mut spent = 0.0;
    for tie in rank_with_costs(faults, costs, ranking)?.ties() {
        let count = tie.sum(|row| row.fault.into());
        // Of f tied faults, each is first 1/f of the time, and a pass precedes all 1/(f + 1).
        spent += tie.sum(|row| row.cost / if row.fault { count } else { count + 1.0 });
        if count > 0.0 {
            return Ok(spent);
        }
    }
    Err(Undefined::NoFaults.into())
}

#[derive(Clone, Copy)]
struct Costed {
    fault: bool,
    cost: f64,
}

fn rank_with_costs(
    faults: &[bool],
    costs: &[f64],
    ranking: &[impl OrderOrScore],
) -> Result<Ranked<Costed>, Error> {
    check_costs(faults, costs)?;
    let rows = faults.iter().zip(costs).map(|(&fault, &cost)| Costed { fault, cost });
    Ranked::new(&rows.collect::<Vec<_>>(), ranking)
}

fn check_costs(faults: &[bool], costs: &[f64]) -> Result<(), Error> {
    check_length("costs", faults.len(), costs.len())?;
    check_non_negative("cost", costs)
}
