//! Arithmetic on several numbers at once.

use std::ops::{Add, Div, Mul, Sub};

/// A number for each of `N` rows or points. All of it is inlined, so that it compiles to the
/// SIMD instructions that its caller was dispatched to.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Vector<const N: usize>(pub(super) [f64; N]);

impl<const N: usize> Vector<N> {
    pub(super) const ZERO: Self = Self([0.0; N]);
    pub(super) const ONE: Self = Self([1.0; N]);

    #[inline(always)]
    pub(super) fn new(value: impl Fn(usize) -> f64) -> Self {
        let mut vector = Self::ZERO;
        for (lane, slot) in vector.0.iter_mut().enumerate() {
            *slot = value(lane);
        }
        vector
    }

    #[inline(always)]
    pub(super) fn sum(self) -> f64 {
        self.0.iter().sum()
    }
}

macro_rules! operator {
    ($name:ident, $method:ident) => {
        impl<const N: usize> $name for Vector<N> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self::new(|lane| self.0[lane].$method(other.0[lane]))
            }
        }

        impl<const N: usize> $name<f64> for Vector<N> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                Self::new(|lane| self.0[lane].$method(other))
            }
        }
    };
}

operator!(Add, add);
operator!(Sub, sub);
operator!(Mul, mul);
operator!(Div, div);
