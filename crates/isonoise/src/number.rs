//! Numbers that keep large integers exact.

use std::cmp::Ordering;
use std::fmt;

use faultrank_rankers::exact::Ordered;
use serde::{Deserialize, Serialize};

/// Up to here, `f64` holds every whole number.
const EXACT_IN_F64: f64 = (1_u64 << 53) as f64;

/// An input or output of a test: a whole number of up to 38 digits, or a finite `f64`.
///
/// Comparisons are exact, so 2⁶³ and 2⁶³ + 1 differ, while `2` and `2.0` are equal. Make one with
/// `into()` from an integer, `try_into()` from an `f64`, or `parse()`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Number(Kind);

#[derive(Clone, Copy, Debug)]
enum Kind {
    Whole(i128),
    Real(f64),
}

impl Number {
    /// The nearest `f64`.
    pub fn to_f64(self) -> f64 {
        match self.0 {
            Kind::Whole(whole) => whole as f64,
            Kind::Real(real) => real,
        }
    }

    /// The value, if it is a whole number that is known exactly.
    pub fn to_whole(self) -> Option<i128> {
        match self.0 {
            Kind::Whole(whole) => Some(whole),
            Kind::Real(_) => None,
        }
    }
}

macro_rules! number_from {
    ($($whole:ty),+) => {$(
        impl From<$whole> for Number {
            fn from(whole: $whole) -> Self {
                Self(Kind::Whole(whole.into()))
            }
        }
    )+};
}

number_from!(i8, i16, i32, i64, i128, u8, u16, u32, u64);

impl Number {
    /// `None` if it is not finite.
    pub(crate) fn finite(real: f64) -> Option<Self> {
        let is_whole = real.fract() == 0.0 && real.abs() <= EXACT_IN_F64;
        let kind = if is_whole { Kind::Whole(real as i128) } else { Kind::Real(real) };
        real.is_finite().then_some(Self(kind))
    }
}

impl From<Number> for String {
    fn from(number: Number) -> Self {
        number.to_string()
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Kind::Whole(whole) => whole.fmt(f),
            // Written out in digits, it would be read back as an exact whole number.
            Kind::Real(real) if real.abs() > EXACT_IN_F64 => fmt::LowerExp::fmt(&real, f),
            Kind::Real(real) => real.fmt(f),
        }
    }
}

impl Ord for Number {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (self.0, other.0) {
            (Kind::Whole(a), Kind::Whole(b)) => a.cmp(&b),
            (Kind::Real(a), Kind::Real(b)) => a.total_cmp(&b),
            (Kind::Whole(a), Kind::Real(b)) => compare_mixed(a, b),
            (Kind::Real(a), Kind::Whole(b)) => compare_mixed(b, a).reverse(),
        }
    }
}

#[cold]
fn compare_mixed(whole: i128, real: f64) -> Ordering {
    // If rounding makes them equal, `real` is whole and the integers decide.
    (whole as f64).total_cmp(&real).then_with(|| whole.cmp(&(real as i128)))
}

impl PartialOrd for Number {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Number {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Number {}

impl Ordered for Number {
    /// The midpoint, rounded down between whole numbers so that their rules stay whole.
    #[inline]
    fn threshold(self, above: Self) -> Self {
        if let (Kind::Whole(a), Kind::Whole(b)) = (self.0, above.0) {
            // ⌊(a + b) / 2⌋, without overflow.
            return ((a >> 1) + (b >> 1) + (a & b & 1)).into();
        }
        let middle = Self::finite(self.to_f64().midpoint(above.to_f64()));
        middle.filter(|middle| (self..above).contains(middle)).unwrap_or(self)
    }
}
