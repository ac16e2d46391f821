//! The library, through its public interface.

mod builtin;
mod evaluation;
mod exchange;
mod isonoise;
mod learn2fix;
mod numbers;
mod oracle;
mod posterior;

use faultrank_core::seeded;
use faultrank_isonoise::{Label, Number, Suite, Test};
use rand::Rng;

/// A suite of tests whose output is 0 and whose one input is given. The first is trusted.
fn suite_of(tests: impl IntoIterator<Item = (i64, bool)>) -> Suite {
    let labelled = |(x, fails)| (Test::new([x], 0), Label::failing_if(fails));
    Suite::new(tests.into_iter().map(labelled), 0).unwrap()
}

/// Random tests of two inputs that fail if `x0 > 0 && x1 <= 20`, with the labels of the `wrong`
/// rows inverted; and the true labels.
fn boxed_bug(seed: u64, tests: usize, wrong: &[usize]) -> (Suite, Vec<Label>) {
    let mut rng = seeded(seed, 0);
    let random = (1..tests).map(|_| [rng.random_range(-60..100), rng.random_range(-100..100)]);
    let inputs: Vec<[i64; 2]> = [[50, -30]].into_iter().chain(random).collect();
    let truth: Vec<Label> =
        inputs.iter().map(|&[a, b]| Label::failing_if(a > 0 && b <= 20)).collect();
    let given = |row: usize| if wrong.contains(&row) { !truth[row] } else { truth[row] };
    let rows =
        inputs.iter().enumerate().map(|(row, &[a, b])| (Test::new([a, b], a + b), given(row)));
    (Suite::new(rows, 0).unwrap(), truth)
}

/// Forgets to negate.
fn buggy_abs(inputs: &[Number]) -> Option<Number> {
    Some(inputs[0])
}

fn correct_abs(inputs: &[Number]) -> Option<Number> {
    Some(inputs[0].to_whole()?.checked_abs()?.into())
}
