//! A second classifier, learned from the true classes in one feature family: kernel ridge
//! regression through the landmarks, and a vote of the nearest ones.

use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::folds::Folds;
use super::kernel_ridge::{CHUNK, KernelRidge, in_chunks};
use super::landmarks::{Landmarks, NEIGHBOURHOOD};
use crate::family::Family;
use crate::labels::Known;
use crate::schema::{Reader, Schema};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Probe {
    landmarks: Landmarks,
    /// By landmark and class.
    weights: Array2<f32>,
}

/// What a probe makes of some rows.
pub(crate) struct ProbeOutput {
    /// By row and class; roughly probabilities.
    pub(crate) class_scores: Array2<f32>,
    /// By row; see [`Landmarks::neighbourhood`].
    pub(crate) neighbourhoods: Vec<[f64; NEIGHBOURHOOD.len()]>,
}

impl Probe {
    /// Fits a probe, and gives its out-of-fold output for the labelled rows. `sample` holds the
    /// landmarks' positions among those, ascending. `None` if the family does not vary.
    pub(crate) fn fit(
        reader: &Reader<'_, '_>,
        family: Family,
        known: &Known,
        sample: &[usize],
        folds: &Folds,
    ) -> Option<(Self, ProbeOutput)> {
        let mut landmarks = Landmarks::new(reader, family, known, sample)?;
        let similarities = in_chunks(&known.rows, |rows| landmarks.similarities(reader, rows));
        let class_count = reader.schema.width(Family::Prediction);
        let KernelRidge { weights, out_of_fold: class_scores } =
            KernelRidge::fit(&similarities, &known.classes, class_count, sample, folds);
        let neighbourhoods =
            neighbourhoods(&landmarks, similarities.view(), reader, &known.rows, sample);
        landmarks.forget_groups();
        Some((Self { landmarks, weights }, ProbeOutput { class_scores, neighbourhoods }))
    }

    pub(crate) fn family(&self) -> Family {
        self.landmarks.family
    }

    /// Whether a loaded probe has the shapes that its methods rely on.
    pub(crate) fn fits(&self, schema: &Schema) -> bool {
        schema.width(self.family()) > 0
            && self.family() != Family::Uncertainty
            && self.landmarks.fits(schema.dimensions(self.family()))
            && self.weights.dim() == (self.landmarks.len(), schema.width(Family::Prediction))
    }

    /// The output for rows that the probe did not learn from.
    pub(crate) fn predict(&self, reader: &Reader<'_, '_>, rows: &[usize]) -> ProbeOutput {
        let similarities = self.landmarks.similarities(reader, rows);
        ProbeOutput {
            class_scores: similarities.dot(&self.weights),
            neighbourhoods: neighbourhoods(&self.landmarks, similarities.view(), reader, rows, &[]),
        }
    }
}

/// `sample` holds the positions among `rows` of those that are themselves landmarks.
fn neighbourhoods(
    landmarks: &Landmarks,
    similarities: ArrayView2<'_, f32>,
    reader: &Reader<'_, '_>,
    rows: &[usize],
    sample: &[usize],
) -> Vec<[f64; NEIGHBOURHOOD.len()]> {
    let predicted = reader.predicted(rows);
    let positions = (0..rows.len()).into_par_iter().with_min_len(CHUNK);
    positions
        .map(|at| {
            let group = reader.inputs.group(rows[at]);
            let own_landmark = sample.binary_search(&at).ok();
            landmarks.neighbourhood(similarities.row(at), predicted[at], group, own_landmark)
        })
        .collect()
}
