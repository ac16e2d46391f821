//! Functions of one number.

/// The logistic function, 1 / (1 + e⁻ˣ), which turns log-odds into a probability.
#[inline]
pub fn sigmoid(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// −ln of the probability that these log-odds give to the outcome. It does not overflow.
#[inline]
pub fn log_loss(log_odds: f64, outcome: bool) -> f64 {
    let against = if outcome { -log_odds } else { log_odds };
    against.max(0.0) + (-against.abs()).exp().ln_1p()
}

/// eˣ to single precision, for x clamped to ±40. Unlike the system's, it vectorises, and gives the
/// same bits everywhere.
///
/// It writes x = k ln 2 + r with a whole k, and returns 2ᵏ times the Taylor series of eʳ.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    /// 1.5 · 2²³. Adding it rounds a number to a whole one, which it leaves in the lowest bits.
    const ROUNDER: f32 = 12_582_912.0;
    /// ln 2 in two parts, of which the first is short enough to multiply exactly.
    const LN_2: [f32; 2] = [355.0 / 512.0, -2.121_944_4e-4];
    const FRACTION_BITS: u32 = 23;
    let x = x.clamp(-40.0, 40.0);
    let shifted = x * std::f32::consts::LOG2_E + ROUNDER;
    let k = shifted - ROUNDER;
    let r = x - k * LN_2[0] - k * LN_2[1];
    let mut series = 1.0 / 720.0;
    for factorial in [120.0, 24.0, 6.0, 2.0, 1.0, 1.0] {
        series = series * r + 1.0 / factorial;
    }
    // Adding k to the exponent's bits multiplies by 2ᵏ.
    f32::from_bits(series.to_bits().wrapping_add(shifted.to_bits() << FRACTION_BITS))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_matches_the_standard_library() {
        for x in (-4000..=4000).map(|step| step as f32 / 100.0) {
            assert!((f64::from(exp(x)) / f64::from(x).exp() - 1.0).abs() < 4e-7, "at {x}");
        }
    }

    #[test]
    fn log_loss_is_minus_the_logarithm_of_the_outcomes_probability() {
        let log_odds = 3_f64.ln();
        assert!((sigmoid(log_odds) - 0.75).abs() < 1e-15);
        assert!((log_loss(log_odds, true) + 0.75_f64.ln()).abs() < 1e-15);
        assert!((log_loss(log_odds, false) + 0.25_f64.ln()).abs() < 1e-15);
        assert_eq!([log_loss(1e6, true), log_loss(1e6, false)], [0.0, 1e6]);
    }
}
