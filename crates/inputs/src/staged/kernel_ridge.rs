//! Kernel ridge regression on one-hot classes Y, through landmarks (Nyström's method; Williams and
//! Seeger, 2001).
//!
//! With S the rows' similarities to the landmarks and K the landmarks' own, the weights are
//! (SᵀS + λK)⁻¹ SᵀY.

use faultrank_numeric::{add_gram, exp, solve};
use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView2, Axis, concatenate};
use rayon::prelude::*;

use super::folds::{Fold, Folds, pick};
use crate::neighbours::squared_lengths;

/// The rows whose similarities are held at once.
pub(crate) const CHUNK: usize = 256;
/// The penalties λ to choose from.
const RIDGES: [f64; 3] = [0.03, 0.3, 3.0];

/// A cross-validated fit.
pub(crate) struct KernelRidge {
    /// By landmark and class.
    pub(crate) weights: Array2<f32>,
    /// By row and class, each from the fit that had not seen the row; roughly probabilities.
    pub(crate) out_of_fold: Array2<f32>,
}

impl KernelRidge {
    /// `similarities` is by row and landmark, and `sample` holds the rows that are the landmarks.
    pub(crate) fn fit(
        similarities: &Array2<f32>,
        classes: &[usize],
        class_count: usize,
        sample: &[usize],
        folds: &Folds,
    ) -> Self {
        let fits = cross_fit(similarities, classes, class_count, sample, folds);
        let mut out_of_fold = Array2::zeros((classes.len(), class_count));
        let mut weights = Array2::zeros((sample.len(), class_count));
        for (fold, fit) in folds.all().iter().zip(fits) {
            for (&row, scores) in fold.held_out.iter().zip(fit.class_scores.rows()) {
                out_of_fold.row_mut(row).assign(&scores);
            }
            // The folds' mean behaves on new rows as each fold did on its held-out ones.
            weights.scaled_add(1.0 / folds.all().len() as f32, &fit.weights);
        }
        Self { weights, out_of_fold }
    }
}

/// exp(−1.5 · squared distance) between each point and each landmark, both from a
/// [`Scaling`](super::scaling::Scaling): 1 for the same point, and towards 0 with distance.
pub(crate) fn gaussian_kernel(
    points: ArrayView2<'_, f32>,
    landmarks: ArrayView2<'_, f32>,
) -> Array2<f32> {
    const SHARPNESS: f32 = 1.5;
    let landmark_lengths = squared_lengths(landmarks);
    let mut products = Array2::zeros((points.nrows(), landmarks.nrows()));
    general_mat_mul(2.0, &points, &landmarks.t(), 0.0, &mut products);
    let level = fearless_simd::Level::new();
    for (mut products, length) in products.rows_mut().into_iter().zip(squared_lengths(points)) {
        let products = products.as_slice_mut().unwrap_or_default();
        fearless_simd::dispatch!(level, _ => {
            for (product, other_length) in products.iter_mut().zip(&landmark_lengths) {
                *product = exp(SHARPNESS * (*product - length - other_length).min(0.0));
            }
        });
    }
    products
}

/// The matrices that `of` makes for a few rows at a time, on all threads, one below the other.
pub(crate) fn in_chunks(
    rows: &[usize],
    of: impl Fn(&[usize]) -> Array2<f32> + Sync,
) -> Array2<f32> {
    let chunks: Vec<_> = rows.par_chunks(CHUNK).map(&of).collect();
    let views: Vec<_> = chunks.iter().map(Array2::view).collect();
    concatenate(Axis(0), &views).unwrap_or_default()
}

/// SᵀS and SᵀY over some rows.
struct NormalEquations {
    gram: Array2<f64>,
    /// By landmark and class.
    moments: Array2<f64>,
}

/// The weights fitted without one fold, and their class scores for that fold.
#[derive(Clone)]
struct FoldFit {
    weights: Array2<f32>,
    class_scores: Array2<f32>,
}

impl NormalEquations {
    fn of(
        similarities: &Array2<f32>,
        rows: &[usize],
        classes: &[usize],
        class_count: usize,
    ) -> Self {
        let landmarks = similarities.ncols();
        let mut gram = Array2::zeros((landmarks, landmarks));
        let mut by_class = Array2::zeros((class_count, landmarks));
        for rows in rows.chunks(2048) {
            // The kernel's columns are nearly dependent, so their products need double precision.
            let wide = similarities.select(Axis(0), rows).mapv(f64::from);
            add_gram(1.0, wide.view(), gram.view_mut());
            for (similarities, &row) in wide.rows().into_iter().zip(rows) {
                by_class.row_mut(classes[row]).scaled_add(1.0, &similarities);
            }
        }
        Self { gram, moments: by_class.t().as_standard_layout().into_owned() }
    }

    /// The weights fitted to these rows without the `held_out` ones.
    fn solve_without(&self, held_out: &Self, ridge: f64, penalty: &Array2<f64>) -> Array2<f32> {
        let mut matrix = &self.gram - &held_out.gram;
        matrix.scaled_add(ridge, penalty);
        solve(matrix, (&self.moments - &held_out.moments).view()).mapv(|weight| weight as f32)
    }
}

/// A fit for each fold, with the penalty that suits the first.
fn cross_fit(
    similarities: &Array2<f32>,
    classes: &[usize],
    class_count: usize,
    sample: &[usize],
    folds: &Folds,
) -> Vec<FoldFit> {
    let folds = folds.all();
    let by_fold: Vec<_> = folds
        .par_iter()
        .map(|fold| NormalEquations::of(similarities, &fold.held_out, classes, class_count))
        .collect();
    let mut whole = NormalEquations::of(similarities, &[], classes, class_count);
    for equations in &by_fold {
        whole.gram += &equations.gram;
        whole.moments += &equations.moments;
    }
    // The small diagonal keeps repeated landmarks solvable.
    let mut penalty = similarities.select(Axis(0), sample).mapv(f64::from);
    penalty.diag_mut().mapv_inplace(|value| value + 1e-3);
    let fit = |fold: usize, ridge: f64| {
        let weights = whole.solve_without(&by_fold[fold], ridge, &penalty);
        let class_scores = similarities.select(Axis(0), &folds[fold].held_out).dot(&weights);
        FoldFit { weights, class_scores }
    };
    // One fold is enough to tell penalties apart that differ tenfold.
    let trials: Vec<FoldFit> = RIDGES.par_iter().map(|&ridge| fit(0, ridge)).collect();
    let errors: Vec<f64> =
        trials.iter().map(|trial| squared_error(&trial.class_scores, &folds[0], classes)).collect();
    let best = (0..RIDGES.len()).min_by(|&a, &b| errors[a].total_cmp(&errors[b])).unwrap_or(0);
    (0..folds.len())
        .into_par_iter()
        .map(|fold| if fold == 0 { trials[best].clone() } else { fit(fold, RIDGES[best]) })
        .collect()
}

/// The squared distance to the one-hot classes, less a constant.
fn squared_error(class_scores: &Array2<f32>, fold: &Fold, classes: &[usize]) -> f64 {
    let rows = class_scores.rows().into_iter().zip(pick(classes, &fold.held_out));
    rows.map(|(scores, class)| f64::from(scores.dot(&scores) - 2.0 * scores[class])).sum()
}
