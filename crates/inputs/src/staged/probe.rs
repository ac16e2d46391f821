//! Stage 2: a second classifier, learned from the true classes in one feature family.
//!
//! A probe compares an input with its [landmarks](super::landmarks). From those similarities,
//! [kernel ridge regression](super::kernel_ridge) scores each class, and the nearest landmarks vote.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::folds::Folds;
use super::kernel_ridge::KernelRidge;
use super::landmarks::{Landmarks, Neighbourhood};
use crate::aligned::AlignedInputs;
use crate::family::Family;
use crate::labels::KnownLabels;
use crate::matrices::{self, CHUNK};
use crate::parallel;
use crate::schema::Schema;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Probe {
    landmarks: Landmarks,
    /// By landmark and class.
    weights: Array2<f32>,
}

/// What a probe makes of some rows.
pub(crate) struct ProbeOutput {
    /// By row and class; roughly probabilities.
    pub(crate) class_scores: Array2<f32>,
    /// By row. Empty for a classifier that has no landmarks.
    pub(crate) neighbourhoods: Vec<Neighbourhood>,
}

/// The supplied families that can tell one class from another.
pub(super) fn probed_families(schema: &Schema) -> Vec<Family> {
    let mut families = schema.supplied();
    families.retain(|&family| family != Family::Ensemble);
    families
}

/// Whether the outputs have a pattern to learn from. Those of two classes are just the margin, and
/// hundreds of classes have too few labels each.
pub(super) fn can_probe_outputs(schema: &Schema) -> bool {
    (3..=128).contains(&schema.class_count())
}

impl Probe {
    /// Fits a probe, and gives its out-of-fold output for the labelled rows. `sample` holds the
    /// landmarks' positions among those, ascending. `None` if the family does not vary.
    pub(super) fn fit(
        aligned: &AlignedInputs<'_, '_>,
        family: Family,
        known: &KnownLabels,
        sample: &[usize],
        folds: &Folds,
    ) -> Option<(Self, ProbeOutput)> {
        let mut landmarks = Landmarks::new(aligned, family, known, sample)?;
        let similarities = matrices::from_chunks(known.rows.len(), sample.len(), &|positions| {
            landmarks.similarities(aligned, &known.rows[positions])
        });
        let class_count = aligned.schema.class_count();
        let ridge = KernelRidge::fit(&similarities, &known.classes, class_count, sample, folds);
        let neighbourhoods =
            neighbourhoods(&landmarks, &similarities, aligned, &known.rows, sample);
        landmarks.forget_groups();
        let output = ProbeOutput { class_scores: ridge.out_of_fold, neighbourhoods };
        Some((Self { landmarks, weights: ridge.weights }, output))
    }

    pub(super) fn family(&self) -> Family {
        self.landmarks.family
    }

    /// Whether a loaded probe has the shapes that its methods rely on.
    pub(super) fn is_valid_for(&self, schema: &Schema) -> bool {
        schema.width(self.family()) > 0
            && self.family() != Family::Uncertainty
            && self.landmarks.has_width(schema.dimensions(self.family()))
            && self.weights.dim() == (self.landmarks.len(), schema.class_count())
    }

    /// The output for rows that the probe did not learn from.
    pub(super) fn predict(&self, aligned: &AlignedInputs<'_, '_>, rows: &[usize]) -> ProbeOutput {
        let similarities = self.landmarks.similarities(aligned, rows);
        ProbeOutput {
            class_scores: matrices::product(similarities.view(), self.weights.view()),
            neighbourhoods: neighbourhoods(&self.landmarks, &similarities, aligned, rows, &[]),
        }
    }
}

/// `sample` holds the positions among `rows` of those that are themselves landmarks.
fn neighbourhoods(
    landmarks: &Landmarks,
    similarities: &Array2<f32>,
    aligned: &AlignedInputs<'_, '_>,
    rows: &[usize],
    sample: &[usize],
) -> Vec<Neighbourhood> {
    let predicted = aligned.predicted(rows);
    let neighbourhood = |position: usize| {
        let similarities = matrices::row(similarities, position);
        let group = aligned.inputs.group(rows[position]);
        let own_landmark = sample.binary_search(&position).ok();
        landmarks.neighbourhood(similarities, predicted[position], group, own_landmark)
    };
    parallel::flat_map_chunks(rows.len(), CHUNK, &|positions| {
        positions.map(neighbourhood).collect()
    })
}
