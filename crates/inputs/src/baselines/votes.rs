//! Baselines in which the nearest neighbours by angle vote.

use faultrank_core::{Matrix, Progress};
use faultrank_uncertainty::Probabilities;
use ndarray::{Array2, Axis};

use super::reference::{Reference, checked};
use crate::error::Error;
use crate::matrices::{self, add_scaled, dot};
use crate::neighbours::{Neighbour, nearest};
use crate::staged::scaling::to_direction;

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
    let probabilities = outputs.to_array().as_standard_layout().into_owned();
    let mut scores = Vec::with_capacity(outputs.rows());
    for queries in points.axis_chunks_iter(Axis(0), BATCH) {
        let first = scores.len();
        progress.report("comparing embeddings", first, outputs.rows())?;
        let is_another = |query: usize, other: usize| first + query != other;
        for (row, found) in (first..).zip(nearest(queries, points.view(), NEIGHBOURS, &is_another))
        {
            let mut smoothed = matrices::row(&probabilities, row).to_vec();
            for near in &found {
                let weight = 1.0 / found.len() as f64;
                add_scaled(&mut smoothed, weight, matrices::row(&probabilities, near.index));
            }
            let total: f64 = smoothed.iter().sum();
            scores.push(1.0 - dot(&smoothed, &smoothed) / (total * total));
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
    let queries = directions(reference.queries(embeddings.into(), predicted.len())?);
    let points = directions(reference.points.clone());
    let mut scores = Vec::with_capacity(predicted.len());
    for (queries, classes) in queries.axis_chunks_iter(Axis(0), BATCH).zip(predicted.chunks(BATCH))
    {
        progress.report("comparing embeddings", scores.len(), predicted.len())?;
        let found = nearest(queries, points.view(), NEIGHBOURS, &|_, _| true);
        for (neighbours, &class) in found.iter().zip(classes) {
            scores.push(support_ratio(neighbours, &reference.classes, class));
        }
    }
    Ok(scores)
}

/// The best other class's support among the neighbours, over the predicted one's.
fn support_ratio(neighbours: &[Neighbour], classes: &[usize], predicted: usize) -> f64 {
    const TEMPERATURE: f64 = 0.1;
    let mut for_predicted = 0.0;
    let mut for_others: Vec<(usize, f64)> = Vec::new();
    for neighbour in neighbours {
        let class = classes[neighbour.index];
        let support = (-f64::from(neighbour.squared_distance) / TEMPERATURE).exp();
        if class == predicted {
            for_predicted += support;
        } else if let Some((_, sum)) = for_others.iter_mut().find(|(own, _)| *own == class) {
            *sum += support;
        } else {
            for_others.push((class, support));
        }
    }
    let best_other = for_others.iter().map(|&(_, sum)| sum).fold(0.0, f64::max);
    (best_other / for_predicted).min(f64::MAX)
}

fn directions(mut points: Array2<f64>) -> Array2<f32> {
    for row in 0..points.nrows() {
        to_direction(matrices::row_mut(&mut points, row));
    }
    matrices::narrowed(&points)
}
