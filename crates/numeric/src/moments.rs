//! The mean and standard deviation of a column that may have missing values and any scale.

/// The mean and standard deviation of the values that are present, or `None` if they do not vary.
pub fn mean_and_spread(values: &[f64]) -> Option<(f64, f64)> {
    let first = values.iter().copied().find(|value| !value.is_nan())?;
    let count = values.iter().filter(|value| !value.is_nan()).count() as f64;
    let add = |sum, term| sum + term;
    // Measuring from one of the values keeps the digits of a column such as Unix times.
    let mean = first + reduce_present(values, |value| value - first, add) / count;
    // In units of the widest deviation, squares neither overflow nor vanish.
    let larger = |a: f64, b: f64| if b > a { b } else { a };
    let widest = reduce_present(values, |value| (value - mean).abs(), larger);
    let squares = reduce_present(values, |value| ((value - mean) / widest).powi(2), add);
    let spread = widest * (squares / count).sqrt();
    spread.is_normal().then_some((mean, spread))
}

/// Combines each value's `term`, starting from 0. A missing value's term is 0.
///
/// It keeps several partial results, so that the compiler can use vector instructions.
fn reduce_present(
    values: &[f64],
    term: impl Fn(f64) -> f64,
    combine: impl Fn(f64, f64) -> f64,
) -> f64 {
    const LANES: usize = 8;
    let term_or_zero = |value: f64| if value.is_nan() { 0.0 } else { term(value) };
    let (chunks, rest) = values.as_chunks::<LANES>();
    let mut partial = [0.0; LANES];
    for chunk in chunks {
        for (result, &value) in partial.iter_mut().zip(chunk) {
            *result = combine(*result, term_or_zero(value));
        }
    }
    partial.into_iter().chain(rest.iter().copied().map(term_or_zero)).fold(0.0, combine)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn missing_values_are_passed_over_at_any_scale() {
        // The whole numbers from 1 to 19 have the mean 10 and the variance 30.
        for (offset, scale) in [(0.0, 1.0), (1.7e9, 1.0), (0.0, 1e300), (0.0, 1e-300)] {
            let values = (1..=19).flat_map(|n| [f64::NAN, offset + scale * f64::from(n)]);
            let (mean, spread) = mean_and_spread(&values.collect::<Vec<_>>()).unwrap();
            assert!(((mean - offset) / scale - 10.0).abs() < 1e-12);
            assert!((spread / scale - 30_f64.sqrt()).abs() < 1e-12);
        }
        assert_eq!(mean_and_spread(&[0.1, f64::NAN, 0.1]), None);
        assert_eq!(mean_and_spread(&[f64::NAN]), None);
    }
}
