//! Gauss–Legendre quadrature.

use std::f64::consts::PI;

/// The points and weights of the Gauss–Legendre rule on [0, 1], which integrates polynomials of
/// degree below `2 × count` exactly.
pub(super) fn gauss_legendre(count: usize) -> Vec<(f64, f64)> {
    let point = |index: usize| {
        // Newton's method doubles the correct digits of this estimate of a root at each step.
        let estimate = (PI * (index as f64 + 0.75) / (count as f64 + 0.5)).cos();
        let root = (0..6).fold(estimate, |x, _| {
            let (value, slope) = legendre(count, x);
            x - value / slope
        });
        let slope = legendre(count, root).1;
        ((1.0 - root) / 2.0, 1.0 / ((1.0 - root * root) * slope * slope))
    };
    (0..count).map(point).collect()
}

/// The value and slope of a Legendre polynomial.
fn legendre(degree: usize, x: f64) -> (f64, f64) {
    let (lower, value) = (1..=degree).map(|n| n as f64).fold((0.0, 1.0), |(lower, value), n| {
        (value, ((2.0 * n - 1.0) * x * value - (n - 1.0) * lower) / n)
    });
    (value, degree as f64 * (x * value - lower) / (x * x - 1.0))
}

#[cfg(test)]
mod tests {
    #[test]
    fn integrates_the_highest_power_that_it_promises() {
        for count in [1, 2, 3, 8, 15, 64, 256] {
            let power = 2 * count as i32 - 1;
            let sum: f64 =
                super::gauss_legendre(count).iter().map(|(t, w)| w * t.powi(power)).sum();
            assert!((sum * f64::from(power + 1) - 1.0).abs() < 1e-12, "{count} points: {sum}");
        }
    }
}
