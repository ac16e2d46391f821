//! The test that lets a stage in: a clear gain in held-out log loss.

use faultrank_numeric::sigmoid;
use faultrank_stats::paired_t_test;

/// Whether `new` log-odds beat `old` ones in log loss by more than one standard error.
pub(super) fn is_improvement(old: &[f64], new: &[f64], is_mistake: &[bool]) -> bool {
    paired_t_test(&losses(old, is_mistake), &losses(new, is_mistake)).is_ok_and(|test| test.t > 1.0)
}

fn losses(log_odds: &[f64], is_mistake: &[bool]) -> Vec<f64> {
    let mut losses = Vec::with_capacity(log_odds.len());
    for (&log_odds, &is_mistake) in log_odds.iter().zip(is_mistake) {
        let probability_of_outcome = sigmoid(if is_mistake { log_odds } else { -log_odds });
        losses.push(-probability_of_outcome.max(1e-15).ln());
    }
    losses
}
