//! What the other rows' labels say of each row's class, through one family of features.
//!
//! The probes, their folds and their pooling are the staged default's. Here they learn from the
//! given labels, and every row is judged by a fit that saw neither it nor its group.

use faultrank_core::{Cancelled, Error, Groups, Progress, seeded};
use faultrank_uncertainty::Probabilities;
use ndarray::Array2;
use rand::seq::SliceRandom;

use super::shortlist::Shortlists;
use super::sources::Labelled;
use crate::family::Family;
use crate::feature_store::FeatureStore;
use crate::matrices::{self, CHUNK, pick, select_rows};
use crate::parallel;
use crate::sampling::sorted_sample;
use crate::staged::folds::Folds;
use crate::staged::kernel_ridge::{KernelRidge, gaussian_kernel};
use crate::staged::pooling::{ClassScores, Pooling};
use crate::staged::probe::ProbeOutput;
use crate::staged::scaling::{Geometry, Scaling};

/// A probe needs this many labelled rows.
pub(super) const FEWEST_ROWS: usize = 10;
/// A probe learns from about this many rows at most, which bounds its memory.
const MOST_ROWS: usize = 50_000;
/// The rows that the pooling's few weights are fitted to.
const POOLING_ROWS: usize = 2000;

/// The labelled rows in one family of features, scaled for distances. `None` if they do not vary.
pub(super) fn points(
    family: Family,
    store: &FeatureStore<'_>,
    labelled: &Labelled,
    seed: u64,
) -> Result<Option<Array2<f32>>, Error> {
    const SCALING_ROWS: usize = 1024;
    let values = |rows: &[usize]| Ok::<_, Error>(store.read_rows(rows)?.values().to_f64());
    let sample = pick(&labelled.rows, &sorted_sample(labelled.len(), SCALING_ROWS, seed));
    let geometry =
        if family == Family::Embedding { Geometry::Directions } else { Geometry::Measurements };
    let Some(scaling) = Scaling::fit(values(&sample)?, geometry) else { return Ok(None) };

    let width = store.columns().len();
    let mut points = Vec::with_capacity(labelled.len() * width);
    for rows in labelled.rows.chunks(64 * CHUNK) {
        let chunks = parallel::map_chunks(rows.len(), CHUNK, &|positions| {
            Ok::<_, Error>(scaling.apply(values(&rows[positions])?))
        });
        for chunk in chunks {
            points.extend_from_slice(matrices::values(&chunk?));
        }
    }
    Ok(Some(matrices::from_values(labelled.len(), width, points)))
}

/// Fits probes. It holds the rows that they learn from, and their folds.
pub(super) struct ProbeTrainer {
    /// Whole groups, ascending.
    positions: Vec<usize>,
    folds: Folds,
    /// Indices into `positions`.
    landmarks: Vec<usize>,
    class_count: usize,
}

impl ProbeTrainer {
    /// `None` if there are too few rows or groups to hold any out.
    pub(super) fn new(labelled: &Labelled, seed: u64) -> Option<Self> {
        let groups = labelled.groups.clone().unwrap_or_else(|| Groups::from_ids(0..labelled.len()));
        if labelled.len() < FEWEST_ROWS || groups.count() < 2 {
            return None;
        }
        let mut members = groups.members();
        members.shuffle(&mut seeded(seed, 3));
        let mut positions = Vec::new();
        for (taken, group) in members.into_iter().enumerate() {
            if positions.len() >= MOST_ROWS && taken >= 2 {
                break;
            }
            positions.extend(group);
        }
        positions.sort_unstable();
        // Each class needs a few landmarks of its own.
        let most_landmarks = (4 * labelled.class_count).clamp(512, 2048);
        Some(Self {
            folds: Folds::new(&groups.select_rows(&positions), seed),
            landmarks: sorted_sample(positions.len(), most_landmarks, seed),
            positions,
            class_count: labelled.class_count,
        })
    }

    /// Each labelled row's class scores, learned from the other rows' `classes`.
    pub(super) fn class_scores(
        &self,
        points: &Array2<f32>,
        classes: &[usize],
        progress: &dyn Progress,
    ) -> Result<Array2<f32>, Cancelled> {
        let landmarks = select_rows(points, &pick(&self.positions, &self.landmarks));
        let kernel =
            |positions: &[usize]| gaussian_kernel(&select_rows(points, positions), &landmarks);
        progress.report("learning the classes", 0, points.nrows())?;
        let similarities =
            matrices::from_chunks(self.positions.len(), landmarks.nrows(), &|chunk| {
                kernel(&self.positions[chunk])
            });
        let own_classes = pick(classes, &self.positions);
        let fit = KernelRidge::fit(
            &similarities,
            &own_classes,
            self.class_count,
            &self.landmarks,
            &self.folds,
        );
        drop(similarities);
        let mut scores = Array2::zeros((points.nrows(), self.class_count));
        write_rows(&mut scores, &self.positions, &fit.out_of_fold);

        let is_unseen = |position: &usize| self.positions.binary_search(position).is_err();
        let unseen: Vec<usize> = (0..points.nrows()).filter(is_unseen).collect();
        for (step, positions) in unseen.chunks(MOST_ROWS).enumerate() {
            let done = self.positions.len() + step * MOST_ROWS;
            progress.report("learning the classes", done, points.nrows())?;
            let predicted = matrices::from_chunks(positions.len(), self.class_count, &|chunk| {
                matrices::product(kernel(&positions[chunk]).view(), fit.weights.view())
            });
            write_rows(&mut scores, positions, &predicted);
        }
        Ok(scores)
    }
}

/// Writes each row of `from` to its place in `to`.
fn write_rows(to: &mut Array2<f32>, places: &[usize], from: &Array2<f32>) {
    for (row, &place) in places.iter().enumerate() {
        matrices::row_mut(to, place).copy_from_slice(matrices::row(from, row));
    }
}

/// The shortlists of the outputs, if any, pooled with the probes' class scores so as to predict
/// `classes`.
pub(super) fn pool(
    outputs: Option<&Probabilities<'_>>,
    class_scores: &[Array2<f32>],
    labelled: &Labelled,
    classes: &[usize],
    seed: u64,
    progress: &dyn Progress,
) -> Result<Shortlists, Cancelled> {
    let sample = sorted_sample(labelled.len(), POOLING_ROWS, seed);
    let probes = probe_outputs(class_scores, &sample);
    let scores = with_outputs(outputs, &pick(&labelled.rows, &sample), &probes);
    let (pooling, _) = Pooling::fit(&scores, &pick(classes, &sample));

    let pooled = |positions: std::ops::Range<usize>| {
        let rows = &labelled.rows[positions.clone()];
        let probes = probe_outputs(class_scores, &Vec::from_iter(positions));
        let scores = with_outputs(outputs, rows, &probes);
        let mut probabilities = Vec::with_capacity(rows.len() * labelled.class_count);
        for row in 0..rows.len() {
            let mut pooled = pooling.logits(&scores, row);
            matrices::softmax(&mut pooled);
            probabilities.extend(pooled);
        }
        matrices::from_values(rows.len(), labelled.class_count, probabilities)
    };
    Shortlists::new(labelled, &pooled, progress)
}

fn probe_outputs(class_scores: &[Array2<f32>], positions: &[usize]) -> Vec<ProbeOutput> {
    let mut outputs = Vec::new();
    for scores in class_scores {
        let class_scores = select_rows(scores, positions);
        outputs.push(ProbeOutput { class_scores, neighbourhoods: Vec::new() });
    }
    outputs
}

/// Without outputs, the classifier's part is played by one that cannot tell the classes apart.
fn with_outputs<'p>(
    outputs: Option<&Probabilities<'_>>,
    rows: &[usize],
    probes: &'p [ProbeOutput],
) -> ClassScores<'p> {
    let Some(outputs) = outputs else {
        let log_probabilities = Array2::zeros(probes[0].class_scores.dim());
        return ClassScores { log_probabilities, predicted: vec![0; rows.len()], probes };
    };
    let outputs = outputs.select_rows(rows);
    let predicted = outputs.predicted().to_vec();
    let log_probabilities = outputs.to_log_array().as_standard_layout().into_owned();
    ClassScores { log_probabilities, predicted, probes }
}
