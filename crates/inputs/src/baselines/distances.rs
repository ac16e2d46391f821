//! Baselines that divide one distance by another.

use faultrank_core::{Matrix, Progress};
use ndarray::Array2;

use super::reference::{Reference, centred, column_means};
use crate::error::Error;
use crate::matrices;
use crate::neighbours::nearest;

/// Distance-based surprise adequacy (Kim, Feldt and Yoo, 2019). Higher is more suspect.
///
/// With a the nearest reference of the predicted class, and b the nearest to a of any other class,
/// it is |x − a| / |a − b|.
///
/// # Errors
/// If the shapes differ, a value is not finite, or `progress` cancels.
pub fn dsa<'a>(
    reference: &Reference,
    embeddings: impl Into<Matrix<'a>>,
    predicted: &[usize],
    progress: &dyn Progress,
) -> Result<Vec<f64>, Error> {
    reference.score_by_class(embeddings.into(), predicted, progress, &|class, queries| {
        let Some((own, others)) = split(reference, class) else {
            return vec![f64::MAX; queries.nrows()];
        };
        let to_others = closest(&own, &others);
        let to_own = closest(&queries, &own).into_iter();
        to_own.map(|(index, distance)| distance / to_others[index].1).collect()
    })
}

/// The trust score (Jiang, Kim, Guan and Gupta, 2018), without its optional density filter.
/// **Lower** is more suspect.
///
/// It is the distance to the nearest reference of any other class, over that to the nearest of the
/// predicted one.
///
/// # Errors
/// As [`dsa`].
pub fn trust_score<'a>(
    reference: &Reference,
    embeddings: impl Into<Matrix<'a>>,
    predicted: &[usize],
    progress: &dyn Progress,
) -> Result<Vec<f64>, Error> {
    reference.score_by_class(embeddings.into(), predicted, progress, &|class, queries| {
        let Some((own, others)) = split(reference, class) else {
            return vec![0.0; queries.nrows()];
        };
        let pairs = closest(&queries, &others).into_iter().zip(closest(&queries, &own));
        pairs.map(|((_, to_other), (_, to_own))| to_other / (to_own + 1e-12)).collect()
    })
}

/// The references of a class and those of the others, if there are both.
fn split(reference: &Reference, class: usize) -> Option<(Array2<f64>, Array2<f64>)> {
    let own = reference.select(&|own| own == class);
    let others = reference.select(&|own| own != class);
    (!own.is_empty() && !others.is_empty()).then_some((own, others))
}

/// Each query's nearest point and its distance. It is found in single precision, and measured in
/// double.
fn closest(queries: &Array2<f64>, points: &Array2<f64>) -> Vec<(usize, f64)> {
    let centre = column_means(points);
    let centred_points = centred(points, &centre);
    let deviations = matrices::values(&centred_points).iter().map(|value| value.abs());
    let unit = deviations.fold(f64::MIN_POSITIVE, f64::max);
    let narrow_queries = in_units(centred(queries, &centre), unit);
    let narrow_points = in_units(centred_points, unit);

    let found = nearest(narrow_queries.view(), narrow_points.view(), 1, &|_, _| true);
    let mut closest = Vec::with_capacity(found.len());
    for (query, found) in found.iter().enumerate() {
        let index = found.first().map_or(0, |near| near.index);
        let mut gap = matrices::row(queries, query).to_vec();
        matrices::add_scaled(&mut gap, -1.0, matrices::row(points, index));
        closest.push((index, matrices::dot(&gap, &gap).sqrt()));
    }
    closest
}

/// The values in single precision, held where their squares stay finite.
fn in_units(mut values: Array2<f64>, unit: f64) -> Array2<f32> {
    for value in matrices::values_mut(&mut values) {
        *value = (*value / unit).clamp(-1e15, 1e15);
    }
    matrices::narrowed(&values)
}
