//! The logarithm and the exponential on vectors, to within a few units in the last place.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use fearless_simd::{Level, f32x16, f64x8, prelude::*};

use super::dispatch::vectorised;
use crate::Float;

/// What the kernels need to know of `f32` and `f64`.
pub(crate) trait Real: Float + SimdFloatElement {
    /// 64 bytes on every processor, so that sums are always taken in the same order.
    type Vector<S: Simd>: SimdFloat<S, Element = Self>;
    const FRACTION_BITS: u32;
    const EXPONENT_BIAS: f64;
    const SMALLEST_NORMAL: f64;
    const LARGEST: f64;
    /// How many terms of each series reach full precision.
    const LN_TERMS: usize;
    const EXP_TERMS: usize;

    fn narrow(value: f64) -> Self;
}

impl Real for f32 {
    type Vector<S: Simd> = f32x16<S>;
    const FRACTION_BITS: u32 = 23;
    const EXPONENT_BIAS: f64 = 127.0;
    const SMALLEST_NORMAL: f64 = f32::MIN_POSITIVE as f64;
    const LARGEST: f64 = f32::MAX as f64;
    const LN_TERMS: usize = 4;
    const EXP_TERMS: usize = 8;

    #[inline(always)]
    fn narrow(value: f64) -> Self {
        value as f32
    }
}

impl Real for f64 {
    type Vector<S: Simd> = f64x8<S>;
    const FRACTION_BITS: u32 = 52;
    const EXPONENT_BIAS: f64 = 1023.0;
    const SMALLEST_NORMAL: f64 = f64::MIN_POSITIVE;
    const LARGEST: f64 = f64::MAX;
    const LN_TERMS: usize = 10;
    const EXP_TERMS: usize = 14;

    #[inline(always)]
    fn narrow(value: f64) -> Self {
        value
    }
}

/// A vector of `T`.
pub(crate) type Vector<T, S> = <T as Real>::Vector<S>;

#[inline(always)]
pub(crate) fn splat<T: Real, S: Simd>(simd: S, value: f64) -> Vector<T, S> {
    Vector::<T, S>::splat(simd, T::narrow(value))
}

/// Up to a vector's worth of `values`, followed by `padding`.
#[inline(always)]
pub(crate) fn load_padded<T: Real, S: Simd>(simd: S, values: &[T], padding: f64) -> Vector<T, S> {
    if let Some(whole) = values.get(..Vector::<T, S>::LEN) {
        return Vector::<T, S>::from_slice(simd, whole);
    }
    let mut vector = splat::<T, S>(simd, padding);
    vector.as_mut_slice()[..values.len()].copy_from_slice(values);
    vector
}

/// 2 / (2k + 1) and 1 / k!.
const SERIES: ([f64; 14], [f64; 14]) = {
    let (mut ln, mut exp, mut k) = ([2.0; 14], [1.0; 14], 1);
    while k < 14 {
        ln[k] = 2.0 / (2 * k + 1) as f64;
        exp[k] = exp[k - 1] / k as f64;
        k += 1;
    }
    (ln, exp)
};

#[inline(always)]
fn polynomial<T: Real, S: Simd>(simd: S, x: Vector<T, S>, terms: &[f64]) -> Vector<T, S> {
    let mut power = terms.len() - 1;
    let mut sum = splat::<T, S>(simd, terms[power]);
    while power > 0 {
        power -= 1;
        sum = sum.mul_add(x, splat::<T, S>(simd, terms[power]));
    }
    sum
}

/// ln x. Below the smallest normal number it is that number's logarithm, so that 0 · ln 0 is 0.
#[inline(always)]
pub(crate) fn ln<T: Real, S: Simd>(simd: S, x: Vector<T, S>) -> Vector<T, S> {
    let one = splat::<T, S>(simd, 1.0);
    // x = m · 2ᵉ, with m from √½ to √2.
    let bits = x.max(splat::<T, S>(simd, T::SMALLEST_NORMAL)).to_bits();
    let offset = one.to_bits() - splat::<T, S>(simd, FRAC_1_SQRT_2).to_bits();
    let biased = (bits + offset) >> T::FRACTION_BITS;
    let m = Vector::<T, S>::from_bits(bits - (biased << T::FRACTION_BITS) + one.to_bits());
    // An integer placed in the fraction of this number is added to it.
    let whole = (1_u64 << T::FRACTION_BITS) as f64;
    let e = Vector::<T, S>::from_bits(biased | splat::<T, S>(simd, whole).to_bits())
        - splat::<T, S>(simd, whole + T::EXPONENT_BIAS);
    // ln m = 2 artanh s.
    let s = (m - one) / (m + one);
    let series = polynomial::<T, S>(simd, s * s, &SERIES.0[..T::LN_TERMS]);
    s.mul_add(series, e * splat::<T, S>(simd, LN_2))
}

/// eˣ for x up to 0, or exactly 0 for x below `cutoff`, where eˣ must still be a normal number.
#[inline(always)]
pub(crate) fn exp<T: Real, S: Simd>(simd: S, x: Vector<T, S>, cutoff: f64) -> Vector<T, S> {
    // ln 2 in two parts, of which the first is short enough to multiply exactly.
    const LN_2_HIGH: f64 = 355.0 / 512.0;
    const LN_2_LOW: f64 = -2.121_944_400_546_905_8e-4;
    let cutoff = splat::<T, S>(simd, cutoff);
    let (in_range, x) = (x.simd_gt(cutoff), x.max(cutoff));
    // x = k ln 2 + r. Adding this number rounds k, and leaves it biased in the lowest bits.
    let rounder = splat::<T, S>(simd, (1_u64 << T::FRACTION_BITS) as f64 + T::EXPONENT_BIAS);
    let biased = x.mul_add(splat::<T, S>(simd, LOG2_E), rounder);
    let k = biased - rounder;
    let r = k.mul_add(splat::<T, S>(simd, -LN_2_HIGH), x);
    let r = k.mul_add(splat::<T, S>(simd, -LN_2_LOW), r);
    let two_to_the_k = Vector::<T, S>::from_bits(biased.to_bits() << T::FRACTION_BITS);
    let power = polynomial::<T, S>(simd, r, &SERIES.1[..T::EXP_TERMS]) * two_to_the_k;
    in_range.select(power, splat::<T, S>(simd, 0.0))
}

/// Below this, eˣ is too small for a normal `f64`.
pub(crate) const UNDERFLOW: f64 = -708.0;

/// Replaces each x, which is at most 0, with eˣ.
pub(crate) fn exp_in_place(values: &mut [f64]) {
    vectorised!(Level::new(), simd => exp_each(simd, values));
}

#[inline(always)]
fn exp_each<S: Simd>(simd: S, values: &mut [f64]) {
    for chunk in values.chunks_mut(f64x8::<S>::LEN) {
        let powers = exp::<f64, S>(simd, load_padded(simd, chunk, 0.0), UNDERFLOW);
        store_front(powers, chunk);
    }
}

/// Stores as many lanes as `place` has room for.
#[inline(always)]
pub(crate) fn store_front<S: Simd>(vector: f64x8<S>, place: &mut [f64]) {
    match place.get_mut(..f64x8::<S>::LEN) {
        Some(whole) => vector.store_slice(whole),
        None => place.copy_from_slice(&vector.as_slice()[..place.len()]),
    }
}
