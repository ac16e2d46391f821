//! What is added up along a row. Each lane of a vector keeps a tally of its own.

use fearless_simd::prelude::*;

use super::math::{Real, Vector, exp, ln, splat};
use crate::check::OVERSHOOT;

/// The two highest values so far, and sums over all *but* the highest. Leaving it out is what
/// keeps the others' digits when it rounds to 1.
#[derive(Clone, Copy)]
pub(super) struct Tally<T: Real, S: Simd> {
    /// +∞ once an invalid value has been seen.
    pub(super) top: Vector<T, S>,
    pub(super) second: Vector<T, S>,
    /// The class of `top`.
    pub(super) class: Vector<T, S>,
    /// Σ x.
    pub(super) rest: Vector<T, S>,
    /// Σ x².
    pub(super) squares: Vector<T, S>,
    /// Σ x ln x.
    pub(super) logs: Vector<T, S>,
}

impl<T: Real, S: Simd> Tally<T, S> {
    /// The tally of no values, for a pass.
    #[inline(always)]
    pub(super) fn empty<P: Pass>(simd: S) -> Self {
        let (top, zero) = (splat::<T, S>(simd, P::NOTHING), splat::<T, S>(simd, 0.0));
        Self { top, second: top, class: zero, rest: zero, squares: zero, logs: zero }
    }

    /// Takes one row's tally, with a lane for each stripe, into the lane `row` of each stripe's own.
    ///
    /// It needs no vector instructions, and inlining it into every pass would be slow to compile.
    #[inline(never)]
    pub(super) fn transpose_into(self, by_stripe: &mut [Self], row: usize) {
        for (stripe, tally) in by_stripe[..Vector::<T, S>::LEN].iter_mut().enumerate() {
            tally.top[row] = self.top[stripe];
            tally.second[row] = self.second[stripe];
            tally.class[row] = self.class[stripe];
            tally.rest[row] = self.rest[stripe];
            tally.squares[row] = self.squares[stripe];
            tally.logs[row] = self.logs[stripe];
        }
    }

    /// Compares `x`, of a later class than any so far, with the top. Returns the lower of the two.
    #[inline(always)]
    fn update_top_two(&mut self, x: Vector<T, S>, class: Vector<T, S>) -> Vector<T, S> {
        let lower = x.min(self.top);
        self.class = x.simd_gt(self.top).select(class, self.class);
        self.top = x.max(self.top);
        self.second = lower.max(self.second);
        lower
    }

    /// Compares another tally's two highest with these. Returns the lower of the two tops.
    #[inline(always)]
    fn merge_top_two(&mut self, other: &Self) -> Vector<T, S> {
        self.class = other.top.simd_eq(self.top).select(other.class.min(self.class), self.class);
        self.second = other.second.max(self.second);
        self.update_top_two(other.top, other.class)
    }

    #[inline(always)]
    fn add(&mut self, x: Vector<T, S>, log: Vector<T, S>) {
        self.rest += x;
        self.squares = x.mul_add(x, self.squares);
        self.logs = x.mul_add(log, self.logs);
    }

    #[inline(always)]
    fn add_sums(&mut self, other: &Self) {
        self.rest += other.rest;
        self.squares += other.squares;
        self.logs += other.logs;
    }
}

/// One reading of the values.
pub(super) trait Pass {
    /// A value that changes no tally, to pad with.
    const NOTHING: f64;

    /// Counts one more value in each lane.
    fn push<T: Real, S: Simd>(
        simd: S,
        tally: &mut Tally<T, S>,
        x: Vector<T, S>,
        class: Vector<T, S>,
    );

    /// Counts a tally of other classes of the same rows.
    fn merge<T: Real, S: Simd>(simd: S, tally: &mut Tally<T, S>, other: &Tally<T, S>);
}

/// All that probabilities need. Whichever value is not the top joins the sums. The logarithms
/// are most of the work, and only entropy needs them.
pub(super) struct ProbabilitySums<const LOGS: bool>;

impl<const LOGS: bool> ProbabilitySums<LOGS> {
    #[inline(always)]
    fn add<T: Real, S: Simd>(simd: S, tally: &mut Tally<T, S>, x: Vector<T, S>) {
        tally.add(x, if LOGS { ln::<T, S>(simd, x) } else { x });
    }
}

impl<const LOGS: bool> Pass for ProbabilitySums<LOGS> {
    const NOTHING: f64 = 0.0;

    #[inline(always)]
    fn push<T: Real, S: Simd>(
        simd: S,
        tally: &mut Tally<T, S>,
        x: Vector<T, S>,
        class: Vector<T, S>,
    ) {
        let is_valid = x.simd_ge(splat::<T, S>(simd, -OVERSHOOT));
        let x =
            is_valid.select(x.max(splat::<T, S>(simd, 0.0)), splat::<T, S>(simd, f64::INFINITY));
        let lower = tally.update_top_two(x, class);
        Self::add(simd, tally, lower);
    }

    #[inline(always)]
    fn merge<T: Real, S: Simd>(simd: S, tally: &mut Tally<T, S>, other: &Tally<T, S>) {
        let lower = tally.merge_top_two(other);
        Self::add(simd, tally, lower);
        tally.add_sums(other);
    }
}

/// The first pass over logits: the two highest.
pub(super) struct LogitTopTwo;

impl Pass for LogitTopTwo {
    const NOTHING: f64 = f64::NEG_INFINITY;

    #[inline(always)]
    fn push<T: Real, S: Simd>(
        simd: S,
        tally: &mut Tally<T, S>,
        x: Vector<T, S>,
        class: Vector<T, S>,
    ) {
        let infinity = splat::<T, S>(simd, f64::INFINITY);
        tally.update_top_two(x.simd_lt(infinity).select(x, infinity), class);
    }

    #[inline(always)]
    fn merge<T: Real, S: Simd>(_: S, tally: &mut Tally<T, S>, other: &Tally<T, S>) {
        tally.merge_top_two(other);
    }
}

/// The second pass over logits: the sums, for x = exp(logit − second), which cannot underflow
/// however far ahead the top is. The top itself counts as one more 1.
pub(super) struct LogitSums;

impl Pass for LogitSums {
    const NOTHING: f64 = f64::NEG_INFINITY;

    #[inline(always)]
    fn push<T: Real, S: Simd>(simd: S, tally: &mut Tally<T, S>, x: Vector<T, S>, _: Vector<T, S>) {
        // Below this, exp adds nothing to a sum of 1 or more, however many classes there are. Above
        // it, the square is never subnormal, which would be slow.
        let cutoff = if T::FRACTION_BITS > 23 { -80.0 } else { -40.0 };
        let second = tally.second.max(splat::<T, S>(simd, -T::LARGEST));
        let log = (x - second).min(splat::<T, S>(simd, 0.0)).max(splat::<T, S>(simd, cutoff));
        tally.add(exp::<T, S>(simd, log, cutoff), log);
    }

    #[inline(always)]
    fn merge<T: Real, S: Simd>(_: S, tally: &mut Tally<T, S>, other: &Tally<T, S>) {
        tally.add_sums(other);
    }
}
