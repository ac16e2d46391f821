//! From the tallies of eight rows to their scores, in double precision.

use fearless_simd::{f64x8, mask64x8, prelude::*};

use super::math::{Real, UNDERFLOW, Vector, exp, ln};
use super::tally::Tally;

/// A number that is computed for each row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Column {
    Confidence,
    /// 1 − confidence.
    LeastConfidence,
    Pcs,
    Margin,
    Gini,
    Entropy,
}

impl Column {
    pub(crate) const ALL: [Self; 6] = [
        Self::Confidence,
        Self::LeastConfidence,
        Self::Pcs,
        Self::Margin,
        Self::Gini,
        Self::Entropy,
    ];
}

/// Eight rows' tallies of values proportional to their probabilities.
pub(super) struct Totals<S: Simd> {
    pub(super) tally: Tally<f64, S>,
    pub(super) is_valid: mask64x8<S>,
}

#[inline(always)]
fn widen<T: Real, S: Simd>(simd: S, vector: &Vector<T, S>, first: usize) -> f64x8<S> {
    let mut wide = [0.0; 8];
    for (wide, &narrow) in wide.iter_mut().zip(&vector.as_slice()[first..first + 8]) {
        *wide = narrow.into();
    }
    f64x8::load_array(simd, wide)
}

/// Eight lanes of a tally, from lane `first` on.
#[inline(always)]
pub(super) fn eight_of<T: Real, S: Simd>(
    simd: S,
    tally: &Tally<T, S>,
    first: usize,
) -> Tally<f64, S> {
    Tally {
        top: widen::<T, S>(simd, &tally.top, first),
        second: widen::<T, S>(simd, &tally.second, first),
        class: widen::<T, S>(simd, &tally.class, first),
        rest: widen::<T, S>(simd, &tally.rest, first),
        squares: widen::<T, S>(simd, &tally.squares, first),
        logs: widen::<T, S>(simd, &tally.logs, first),
    }
}

impl<S: Simd> Totals<S> {
    #[inline(always)]
    pub(super) fn of_probabilities(tally: Tally<f64, S>, tolerance: f64) -> Self {
        Self { tally, is_valid: (tally.top + tally.rest - 1.0).abs().simd_le(tolerance) }
    }

    /// Rescales sums that were taken relative to the second logit, so that the top is 1.
    #[inline(always)]
    pub(super) fn of_logits(simd: S, logits: Tally<f64, S>) -> Self {
        let gap = (logits.second - logits.top).max(UNDERFLOW);
        let second = exp::<f64, S>(simd, gap, UNDERFLOW);
        let rest = logits.rest - 1.0;
        let tally = Tally {
            top: f64x8::splat(simd, 1.0),
            second,
            class: logits.class,
            rest: second * rest,
            squares: second * second * (logits.squares - 1.0),
            logs: second * gap.mul_add(rest, logits.logs),
        };
        Self { tally, is_valid: logits.top.is_finite() }
    }

    /// No formula takes a number near 1 from 1, so a score near 0 keeps its digits.
    #[inline(always)]
    pub(super) fn score(&self, simd: S, column: Column) -> f64x8<S> {
        let Tally { top, second, rest, squares, logs, .. } = self.tally;
        let sum = top + rest;
        match column {
            Column::Confidence => top / sum,
            Column::LeastConfidence => rest / sum,
            Column::Pcs => (top - second) / sum,
            Column::Margin => (rest + second) / sum,
            Column::Gini => (rest * (top + sum) - squares) / (sum * sum),
            Column::Entropy => {
                let odds = rest / top;
                let rounded = odds + 1.0;
                // ln(1 + odds), with what the addition lost put back.
                let of_top = ln::<f64, S>(simd, rounded) + (odds - (rounded - 1.0)) / rounded;
                of_top + (rest * ln::<f64, S>(simd, top) - logs) / sum
            }
        }
    }
}
