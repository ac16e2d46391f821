//! A tree's bootstrap sample, and sums over its rows.

use faultrank_core::{Examples, SeededRng};
use rand::Rng;

/// A row that was drawn at least once.
#[derive(Clone, Copy)]
pub(super) struct DrawnRow {
    pub(super) row: u32,
    pub(super) draws: u32,
    pub(super) totals: Totals,
}

/// Total weight, the weight of the 1s, and distinct rows. The fourth lane pads it to one vector.
#[derive(Clone, Copy, Default)]
pub(super) struct Totals([f32; 4]);

impl Totals {
    pub(super) fn new(weight: f32, ones: f32, rows: usize) -> Self {
        Self([weight, ones, rows as f32, 0.0])
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self(std::array::from_fn(|lane| self.0[lane] + other.0[lane]))
    }

    pub(super) fn minus(self, other: Self) -> Self {
        Self(std::array::from_fn(|lane| self.0[lane] - other.0[lane]))
    }

    pub(super) fn weight(self) -> f32 {
        self.0[0]
    }

    pub(super) fn ones(self) -> f32 {
        self.0[1]
    }

    pub(super) fn rows(self) -> f32 {
        self.0[2]
    }

    /// Weighted Gini impurity falls by twice the rise in the sum of this over leaves.
    pub(super) fn merit(self) -> f32 {
        self.ones() * (self.ones() / self.weight().max(f32::MIN_POSITIVE)).min(1.0)
    }
}

/// Draws as many rows as carry weight, with replacement.
pub(super) fn bootstrap(examples: &Examples<'_>, rng: &mut SeededRng) -> Vec<DrawnRow> {
    let targets = examples.targets();
    let rows: Vec<u32> =
        (0..targets.len() as u32).filter(|&row| examples.weight(row as usize) > 0.0).collect();
    let mut draws = vec![0; rows.len()];
    for _ in 0..rows.len() {
        draws[rng.random_range(0..rows.len() as u32) as usize] += 1;
    }
    let mut sample = Vec::new();
    for (row, draws) in rows.into_iter().zip(draws).filter(|&(_, draws)| draws > 0) {
        let weight = (examples.weight(row as usize) * f64::from(draws)) as f32;
        // A tiny weight must not round to none.
        let weight = weight.max(f32::MIN_POSITIVE);
        let ones = weight * targets[row as usize] as f32;
        sample.push(DrawnRow { row, draws, totals: Totals::new(weight, ones, 1) });
    }
    sample
}
