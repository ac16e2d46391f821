//! Slices by clusters of embeddings: k-means from a k-means++ start (Arthur and Vassilvitskii, 2007).

use faultrank_core::{Progress, seeded};
use ndarray::{Array2, ArrayView2, Axis};
use rand::Rng;

use super::results::{Candidate, SliceKind};
use crate::error::Error;
use crate::family::Family;
use crate::neighbours::nearest;
use crate::sampling::sample;
use crate::schema::Reader;
use crate::space::Space;

/// Broad and narrow slices both matter, so the inputs are clustered several times.
const CLUSTER_COUNTS: [usize; 3] = [8, 32, 96];
/// A clustering is tried if its clusters hold this many labelled inputs on average.
const LABELS_IN_CLUSTER: usize = 10;
const ROUNDS: usize = 10;

/// The clusters, if there are embeddings.
pub(super) fn candidates(
    reader: &Reader<'_, '_>,
    source: usize,
    labelled: &[usize],
    seed: u64,
    progress: &dyn Progress,
) -> Result<Vec<Candidate>, Error> {
    let Some(space) = Space::fit(reader, Family::Embedding) else { return Ok(Vec::new()) };
    let rows = Vec::from_iter(0..reader.inputs.rows());
    let training = space.points(reader, &sample(rows.len(), 8192));
    let counts =
        CLUSTER_COUNTS.into_iter().filter(|count| count * LABELS_IN_CLUSTER <= labelled.len());
    let centres: Vec<Array2<f32>> =
        counts.map(|count| k_means(training.view(), count, seed)).collect();

    let mut assignments = vec![Vec::with_capacity(rows.len()); centres.len()];
    for rows in rows.chunks(8192) {
        progress.report("clustering the embeddings", rows[0], reader.inputs.rows())?;
        let points = space.points(reader, rows);
        for (assigned, centres) in assignments.iter_mut().zip(&centres) {
            assigned.extend(assign(points.view(), centres.view()));
        }
    }

    let mut candidates = Vec::new();
    for (assigned, centres) in assignments.iter().zip(&centres) {
        for cluster in 0..centres.nrows() {
            let own: Vec<usize> =
                rows.iter().copied().filter(|&row| assigned[row] == cluster).collect();
            candidates.push(Candidate {
                kind: SliceKind::Cluster,
                source,
                description: format!(
                    "cluster {} of {}, {}",
                    cluster + 1,
                    centres.nrows(),
                    make_up(reader, &own)
                ),
                size: own.len(),
                members: (0..labelled.len())
                    .filter(|&at| assigned[labelled[at]] == cluster)
                    .collect(),
            });
        }
    }
    Ok(candidates)
}

/// Such as `71% predicted as coat`.
fn make_up(reader: &Reader<'_, '_>, rows: &[usize]) -> String {
    let mut counts = vec![0_usize; reader.inputs.classes().len()];
    for &row in rows {
        counts[reader.inputs.probabilities().predicted()[row]] += 1;
    }
    let commonest = (0..counts.len()).rev().max_by_key(|&class| counts[class]).unwrap_or(0);
    let percent = 100.0 * counts[commonest] as f64 / rows.len().max(1) as f64;
    format!("{percent:.0}% predicted as {}", reader.inputs.class_in_words(commonest))
}

fn k_means(points: ArrayView2<'_, f32>, count: usize, seed: u64) -> Array2<f32> {
    let mut centres = points.select(Axis(0), &spread_out(points, count, seed));
    for _ in 0..ROUNDS {
        let mut sums = Array2::<f32>::zeros(centres.dim());
        let mut sizes = vec![0.0; count];
        for (point, cluster) in points.rows().into_iter().zip(assign(points, centres.view())) {
            sums.row_mut(cluster).scaled_add(1.0, &point);
            sizes[cluster] += 1.0;
        }
        for cluster in (0..count).filter(|&cluster| sizes[cluster] > 0.0) {
            centres.row_mut(cluster).assign(&(&sums.row(cluster) / sizes[cluster]));
        }
    }
    centres
}

/// Each further point is drawn with a chance that follows its squared distance from those so far.
fn spread_out(points: ArrayView2<'_, f32>, count: usize, seed: u64) -> Vec<usize> {
    let mut rng = seeded(seed, 4);
    let lengths = crate::neighbours::squared_lengths(points);
    let mut distances = vec![100.0_f32; points.nrows()];
    let mut chosen = Vec::with_capacity(count);
    for _ in 0..count {
        let mut target = rng.random::<f32>() * distances.iter().sum::<f32>();
        let passes_target = |distance: &f32| {
            target -= distance;
            target < 0.0
        };
        let next = distances.iter().position(passes_target).unwrap_or(0);
        let products = points.dot(&points.row(next));
        for ((distance, length), product) in distances.iter_mut().zip(&lengths).zip(products) {
            *distance = distance.min((length + lengths[next] - 2.0 * product).max(0.0));
        }
        chosen.push(next);
    }
    chosen
}

fn assign(points: ArrayView2<'_, f32>, centres: ArrayView2<'_, f32>) -> Vec<usize> {
    let found = nearest(points, centres, 1, &|_, _| true);
    found.iter().map(|found| found.first().map_or(0, |near| near.index)).collect()
}
