//! Where boosting's precision is decided.
//!
//! Each round's gradients and Hessians are rounded to whole units, as small as lets their totals
//! fit 31 bits. A pair then shares one integer, so a histogram update is a single addition, and
//! sums are exact: siblings subtract without drift, and thread count cannot change a result.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Sub};

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

/// Rows in one task of a pass over all rows. It is fixed so that float totals are too.
pub(super) const CHUNK: usize = 1 << 14;

/// The first two derivatives of one row's loss with respect to its score.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Derivatives {
    pub(super) gradient: f32,
    pub(super) hessian: f32,
}

/// A gradient in the high half and a Hessian in the low half, in [`Units`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Sums(pub(super) i64);

impl Sums {
    #[inline(always)]
    pub(super) fn new(gradient: i32, hessian: i32) -> Self {
        Self((i64::from(gradient) << 32) | i64::from(hessian))
    }

    pub(super) fn gradient(self) -> i32 {
        (self.0 >> 32) as i32
    }

    pub(super) fn hessian(self) -> i32 {
        self.0 as i32
    }

    /// The least Hessian that counts as `count` of the `rows` rows in these sums. Like LightGBM,
    /// boosting judges a number of rows by their share of the Hessian, and so keeps no counts.
    pub(super) fn hessian_of(self, count: usize, rows: usize) -> f64 {
        ((count as f64 - 0.5) * f64::from(self.hessian()) / rows as f64).max(1.0).ceil()
    }
}

impl Add for Sums {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl AddAssign for Sums {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

impl Sub for Sums {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl Sum for Sums {
    fn sum<I: Iterator<Item = Self>>(items: I) -> Self {
        items.fold(Self::default(), Self::add)
    }
}

/// What 1 stands for in each half of [`Sums`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Units {
    pub(super) gradient: f64,
    pub(super) hessian: f64,
}

/// Rounds each row's derivatives into `sums`.
pub(super) fn quantise(derivatives: &[Derivatives], sums: &mut [Sums]) -> Units {
    let level = Level::new();
    let chunks = derivatives.par_chunks(CHUNK);
    let totals: Vec<[f64; 2]> =
        chunks.map(|chunk| dispatch!(level, _ => magnitudes(chunk))).collect();
    // Rounding adds at most one unit a row.
    let budget = 0.99 * (f64::from(i32::MAX) - derivatives.len() as f64);
    let unit =
        |half: usize| (totals.iter().map(|total| total[half]).sum::<f64>() / budget).max(1e-100);
    let units = Units { gradient: unit(0), hessian: unit(1) };
    let chunks = sums.par_chunks_mut(CHUNK).zip(derivatives.par_chunks(CHUNK));
    chunks.for_each(|(sums, derivatives)| dispatch!(level, _ => round(derivatives, units, sums)));
    units
}

#[inline(always)]
fn magnitudes(derivatives: &[Derivatives]) -> [f64; 2] {
    let mut lanes = [[0.0; 2]; 8];
    let (groups, rest) = derivatives.as_chunks::<8>();
    let mut add = |rows: &[Derivatives]| {
        for (lane, row) in lanes.iter_mut().zip(rows) {
            lane[0] += f64::from(row.gradient.abs());
            lane[1] += f64::from(row.hessian.abs());
        }
    };
    for group in groups {
        add(group);
    }
    add(rest);
    [0, 1].map(|half| lanes.iter().map(|lane| lane[half]).sum())
}

#[inline(always)]
fn round(derivatives: &[Derivatives], units: Units, sums: &mut [Sums]) {
    // Adding 1.5 × 2⁵² leaves the nearest integer in the low bits. Unlike `as`, this vectorises.
    let nearest = |value: f64| (value + 6_755_399_441_055_744.0).to_bits() as i32;
    let (per_gradient, per_hessian) = (units.gradient.recip(), units.hessian.recip());
    for (sums, row) in sums.iter_mut().zip(derivatives) {
        let hessian =
            nearest(f64::from(row.hessian) * per_hessian).max(i32::from(row.hessian > 0.0));
        *sums = Sums::new(nearest(f64::from(row.gradient) * per_gradient), hessian);
    }
}
