//! Kernel ridge regression on one-hot classes Y, through landmarks (Nyström's method; Williams and
//! Seeger, 2001).
//!
//! With S the rows' similarities to the landmarks and K the landmarks' own, the weights are
//! (SᵀS + λK)⁻¹ SᵀY. Both products are sums over rows, so each fold's fit is the whole less that fold.

use faultrank_numeric::{add_gram, exp, solve};
use ndarray::Array2;

use super::folds::Folds;
use crate::matrices::{self, add_scaled, dot, select_rows};
use crate::neighbours::squared_lengths;
use crate::{parallel, sorting};

/// The penalties λ to choose from.
const PENALTIES: [f64; 3] = [0.03, 0.3, 3.0];
/// Added to the diagonal of K, which keeps repeated landmarks solvable.
const JITTER: f64 = 1e-3;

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
        let fits = CrossValidation::new(similarities, classes, class_count, sample, folds).fits();
        let mut out_of_fold = Array2::zeros((classes.len(), class_count));
        let mut weights = Array2::zeros((sample.len(), class_count));
        for (fold, fit) in folds.all().iter().zip(&fits) {
            for (position, &row) in fold.held_out.iter().enumerate() {
                let scores = matrices::row(&fit.class_scores, position);
                matrices::row_mut(&mut out_of_fold, row).copy_from_slice(scores);
            }
            // The folds' mean behaves on new rows as each fold did on its held-out ones.
            let share = 1.0 / fits.len() as f32;
            add_scaled(matrices::values_mut(&mut weights), share, matrices::values(&fit.weights));
        }
        Self { weights, out_of_fold }
    }
}

/// exp(−1.5 · squared distance) between each point and each landmark, both from a
/// [`Scaling`](super::scaling::Scaling): 1 for the same point, and towards 0 with distance.
pub(crate) fn gaussian_kernel(points: &Array2<f32>, landmarks: &Array2<f32>) -> Array2<f32> {
    const GAMMA: f32 = 1.5;
    let landmark_lengths = squared_lengths(landmarks.view());
    let mut kernel = matrices::product(points.view(), landmarks.t());
    let level = fearless_simd::Level::new();
    for (row, length) in squared_lengths(points.view()).into_iter().enumerate() {
        let products = matrices::row_mut(&mut kernel, row);
        fearless_simd::dispatch!(level, _ => {
            for (product, landmark_length) in products.iter_mut().zip(&landmark_lengths) {
                // −|a − b|² = 2a·b − |a|² − |b|², which rounding can take just above 0.
                *product = exp(GAMMA * (2.0 * *product - length - landmark_length).min(0.0));
            }
        });
    }
    kernel
}

/// The two products over some rows.
struct NormalEquations {
    /// SᵀS, of which only the lower triangle is kept up.
    gram: Array2<f64>,
    /// YᵀS: by class and landmark.
    class_sums: Array2<f64>,
}

impl NormalEquations {
    fn of(
        similarities: &Array2<f32>,
        rows: &[usize],
        classes: &[usize],
        class_count: usize,
    ) -> Self {
        const ROWS_AT_ONCE: usize = 2048;
        let landmarks = similarities.ncols();
        let mut gram = Array2::zeros((landmarks, landmarks));
        let mut class_sums = Array2::zeros((class_count, landmarks));
        for rows in rows.chunks(ROWS_AT_ONCE) {
            // The kernel's columns are nearly dependent, so their products need double precision.
            let block = matrices::widened(&select_rows(similarities, rows));
            add_gram(1.0, block.view(), gram.view_mut());
            for (position, &row) in rows.iter().enumerate() {
                let sums = matrices::row_mut(&mut class_sums, classes[row]);
                add_scaled(sums, 1.0, matrices::row(&block, position));
            }
        }
        Self { gram, class_sums }
    }

    fn add(&mut self, factor: f64, other: &Self) {
        add_matrix(&mut self.gram, factor, &other.gram);
        add_matrix(&mut self.class_sums, factor, &other.class_sums);
    }
}

fn add_matrix(sum: &mut Array2<f64>, factor: f64, other: &Array2<f64>) {
    add_scaled(matrices::values_mut(sum), factor, matrices::values(other));
}

/// The weights fitted without one fold, and their class scores for that fold.
struct FoldFit {
    weights: Array2<f32>,
    class_scores: Array2<f32>,
}

struct CrossValidation<'c> {
    similarities: &'c Array2<f32>,
    classes: &'c [usize],
    folds: &'c Folds,
    by_fold: Vec<NormalEquations>,
    whole: NormalEquations,
    /// K.
    landmark_kernel: Array2<f64>,
}

impl<'c> CrossValidation<'c> {
    fn new(
        similarities: &'c Array2<f32>,
        classes: &'c [usize],
        class_count: usize,
        sample: &[usize],
        folds: &'c Folds,
    ) -> Self {
        let by_fold = parallel::map(folds.all().len(), &|fold| {
            NormalEquations::of(similarities, &folds.all()[fold].held_out, classes, class_count)
        });
        let mut whole = NormalEquations::of(similarities, &[], classes, class_count);
        for equations in &by_fold {
            whole.add(1.0, equations);
        }
        let mut landmark_kernel = matrices::widened(&select_rows(similarities, sample));
        for landmark in 0..sample.len() {
            landmark_kernel[(landmark, landmark)] += JITTER;
        }
        Self { similarities, classes, folds, by_fold, whole, landmark_kernel }
    }

    /// A fit for each fold. One fold is enough to choose among penalties that differ tenfold.
    fn fits(&self) -> Vec<FoldFit> {
        let mut trials = parallel::map(PENALTIES.len(), &|index| self.fit(0, PENALTIES[index]));
        let errors: Vec<f64> = trials.iter().map(|trial| self.squared_error(0, trial)).collect();
        let best = sorting::ascending(&errors)[0];
        let other_folds = self.by_fold.len() - 1;
        let mut fits = parallel::map(other_folds, &|index| self.fit(index + 1, PENALTIES[best]));
        fits.insert(0, trials.swap_remove(best));
        fits
    }

    fn fit(&self, fold: usize, penalty: f64) -> FoldFit {
        let mut rest = NormalEquations {
            gram: self.whole.gram.clone(),
            class_sums: self.whole.class_sums.clone(),
        };
        rest.add(-1.0, &self.by_fold[fold]);
        add_matrix(&mut rest.gram, penalty, &self.landmark_kernel);
        let right_side = rest.class_sums.t();
        let weights = matrices::narrowed(&solve(rest.gram, right_side.as_standard_layout().view()));
        let held_out = select_rows(self.similarities, &self.folds.all()[fold].held_out);
        FoldFit { class_scores: matrices::product(held_out.view(), weights.view()), weights }
    }

    /// The squared distance from a fold's scores to its one-hot classes, less a constant.
    fn squared_error(&self, fold: usize, fit: &FoldFit) -> f64 {
        let mut error = 0.0;
        for (position, &row) in self.folds.all()[fold].held_out.iter().enumerate() {
            let scores = matrices::row(&fit.class_scores, position);
            error += f64::from(dot(scores, scores) - 2.0 * scores[self.classes[row]]);
        }
        error
    }
}
