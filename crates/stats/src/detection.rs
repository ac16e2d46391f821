//! A ranking judged as a detector of faults: its curves, and points on them.

use crate::error::check_enough;
use crate::ranking::{Ranked, count_faults, rows_after_faults};
use crate::{Error, OrderOrScore, Undefined};

/// The area under the ROC curve: the chance that a fault goes before a row that is not one, with
/// a tie counting half.
///
/// Higher is better, and a random order scores 0.5. With k faults among n rows,
/// APFD = 0.5 + (AUC − 0.5)(1 − k/n).
///
/// # Errors
/// A [bad ranking](OrderOrScore); [`Undefined::NoFaults`]; [`Undefined::OnlyFaults`].
pub fn roc_auc(faults: &[bool], ranking: &[impl OrderOrScore]) -> Result<f64, Error> {
    let rows = faults.len() as f64;
    let rows_after = rows_after_faults(faults, ranking)?;
    let count = count_faults(faults)?;
    if count == rows {
        return Err(Undefined::OnlyFaults.into());
    }
    // k²/2 of the rows that follow faults are faults themselves.
    Ok((rows_after - count * count / 2.0) / (count * (rows - count)))
}

/// The mean, over the faults, of the precision on reaching each one. Higher is better.
///
/// As in scikit-learn, tied rows are reached together, rather than averaged over their orders.
///
/// # Errors
/// A [bad ranking](OrderOrScore); [`Undefined::NoFaults`].
pub fn average_precision(faults: &[bool], ranking: &[impl OrderOrScore]) -> Result<f64, Error> {
    let (mut found, mut sum) = (0.0, 0.0);
    for tie in Ranked::new(faults, ranking)?.ties() {
        let here = tie.faults();
        found += here;
        sum += here * (found / tie.positions().end as f64);
    }
    Ok(sum / count_faults(faults)?)
}

/// The share of the faults found after checking 0, 1, … n rows: n + 1 values that rise from 0 to 1.
///
/// The curve crosses a tie in a straight line. The area under it, by trapezoids, is the APFD.
///
/// # Errors
/// A [bad ranking](OrderOrScore); [`Undefined::NoFaults`].
pub fn detection_curve(faults: &[bool], ranking: &[impl OrderOrScore]) -> Result<Vec<f64>, Error> {
    let found = faults_found(faults, ranking)?;
    let count = count_faults(faults)?;
    Ok(found.into_iter().map(|found| found / count).collect())
}

/// The area under the risk-coverage curve: the mean, for i from 1 to n, of the share of faults
/// among the *last* i rows, which are the ones that would be trusted unchecked.
///
/// **Lower** is better; a random order scores the share of faults. Ties count as the mean over
/// their orders.
///
/// # Errors
/// A [bad ranking](OrderOrScore); [`Undefined::TooFew`] without rows.
pub fn aurc(faults: &[bool], ranking: &[impl OrderOrScore]) -> Result<f64, Error> {
    let found = faults_found(faults, ranking)?;
    let rows = faults.len();
    check_enough("rows", 1, rows)?;
    let risks = (1..=rows).map(|trusted| (found[rows] - found[rows - trusted]) / trusted as f64);
    Ok(risks.sum::<f64>() / rows as f64)
}

/// The share of all faults that are among the first `budget` rows. Higher is better.
///
/// A tie that the budget cuts counts in proportion. A budget past the end takes every row.
///
/// # Errors
/// A [bad ranking](OrderOrScore); [`Undefined::NoFaults`].
pub fn recall_at(
    faults: &[bool],
    ranking: &[impl OrderOrScore],
    budget: usize,
) -> Result<f64, Error> {
    Ok(faults_within(faults, ranking, budget)? / count_faults(faults)?)
}

/// The share of the first `budget` rows that are faults. Higher is better.
///
/// A tie that the budget cuts counts in proportion. A budget past the end takes every row.
///
/// # Errors
/// A [bad ranking](OrderOrScore); [`Undefined::TooFew`] if no row is checked.
pub fn precision_at(
    faults: &[bool],
    ranking: &[impl OrderOrScore],
    budget: usize,
) -> Result<f64, Error> {
    let found = faults_within(faults, ranking, budget)?;
    let checked = budget.min(faults.len());
    check_enough("checked rows", 1, checked)?;
    Ok(found / checked as f64)
}

/// The expected number of faults among the first `budget` rows.
fn faults_within(
    faults: &[bool],
    ranking: &[impl OrderOrScore],
    budget: usize,
) -> Result<f64, Error> {
    let ranked = Ranked::first(budget, faults, ranking)?;
    let ties = ranked.ties();
    Ok(ties.map(|tie| tie.faults() * tie.positions_within(budget).len() as f64 / tie.size()).sum())
}

/// The expected number of faults among the first 0, 1, … n rows.
fn faults_found(faults: &[bool], ranking: &[impl OrderOrScore]) -> Result<Vec<f64>, Error> {
    let mut found = Vec::with_capacity(faults.len() + 1);
    found.push(0.0);
    for tie in Ranked::new(faults, ranking)?.ties() {
        let (before, here) = (found[tie.positions().start], tie.faults());
        let steps = 1..=tie.positions().len();
        found.extend(steps.map(|step| before + here * step as f64 / tie.size()));
    }
    Ok(found)
}
