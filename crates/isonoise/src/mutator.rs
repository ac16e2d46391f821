//! Mutational fuzzing of numbers.

use faultrank_core::SeededRng;
use rand::Rng;

use crate::Number;

/// Makes a test's neighbours: the paper's `mutate_fuzz`.
pub trait Mutator: Sync {
    /// Changes some of `values`. Draw all randomness from `rng`, so that runs can be repeated.
    fn mutate(&self, values: &mut [Number], rng: &mut SeededRng);
}

/// Learn2Fix's arithmetic mutations.
///
/// For k values it draws k positions with replacement, and applies 1 to 9 operators at each. +1,
/// −1, +10 and −10 have weight 2 each. ×10, ÷10, a uniform value within ±2|x| and one in
/// [−100, 100) have weight 1. A number gains no decimal places, so whole ones stay whole and exact.
#[derive(Clone, Copy, Debug, Default)]
pub struct Arithmetic;

impl Mutator for Arithmetic {
    fn mutate(&self, values: &mut [Number], rng: &mut SeededRng) {
        for _ in 0..values.len() {
            let value = &mut values[rng.random_range(0..values.len())];
            let operators = rng.random_range(1..=9);
            *value = match value.to_whole() {
                Some(whole) => (0..operators).fold(whole, |x, _| on_whole(x, rng)).into(),
                None => {
                    let real = (0..operators).fold(value.to_f64(), |x, _| on_real(x, rng));
                    rounded_like(*value, real).unwrap_or(*value)
                }
            };
        }
    }
}

enum Operator {
    Add(i8),
    TimesTen,
    OverTen,
    WithinTwice,
    Small,
}

impl Operator {
    /// Each of the four additions has two chances in twelve, and each other operator one.
    fn draw(rng: &mut SeededRng) -> Self {
        match rng.random_range(0..12_u32) {
            8 => Self::TimesTen,
            9 => Self::OverTen,
            10 => Self::WithinTwice,
            11 => Self::Small,
            step => Self::Add([1, -1, 10, -10][step as usize % 4]),
        }
    }
}

fn on_whole(x: i128, rng: &mut SeededRng) -> i128 {
    match Operator::draw(rng) {
        Operator::Add(step) => x.saturating_add(step.into()),
        Operator::TimesTen => x.saturating_mul(10),
        Operator::OverTen => x / 10,
        Operator::WithinTwice if x != 0 => {
            let reach = x.saturating_abs().saturating_mul(2);
            rng.random_range(-reach..reach)
        }
        Operator::WithinTwice | Operator::Small => rng.random_range(-100..100_i32).into(),
    }
}

fn on_real(x: f64, rng: &mut SeededRng) -> f64 {
    match Operator::draw(rng) {
        Operator::Add(step) => x + f64::from(step),
        Operator::TimesTen => x * 10.0,
        Operator::OverTen => x / 10.0,
        Operator::WithinTwice => x * rng.random_range(-2.0..2.0),
        Operator::Small => rng.random_range(-100.0..100.0),
    }
}

/// Rounds to the parent's decimal places, so that whoever labels a mutant need not read 17 digits.
fn rounded_like(parent: Number, real: f64) -> Option<Number> {
    let places = parent.to_f64().to_string().split_once('.').map_or(0, |(_, tail)| tail.len());
    format!("{real:.places$}").parse::<f64>().ok()?.try_into().ok()
}
