//! The test that lets a stage in: a clear gain in held-out log loss.

use faultrank_numeric::sigmoid;

/// Whether `new` log-odds beat `old` ones in log loss by more than one standard error.
pub(crate) fn is_improvement(old: &[f64], new: &[f64], is_mistake: &[bool]) -> bool {
    faultrank_stats::paired_t_test(&losses(old, is_mistake), &losses(new, is_mistake))
        .is_ok_and(|test| test.t > 1.0)
}

fn losses(log_odds: &[f64], is_mistake: &[bool]) -> Vec<f64> {
    let signed =
        log_odds.iter().zip(is_mistake).map(|(&odds, &yes)| if yes { odds } else { -odds });
    signed.map(|odds| -sigmoid(odds).max(1e-15).ln()).collect()
}
