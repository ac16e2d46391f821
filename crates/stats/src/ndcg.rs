//! NDCG = Σ gain / log₂(position + 1), over the same sum for the best order (Järvelin and
//! Kekäläinen, *Cumulated Gain-Based Evaluation of IR Techniques*, 2002).

use std::f64::consts::LN_2;

use crate::error::{check_non_negative, check_setting};
use crate::ranking::Ranked;
use crate::{Error, OrderOrScore, Undefined};

/// What a row of relevance r is worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gain {
    /// r, as in scikit-learn.
    Linear,
    /// 2ʳ − 1, as in LightGBM and XGBoost.
    Exponential,
}

impl Gain {
    /// The gain of `relevance` divided by the gain of `highest`, its group's highest relevance.
    ///
    /// NDCG is a ratio of gains, so the division changes nothing, but the result stays within 0
    /// and 1 where 2ʳ would overflow. It is 0 if `highest` is.
    #[inline]
    pub fn scaled(self, relevance: f64, highest: f64) -> f64 {
        let one_minus_half_to_the = |power: f64| -(-power * LN_2).exp_m1();
        match self {
            _ if highest <= 0.0 => 0.0,
            Self::Linear => relevance / highest,
            Self::Exponential => {
                (relevance - highest).exp2() * one_minus_half_to_the(relevance)
                    / one_minus_half_to_the(highest)
            }
        }
    }
}

/// The weight that [`ndcg`] gives a position, counted from 0: 1 / log₂(position + 2).
#[inline]
pub fn discount(position: usize) -> f64 {
    1.0 / (position as f64 + 2.0).log2()
}

/// Normalised discounted cumulative gain over the first `k` positions of one group:
/// Σ gain · [`discount`], divided by the same sum for the best order.
///
/// It lies within 0 and 1, and higher is better. Tied rows share their mean gain. A `k` past the
/// end, such as `usize::MAX`, takes every row.
///
/// # Errors
/// A [bad ranking](OrderOrScore); a negative or non-finite relevance; a `k` of 0;
/// [`Undefined::NothingRelevant`].
pub fn ndcg(
    relevance: &[f64],
    ranking: &[impl OrderOrScore],
    k: usize,
    gain: Gain,
) -> Result<f64, Error> {
    check_setting("k", k as f64, "at least 1", k > 0)?;
    check_non_negative("relevance", relevance)?;
    let ranked = Ranked::first(k, relevance, ranking)?;
    let highest = relevance.iter().copied().fold(0.0, f64::max);
    if highest == 0.0 {
        return Err(Undefined::NothingRelevant.into());
    }
    let ideal = discounted_gain(&Ranked::first(k, relevance, relevance)?, k, gain, highest);
    Ok((discounted_gain(&ranked, k, gain, highest) / ideal).min(1.0))
}

/// Σ gain · discount over the first `k` positions, with gains [scaled](Gain::scaled) by `highest`.
fn discounted_gain(ranked: &Ranked<f64>, k: usize, gain: Gain, highest: f64) -> f64 {
    let mut sum = 0.0;
    for tie in ranked.ties() {
        // Most rows are usually irrelevant, and need neither a power nor a logarithm.
        let gains = tie.sum(|level| if level > 0.0 { gain.scaled(level, highest) } else { 0.0 });
        if gains != 0.0 {
            sum += gains / tie.size() * tie.positions_within(k).map(discount).sum::<f64>();
        }
    }
    sum
}
