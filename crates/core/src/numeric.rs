//! Arithmetic that several of faultrank's crates need.

/// The mean and standard deviation of the values that are present, or `None` if they do not vary.
pub fn mean_and_spread(values: &[f64]) -> Option<(f64, f64)> {
    let present = values.iter().copied().filter(|value| !value.is_nan());
    let first = present.clone().next()?;
    let count = present.clone().count() as f64;
    // Measuring from one of the values keeps the digits of a column such as Unix times.
    let mean = first + present.clone().map(|value| value - first).sum::<f64>() / count;
    // In units of the widest deviation, squares neither overflow nor vanish.
    let deviations = present.map(|value| (value - mean).abs());
    let widest = deviations.clone().fold(0.0, f64::max);
    let spread =
        widest * (deviations.map(|gap| (gap / widest).powi(2)).sum::<f64>() / count).sqrt();
    spread.is_normal().then_some((mean, spread))
}

/// eˣ to single precision, for x clamped to ±40. Unlike the system's, it vectorises, and gives the
/// same bits everywhere.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    const ROUNDER: f32 = 12_582_912.0;
    const LN_2: [f32; 2] = [355.0 / 512.0, -2.121_944_4e-4];
    let x = x.clamp(-40.0, 40.0);
    let shifted = x * std::f32::consts::LOG2_E + ROUNDER;
    let doublings = shifted - ROUNDER;
    let rest = x - doublings * LN_2[0] - doublings * LN_2[1];
    let mut series = 1.0 / 720.0;
    for factorial in [120.0, 24.0, 6.0, 2.0, 1.0, 1.0] {
        series = series * rest + 1.0 / factorial;
    }
    f32::from_bits(series.to_bits().wrapping_add(shifted.to_bits() << 23))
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
}
