//! Tests of the public API.

mod backtest;
mod columns;
mod features;
mod laws;
mod methods;
mod plans;
mod selection;
mod study;

use faultrank_core::{Silent, seeded};
use faultrank_history::Verdict::{Failed, Flaky, Passed, Skipped};
use faultrank_history::{Build, Builds, History, Method, Order, Prioritiser, Run, Suite};
use rand::Rng;

/// A history from each test's name, duration and verdicts: `.` passes, `F` fails, `r` passes on a
/// retry, `s` is skipped, and a space is absent.
fn history(tests: &[(&str, f64, &str)]) -> History {
    let count = tests.iter().map(|test| test.2.len()).max().unwrap_or(0);
    let build = |at: usize| {
        let runs = tests.iter().filter_map(|&(name, duration, verdicts)| {
            let verdicts_by_sign = [(b'.', Passed), (b'F', Failed), (b'r', Flaky), (b's', Skipped)];
            let sign = verdicts.as_bytes().get(at)?;
            Some(Run::new(name, verdicts_by_sign.iter().find(|own| own.0 == *sign)?.1, duration))
        });
        Build::new((at + 1).to_string(), runs).unwrap()
    };
    History::new((0..count).map(build)).unwrap()
}

/// Builds of 30 tests, of which the first few fail often and stay broken for a while.
fn project(builds: usize, seed: u64) -> History {
    let mut random = seeded(seed, 0);
    let mut broken = [false; 30];
    let builds = (1..=builds).map(|id| {
        let runs = broken.iter_mut().enumerate().map(|(test, broken)| {
            *broken =
                random.random_bool(if *broken { 0.6 } else { 0.3 / (1 + test * test) as f64 });
            let duration = (1 + test * 7 % 11) as f64 * random.random_range(0.9..1.1);
            Run::new(format!("t{test:02}"), if *broken { Failed } else { Passed }, duration)
        });
        Build::new(id.to_string(), runs).unwrap()
    });
    History::new(builds).unwrap()
}

fn prioritiser(history: &History, method: &str) -> Prioritiser {
    let method: Method = method.parse().unwrap();
    Prioritiser::after(history, history.ids().len(), method, &Silent).unwrap()
}

fn order_of(history: &History, method: &str, suite: &Suite) -> Order {
    prioritiser(history, method).order(suite, &Silent).unwrap()
}

/// The next build's order of every known test.
fn order(history: &History, method: &str) -> Order {
    let mut prioritiser = prioritiser(history, method);
    prioritiser.order(&prioritiser.memory().suite(), &Silent).unwrap()
}

fn names(order: &Order) -> Vec<&str> {
    order.tests().collect()
}

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-9, "{found} is not {expected}");
}
