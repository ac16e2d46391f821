//! A second opinion on each input's class, learned from the true classes in one feature family.
//!
//! It is kernel ridge regression on one-hot classes, through the landmarks (Nyström's method).

use faultrank_core::algebra::{add_gram, solve};
use ndarray::{Array2, ArrayView2, Axis, concatenate};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::folds::{Fold, Folds, pick};
use super::landmarks::{Landmarks, NEIGHBOURHOOD};
use crate::labels::Known;
use crate::schema::Reader;
use crate::{Family, schema::Schema};

/// The rows whose similarities are held at once.
pub(super) const CHUNK: usize = 256;
/// The penalties to choose from.
const RIDGES: [f64; 3] = [0.03, 0.3, 3.0];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Probe {
    landmarks: Landmarks,
    /// By landmark and class.
    weights: Array2<f32>,
}

/// What a probe makes of some rows.
pub(super) struct Opinion {
    /// By row and class; roughly probabilities.
    pub(super) classes: Array2<f32>,
    /// By row; see [`Landmarks::neighbourhood`].
    pub(super) neighbourhoods: Vec<[f64; NEIGHBOURHOOD.len()]>,
}

/// The normal equations of some rows.
struct Normal {
    gram: Array2<f64>,
    /// By landmark and class.
    moments: Array2<f64>,
}

impl Normal {
    fn of(similarities: &Array2<f32>, rows: &[usize], known: &Known, classes: usize) -> Self {
        let landmarks = similarities.ncols();
        let mut gram = Array2::zeros((landmarks, landmarks));
        let mut by_class = Array2::zeros((classes, landmarks));
        for rows in rows.chunks(2048) {
            // The kernel's columns are nearly dependent, so their products need double precision.
            let wide = similarities.select(Axis(0), rows).mapv(f64::from);
            add_gram(1.0, wide.view(), gram.view_mut());
            for (similarities, &row) in wide.rows().into_iter().zip(rows) {
                by_class.row_mut(known.classes[row]).scaled_add(1.0, &similarities);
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

impl Probe {
    /// Fits a probe, and gives its out-of-fold opinion of the labelled rows. `sample` holds the
    /// landmarks' positions among those, ascending.
    pub(super) fn fit(
        reader: &Reader<'_, '_>,
        family: Family,
        known: &Known,
        sample: &[usize],
        folds: &Folds,
    ) -> Option<(Self, Opinion)> {
        let landmarks = Landmarks::new(reader, family, known, sample)?;
        let chunks: Vec<_> =
            known.rows.par_chunks(CHUNK).map(|rows| landmarks.similarities(reader, rows)).collect();
        let similarities =
            concatenate(Axis(0), &chunks.iter().map(Array2::view).collect::<Vec<_>>()).ok()?;
        drop(chunks);

        let class_count = reader.schema.width(Family::Prediction);
        let by_fold = cross_fit(&similarities, known, class_count, sample, folds);
        let mut classes = Array2::zeros((known.rows.len(), class_count));
        let mut weights = Array2::zeros((sample.len(), class_count));
        for (fold, (own_weights, held_out)) in folds.all().iter().zip(by_fold) {
            fold.held_out
                .iter()
                .zip(held_out.rows())
                .for_each(|(&row, opinion)| classes.row_mut(row).assign(&opinion));
            // The folds' mean behaves on new rows as each fold did on its held-out ones.
            weights.scaled_add(1.0 / folds.all().len() as f32, &own_weights);
        }
        let own_landmark = |position| sample.binary_search(&position).ok();
        let neighbourhoods =
            neighbourhoods(&landmarks, similarities.view(), reader, &known.rows, own_landmark);
        Some((Self { landmarks, weights }, Opinion { classes, neighbourhoods }))
    }

    pub(super) fn family(&self) -> Family {
        self.landmarks.family
    }

    /// Whether a loaded probe has the shapes that its methods rely on.
    pub(super) fn fits(&self, schema: &Schema) -> bool {
        self.landmarks.fits(schema.width(self.family()))
            && self.weights.dim() == (self.landmarks.len(), schema.width(Family::Prediction))
    }

    pub(super) fn opinion(&self, reader: &Reader<'_, '_>, rows: &[usize]) -> Opinion {
        let similarities = self.landmarks.similarities(reader, rows);
        let neighbourhoods =
            neighbourhoods(&self.landmarks, similarities.view(), reader, rows, |_| None);
        Opinion { classes: similarities.dot(&self.weights), neighbourhoods }
    }
}

/// For each fold, the weights fitted without it and their opinion of it.
fn cross_fit(
    similarities: &Array2<f32>,
    known: &Known,
    classes: usize,
    sample: &[usize],
    folds: &Folds,
) -> Vec<(Array2<f32>, Array2<f32>)> {
    let normals: Vec<_> = folds
        .all()
        .par_iter()
        .map(|fold| Normal::of(similarities, &fold.held_out, known, classes))
        .collect();
    let mut whole = Normal::of(similarities, &[], known, classes);
    for normal in &normals {
        whole.gram += &normal.gram;
        whole.moments += &normal.moments;
    }
    // The small diagonal keeps repeated landmarks solvable.
    let mut penalty = similarities.select(Axis(0), sample).mapv(f64::from);
    penalty.diag_mut().mapv_inplace(|value| value + 1e-3);
    let fit = |fold: usize, ridge: f64| {
        let weights = whole.solve_without(&normals[fold], ridge, &penalty);
        let opinion = similarities.select(Axis(0), &folds.all()[fold].held_out).dot(&weights);
        (weights, opinion)
    };
    // One fold is enough to tell penalties apart that differ tenfold.
    let trials: Vec<_> = RIDGES.par_iter().map(|&ridge| (ridge, fit(0, ridge))).collect();
    let error = |opinion| squared_error(opinion, &folds.all()[0], known);
    let scored = trials.iter().map(|(_, (_, opinion))| error(opinion)).enumerate();
    let (ridge, first) =
        &trials[scored.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |best| best.0)];
    (0..normals.len())
        .into_par_iter()
        .map(|fold| if fold == 0 { first.clone() } else { fit(fold, *ridge) })
        .collect()
}

/// The squared distance to the one-hot classes, less a constant.
fn squared_error(opinion: &Array2<f32>, fold: &Fold, known: &Known) -> f64 {
    let rows = opinion.rows().into_iter().zip(pick(&known.classes, &fold.held_out));
    rows.map(|(opinion, class)| f64::from(opinion.dot(&opinion) - 2.0 * opinion[class])).sum()
}

fn neighbourhoods(
    landmarks: &Landmarks,
    similarities: ArrayView2<'_, f32>,
    reader: &Reader<'_, '_>,
    rows: &[usize],
    own_landmark: impl Fn(usize) -> Option<usize> + Sync,
) -> Vec<[f64; NEIGHBOURHOOD.len()]> {
    let predicted = reader.predicted(rows);
    let of = |at: usize| {
        landmarks.neighbourhood(
            similarities.row(at),
            predicted[at],
            reader.inputs.group(rows[at]),
            own_landmark(at),
        )
    };
    (0..rows.len()).into_par_iter().with_min_len(CHUNK).map(of).collect()
}
