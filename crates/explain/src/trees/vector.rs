use std::ops::{Add, Mul};

use super::{LANES, Lanes};

/// [`Lanes`] with arithmetic. All of it is inlined, so that it compiles to the SIMD instructions that
/// its caller was dispatched to.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Vector(pub(super) Lanes);

impl Vector {
    pub(super) const ZERO: Self = Self([0.0; LANES]);
    pub(super) const ONE: Self = Self([1.0; LANES]);

    #[inline(always)]
    pub(super) fn new(value: impl Fn(usize) -> f64) -> Self {
        let mut vector = Self::ZERO;
        for (lane, slot) in vector.0.iter_mut().enumerate() {
            *slot = value(lane);
        }
        vector
    }
}

macro_rules! operator {
    ($name:ident, $method:ident) => {
        impl $name for Vector {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self::new(|lane| self.0[lane].$method(other.0[lane]))
            }
        }

        impl $name<f64> for Vector {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                Self::new(|lane| self.0[lane].$method(other))
            }
        }
    };
}

operator!(Add, add);
operator!(Mul, mul);
