//! Baselines in which the nearest neighbours by angle vote.

use std::collections::BTreeMap;

use faultrank_core::{Matrix, Progress};
use faultrank_uncertainty::Probabilities;
use ndarray::{Array1, Array2, Axis};

use super::reference::{Reference, checked};
use crate::error::Error;
use crate::neighbours::nearest;
use crate::staged::scaling::normalise;

/// The queries between two reports of progress.
const BATCH: usize = 2048;

/// Nearest-neighbour smoothing (Bao, Sha, Chen, Peng and Zhao, 2023). Higher is more suspect.
///
/// It is DeepGini, 1 − Σp², of the mean of an input's probabilities and those of its ten cosine
/// neighbours among the other inputs, each half. It needs no labels, and its time grows with the
/// square of the number of inputs.
///
/// # Errors
/// If the numbers of rows differ, a value is not finite, or `progress` cancels.
pub fn nns<'a>(
    outputs: &Probabilities<'_>,
    embeddings: impl Into<Matrix<'a>>,
    progress: &dyn Progress,
) -> Result<Vec<f64>, Error> {
    const NEIGHBOURS: usize = 10;
    let points = directions(checked(embeddings.into(), outputs.rows())?);
    let probabilities = outputs.to_array();
    let mut scores = Vec::with_capacity(outputs.rows());
    for queries in points.axis_chunks_iter(Axis(0), BATCH) {
        let first = scores.len();
        progress.report("comparing embeddings", first, outputs.rows())?;
        let is_another = |query: usize, other: usize| first + query != other;
        for (row, found) in (first..).zip(nearest(queries, points.view(), NEIGHBOURS, &is_another))
        {
            let mut smoothed: Array1<f64> = probabilities.row(row).to_owned();
            for near in &found {
                smoothed.scaled_add(1.0 / found.len() as f64, &probabilities.row(near.index));
            }
            smoothed /= smoothed.sum();
            scores.push(1.0 - smoothed.dot(&smoothed));
        }
    }
    Ok(scores)
}

/// The uncertainty of DATIS (Li, Xu, Ji, Pan, Zhang, Wang and Li, 2024), without its later removal
/// of redundant inputs. Higher is more suspect.
///
/// Each of the 100 nearest references supports its class by exp(−d² / 0.1), where d is the distance
/// between embeddings of length 1. The score is the best other class's support over the predicted one's.
///
/// # Errors
/// If the shapes differ, a value is not finite, or `progress` cancels.
pub fn datis<'a>(
    reference: &Reference,
    embeddings: impl Into<Matrix<'a>>,
    predicted: &[usize],
    progress: &dyn Progress,
) -> Result<Vec<f64>, Error> {
    const NEIGHBOURS: usize = 100;
    const TEMPERATURE: f64 = 0.1;
    let queries = directions(reference.queries(embeddings.into(), predicted.len())?);
    let points = directions(reference.points.clone());
    let mut scores = Vec::with_capacity(predicted.len());
    for (queries, classes) in queries.axis_chunks_iter(Axis(0), BATCH).zip(predicted.chunks(BATCH))
    {
        progress.report("comparing embeddings", scores.len(), predicted.len())?;
        for (found, class) in
            nearest(queries, points.view(), NEIGHBOURS, &|_, _| true).iter().zip(classes)
        {
            let mut support = BTreeMap::<usize, f64>::new();
            for near in found {
                let vote = (-f64::from(near.squared_distance) / TEMPERATURE).exp();
                *support.entry(reference.classes[near.index]).or_default() += vote;
            }
            let own = support.remove(class).unwrap_or(0.0);
            let best_other = support.into_values().fold(0.0, f64::max);
            scores.push((best_other / own).min(f64::MAX));
        }
    }
    Ok(scores)
}

fn directions(mut points: Array2<f64>) -> Array2<f32> {
    normalise(&mut points);
    points.mapv(|value| value as f32)
}
