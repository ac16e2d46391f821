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

    /// Copies one lane of `other` into a lane of this.
    #[inline(always)]
    pub(super) fn set_lane(&mut self, lane: usize, other: &Self, from: usize) {
        self.top[lane] = other.top[from];
        self.second[lane] = other.second[from];
        self.class[lane] = other.class[from];
        self.rest[lane] = other.rest[from];
        self.squares[lane] = other.squares[from];
        self.logs[lane] = other.logs[from];
    }

    /// Sets `x`, of a later class than any so far, against the top. Returns the lower of the two.
    #[inline(always)]
    fn contest(&mut self, x: Vector<T, S>, class: Vector<T, S>) -> Vector<T, S> {
        let loser = x.min(self.top);
        self.class = x.simd_gt(self.top).select(class, self.class);
        self.top = x.max(self.top);
        self.second = loser.max(self.second);
        loser
    }

    /// Sets another tally's two highest against these. Returns the lower of the two tops.
    #[inline(always)]
    fn contest_tally(&mut self, other: &Self) -> Vector<T, S> {
        self.class = other.top.simd_eq(self.top).select(other.class.min(self.class), self.class);
        self.second = other.second.max(self.second);
        self.contest(other.top, other.class)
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

/// All that probabilities need. Whichever value loses to the top joins the sums. The logarithms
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
        let loser = tally.contest(x, class);
        Self::add(simd, tally, loser);
    }

    #[inline(always)]
    fn merge<T: Real, S: Simd>(simd: S, tally: &mut Tally<T, S>, other: &Tally<T, S>) {
        let loser = tally.contest_tally(other);
        Self::add(simd, tally, loser);
        tally.add_sums(other);
    }
}

/// The first pass over logits: the two highest.
pub(super) struct LogitLeaders;

impl Pass for LogitLeaders {
    const NOTHING: f64 = f64::NEG_INFINITY;

    #[inline(always)]
    fn push<T: Real, S: Simd>(
        simd: S,
        tally: &mut Tally<T, S>,
        x: Vector<T, S>,
        class: Vector<T, S>,
    ) {
        let infinity = splat::<T, S>(simd, f64::INFINITY);
        tally.contest(x.simd_lt(infinity).select(x, infinity), class);
    }

    #[inline(always)]
    fn merge<T: Real, S: Simd>(_: S, tally: &mut Tally<T, S>, other: &Tally<T, S>) {
        tally.contest_tally(other);
    }
}

/// The second pass over logits: the sums, for x = exp(logit − second), which cannot underflow
/// however far ahead the top is. The top itself counts as one more 1.
pub(super) struct LogitSums;

impl Pass for LogitSums {
    const NOTHING: f64 = f64::NEG_INFINITY;

    #[inline(always)]
    fn push<T: Real, S: Simd>(simd: S, tally: &mut Tally<T, S>, x: Vector<T, S>, _: Vector<T, S>) {
        // Lost beside 1, even in a large crowd, and yet its square is a normal number.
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
