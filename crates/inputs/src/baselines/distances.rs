//! Baselines that divide one distance by another.

use faultrank_core::{Matrix, Progress};
use ndarray::{Array2, ArrayView2, Axis};

use super::reference::Reference;
use crate::error::Error;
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
        let to_others = closest(own.view(), others.view());
        let to_own = closest(queries, own.view()).into_iter();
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
        let pairs = closest(queries, others.view()).into_iter().zip(closest(queries, own.view()));
        pairs.map(|((_, to_other), (_, to_own))| to_other / (to_own + 1e-12)).collect()
    })
}

/// The references of a class and those of the others, if there are both.
fn split(reference: &Reference, class: usize) -> Option<(Array2<f64>, Array2<f64>)> {
    let own = reference.select(|own| own == class);
    let others = reference.select(|own| own != class);
    (!own.is_empty() && !others.is_empty()).then_some((own, others))
}

/// Each query's nearest point and its distance. It is found in single precision, and measured in
/// double.
fn closest(queries: ArrayView2<'_, f64>, points: ArrayView2<'_, f64>) -> Vec<(usize, f64)> {
    let centre = points.mean_axis(Axis(0)).unwrap_or_default();
    let unit = (&points - &centre).fold(f64::MIN_POSITIVE, |widest, value| widest.max(value.abs()));
    let [narrow_queries, narrow_points] = [queries.reborrow(), points.reborrow()]
        .map(|values| (&values - &centre).mapv(|value| (value / unit).clamp(-1e15, 1e15) as f32));
    let found = nearest(narrow_queries.view(), narrow_points.view(), 1, &|_, _| true);
    let mut closest = Vec::with_capacity(found.len());
    for (query, found) in queries.rows().into_iter().zip(found) {
        let index = found.first().map_or(0, |near| near.index);
        let gap = &query - &points.row(index);
        closest.push((index, gap.dot(&gap).sqrt()));
    }
    closest
}
