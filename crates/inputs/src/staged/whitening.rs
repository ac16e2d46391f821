//! Partial whitening: shrinks the few directions in which points vary most.
//!
//! Distances between embeddings are mostly those along a few principal components, which the
//! classifier has used already. What it missed is in the others. So each of the leading components is
//! multiplied by (λ_last / λ)^¼, where λ is its variance. An exponent of ½ would whiten them fully.
//! The components come from orthogonal iteration, so the cost grows only in step with the width.
//!
//! The constants were chosen on the subjects of `benches/run inputs`, whose part `quality` measures them.

use ndarray::Array2;
use ndarray::linalg::general_mat_mul;
use serde::{Deserialize, Serialize};

use crate::matrices::{self, dot, product};

const MOST_COMPONENTS: usize = 32;
/// Each component needs this many columns and this many points, or it would be noise.
const COLUMNS_PER_COMPONENT: usize = 3;
const POINTS_PER_COMPONENT: usize = 6;
/// Rough components do as well as exact ones.
const ITERATIONS: usize = 3;
/// No component shrinks further, so points that vary in only a few directions are not left as noise.
const LEAST_FACTOR: f32 = 0.25;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Whitening {
    /// Orthonormal rows.
    components: Array2<f32>,
    /// What each component is multiplied by.
    factors: Vec<f32>,
    /// What the result is multiplied by, to have the points' total variance again.
    scale: f32,
}

impl Whitening {
    /// Fits it to centred points. `None` if they are too few or too narrow.
    pub(super) fn fit(points: &Array2<f32>) -> Option<Self> {
        let count = MOST_COMPONENTS
            .min(points.ncols() / COLUMNS_PER_COMPONENT)
            .min(points.nrows() / POINTS_PER_COMPONENT);
        if count < 2 {
            return None;
        }
        let components = leading_components(points, count);
        // Sums of squares stand in for variances, since only their ratios count.
        let projections = product(components.view(), points.t());
        let variances = crate::neighbours::squared_lengths(projections.view());
        let last_variance = variances.iter().copied().fold(f32::MAX, f32::min);

        let total_variance = dot(matrices::values(points), matrices::values(points));
        let mut variance_left = total_variance;
        let mut factors = Vec::with_capacity(count);
        for variance in variances {
            let factor = (last_variance / variance).sqrt().sqrt().max(LEAST_FACTOR);
            variance_left -= (1.0 - factor * factor) * variance;
            factors.push(factor);
        }
        let scale = (total_variance / variance_left).sqrt();
        scale.is_finite().then_some(Self { components, factors, scale })
    }

    pub(super) fn apply(&self, points: &mut Array2<f32>) {
        let mut changes = product(points.view(), self.components.t());
        for row in 0..changes.nrows() {
            for (change, factor) in
                matrices::row_mut(&mut changes, row).iter_mut().zip(&self.factors)
            {
                *change *= factor - 1.0;
            }
        }
        // points ← scale · (points + changes · components)
        general_mat_mul(self.scale, &changes.view(), &self.components.view(), self.scale, points);
    }

    /// Whether a loaded value is for points of this many columns.
    pub(super) fn has_width(&self, width: usize) -> bool {
        self.components.dim() == (self.factors.len(), width)
    }
}

/// Roughly the first `count` principal components, as rows.
fn leading_components(points: &Array2<f32>, count: usize) -> Array2<f32> {
    let starts: Vec<usize> = (0..count).map(|index| index * points.nrows() / count).collect();
    let mut components = matrices::select_rows(points, &starts);
    for _ in 0..ITERATIONS {
        let projections = product(components.view(), points.t());
        components = product(projections.view(), points.view());
        orthonormalise(&mut components);
    }
    components
}

/// Gram and Schmidt's method. A row that the earlier ones span becomes 0.
fn orthonormalise(rows: &mut Array2<f32>) {
    /// With less than this share of its squared length left, a row is only rounding error.
    const NEGLIGIBLE: f32 = 1e-8;
    let (count, width) = rows.dim();
    for index in 0..count {
        let (earlier, rest) = matrices::values_mut(rows).split_at_mut(index * width);
        let row = &mut rest[..width];
        matrices::normalise(row);
        for basis in earlier.chunks(width) {
            matrices::add_scaled(row, -dot(row, basis), basis);
        }
        if dot(row, row) < NEGLIGIBLE {
            row.fill(0.0);
        }
        matrices::normalise(row);
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;

    fn spreads(points: &Array2<f32>) -> Vec<f32> {
        points.std_axis(ndarray::Axis(0), 0.0).to_vec()
    }

    #[test]
    fn a_wide_direction_shrinks_by_the_root_of_its_excess_and_the_total_variance_stays() {
        let mut rng = faultrank_core::seeded(1, 0);
        let mut points = Array2::from_shape_fn((2000, 12), |(_, column)| {
            rng.random_range(-1.0..1.0) * if column == 5 { 9.0 } else { 1.0 }
        });
        let before = spreads(&points);
        Whitening::fit(&points).unwrap().apply(&mut points);
        let after = spreads(&points);
        assert!((after[5] / after[0] - 3.0).abs() < 0.2, "{after:?}");
        assert!((dot(&after, &after) / dot(&before, &before) - 1.0).abs() < 0.01);
    }

    #[test]
    fn points_on_a_line_stay_where_they_are() {
        let line = Array2::from_shape_fn((61, 12), |(row, column)| {
            (row as f32 - 30.0) * column as f32 / 100.0
        });
        let mut points = line.clone();
        Whitening::fit(&points).unwrap().apply(&mut points);
        assert!(points.iter().zip(&line).all(|(after, before)| (after - before).abs() < 1e-3));
    }
}
