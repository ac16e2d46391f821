//! What the other rows' labels say of each row's class, through one family of features.
//!
//! The probes, their folds and their pooling are the staged default's. Here they learn from the
//! given labels, and every row is judged by a fit that saw neither it nor its group.

use faultrank_core::{Cancelled, Features, Groups, Progress, seeded};
use faultrank_uncertainty::Probabilities;
use ndarray::{Array2, Axis, s};
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::shortlist::Shortlists;
use super::sources::Labelled;
use crate::family::Family;
use crate::staged::folds::{Folds, pick};
use crate::staged::kernel_ridge::{CHUNK, KernelRidge, gaussian_kernel, in_chunks};
use crate::staged::landmarks::sample_landmarks;
use crate::staged::pooling::{ClassScores, Pooling};
use crate::staged::probe::ProbeOutput;
use crate::staged::scaling::Scaling;

/// A probe needs this many labelled rows.
pub(super) const FEWEST_ROWS: usize = 10;
/// A probe learns from about this many rows at most, which bounds its memory.
const MOST_ROWS: usize = 50_000;
/// The rows that the pooling's few weights are fitted to.
const POOLING_ROWS: usize = 2000;

/// The labelled rows in one family of features, scaled for distances. `None` if they do not vary.
pub(super) fn points(
    family: Family,
    features: &Features<'_>,
    labelled: &Labelled,
    seed: u64,
) -> Option<Array2<f32>> {
    const SCALING_ROWS: usize = 1024;
    let values = |rows: &[usize]| features.select_rows(rows).values().to_f64();
    let sample = pick(&labelled.rows, &sample_landmarks(labelled.len(), SCALING_ROWS, seed));
    let scaling = Scaling::fit(values(&sample), family == Family::Embedding)?;
    let mut points = Array2::zeros((labelled.len(), features.columns().len()));
    let chunks = points.axis_chunks_iter_mut(Axis(0), CHUNK).into_par_iter();
    chunks
        .zip(labelled.rows.par_chunks(CHUNK))
        .for_each(|(mut points, rows)| points.assign(&scaling.apply(values(rows))));
    Some(points)
}

/// The rows that probes learn from, and their folds.
pub(super) struct Training {
    /// Whole groups, ascending.
    positions: Vec<usize>,
    folds: Folds,
    /// Indices into `positions`.
    landmarks: Vec<usize>,
    class_count: usize,
}

impl Training {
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
            landmarks: sample_landmarks(positions.len(), most_landmarks, seed),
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
        let landmarks = points.select(Axis(0), &pick(&self.positions, &self.landmarks));
        let kernel = |positions: &[usize]| {
            gaussian_kernel(points.select(Axis(0), positions).view(), landmarks.view())
        };
        progress.report("learning the classes", 0, points.nrows())?;
        let fit = KernelRidge::fit(
            &in_chunks(&self.positions, kernel),
            &pick(classes, &self.positions),
            self.class_count,
            &self.landmarks,
            &self.folds,
        );
        let mut scores = Array2::zeros((points.nrows(), self.class_count));
        let mut store = |positions: &[usize], values: Array2<f32>| {
            for (&position, values) in positions.iter().zip(values.rows()) {
                scores.row_mut(position).assign(&values);
            }
        };
        store(&self.positions, fit.out_of_fold);

        let is_unseen = |position: &usize| self.positions.binary_search(position).is_err();
        let unseen: Vec<usize> = (0..points.nrows()).filter(is_unseen).collect();
        for (step, positions) in unseen.chunks(MOST_ROWS).enumerate() {
            let done = self.positions.len() + step * MOST_ROWS;
            progress.report("learning the classes", done, points.nrows())?;
            store(positions, in_chunks(positions, |chunk| kernel(chunk).dot(&fit.weights)));
        }
        Ok(scores)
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
    let probes_at = |positions: &[usize]| -> Vec<ProbeOutput> {
        let select = |scores: &Array2<f32>| ProbeOutput {
            class_scores: scores.select(Axis(0), positions),
            neighbourhoods: Vec::new(),
        };
        class_scores.iter().map(select).collect()
    };
    let sample = sample_landmarks(labelled.len(), POOLING_ROWS, seed);
    let probes = probes_at(&sample);
    let scores = with_outputs(outputs, &pick(&labelled.rows, &sample), &probes);
    let pooling = Pooling::fit(&scores, &pick(classes, &sample));

    let pooled = |range: std::ops::Range<usize>| {
        let probes = probes_at(&Vec::from_iter(range.clone()));
        let scores = with_outputs(outputs, &labelled.rows[range.clone()], &probes);
        let mut weights = Array2::zeros((range.len(), labelled.class_count));
        for row in 0..range.len() {
            let logits = pooling.logits(&scores, row);
            let highest = logits.fold(f64::MIN, |highest, &logit| highest.max(logit));
            weights.slice_mut(s![row, ..]).assign(&logits.mapv(|logit| (logit - highest).exp()));
        }
        weights
    };
    Shortlists::new(labelled, &pooled, progress)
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
    ClassScores { log_probabilities: outputs.to_log_array(), predicted, probes }
}
