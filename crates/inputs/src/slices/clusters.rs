//! Slices by clusters of embeddings: k-means from a k-means++ start (Arthur and Vassilvitskii, 2007).

use faultrank_core::{Progress, seeded};
use ndarray::{Array2, aview1};
use ndarray_stats::QuantileExt;
use rand::Rng;

use super::results::{CandidateSlice, SliceKind};
use crate::aligned::AlignedInputs;
use crate::error::Error;
use crate::family::Family;
use crate::matrices::{self, add_scaled, dot};
use crate::neighbours::{nearest, squared_lengths};
use crate::sampling::sample;
use crate::space::Space;

/// Broad and narrow slices both matter, so the inputs are clustered several times.
const CLUSTER_COUNTS: [usize; 3] = [8, 32, 96];
/// A clustering is tried if its clusters hold this many labelled inputs on average.
const LABELS_IN_CLUSTER: usize = 10;
const ROUNDS: usize = 10;
/// The inputs that the centres are fitted to, and that are assigned to them at a time.
const BLOCK: usize = 8192;

/// The clusters, if there are embeddings.
pub(super) fn candidates(
    aligned: &AlignedInputs<'_, '_>,
    source: usize,
    labelled: &[usize],
    seed: u64,
    progress: &dyn Progress,
) -> Result<Vec<CandidateSlice>, Error> {
    let Some(space) = Space::fit(aligned, Family::Embedding) else { return Ok(Vec::new()) };
    let rows = Vec::from_iter(0..aligned.inputs.rows());
    let training = space.points(aligned, &sample(rows.len(), BLOCK));
    let counts =
        CLUSTER_COUNTS.into_iter().filter(|count| count * LABELS_IN_CLUSTER <= labelled.len());
    let centres: Vec<Array2<f32>> = counts.map(|count| k_means(&training, count, seed)).collect();

    let mut assignments = vec![Vec::with_capacity(rows.len()); centres.len()];
    for rows in rows.chunks(BLOCK) {
        progress.report("clustering the embeddings", rows[0], aligned.inputs.rows())?;
        let points = space.points(aligned, rows);
        for (assigned, centres) in assignments.iter_mut().zip(&centres) {
            assigned.extend(assign(&points, centres));
        }
    }

    let mut candidates = Vec::new();
    for (assigned, centres) in assignments.iter().zip(&centres) {
        for cluster in 0..centres.nrows() {
            let own: Vec<usize> =
                rows.iter().copied().filter(|&row| assigned[row] == cluster).collect();
            candidates.push(CandidateSlice {
                kind: SliceKind::Cluster,
                source,
                description: format!(
                    "cluster {} of {}, {}",
                    cluster + 1,
                    centres.nrows(),
                    commonest_prediction(aligned, &own)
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
fn commonest_prediction(aligned: &AlignedInputs<'_, '_>, rows: &[usize]) -> String {
    let mut counts = vec![0_usize; aligned.inputs.classes().len()];
    for &row in rows {
        counts[aligned.inputs.probabilities().predicted()[row]] += 1;
    }
    let commonest = aview1(&counts).argmax().unwrap_or(0);
    let percent = 100.0 * counts[commonest] as f64 / rows.len().max(1) as f64;
    format!("{percent:.0}% predicted as {}", aligned.inputs.class_in_words(commonest))
}

/// The centres, by Lloyd's algorithm. One that loses all its points stays where it is.
fn k_means(points: &Array2<f32>, count: usize, seed: u64) -> Array2<f32> {
    let mut centres = matrices::select_rows(points, &first_centres(points, count, seed));
    for _ in 0..ROUNDS {
        let mut sums = Array2::<f32>::zeros(centres.dim());
        let mut sizes = vec![0.0; count];
        for (row, cluster) in assign(points, &centres).into_iter().enumerate() {
            add_scaled(matrices::row_mut(&mut sums, cluster), 1.0, matrices::row(points, row));
            sizes[cluster] += 1.0;
        }
        for cluster in (0..count).filter(|&cluster| sizes[cluster] > 0.0) {
            let centre = matrices::row_mut(&mut centres, cluster);
            for (coordinate, sum) in centre.iter_mut().zip(matrices::row(&sums, cluster)) {
                *coordinate = sum / sizes[cluster];
            }
        }
    }
    centres
}

/// k-means++: each point is drawn with a chance that follows its squared distance from those so far.
fn first_centres(points: &Array2<f32>, count: usize, seed: u64) -> Vec<usize> {
    /// A squared distance beyond any usual one, which makes the first draw uniform.
    const FAR: f32 = 100.0;
    let mut rng = seeded(seed, 4);
    let lengths = squared_lengths(points.view());
    let mut distances = vec![FAR; points.nrows()];
    let mut chosen = Vec::with_capacity(count);
    for _ in 0..count {
        let next = weighted_index(&distances, rng.random());
        for (row, distance) in distances.iter_mut().enumerate() {
            let product = dot(matrices::row(points, row), matrices::row(points, next));
            *distance = distance.min((lengths[row] + lengths[next] - 2.0 * product).max(0.0));
        }
        chosen.push(next);
    }
    chosen
}

/// The index at which the running sum of the weights passes this share of their total.
fn weighted_index(weights: &[f32], share: f32) -> usize {
    let mut left = share * weights.iter().sum::<f32>();
    for (index, weight) in weights.iter().enumerate() {
        left -= weight;
        if left < 0.0 {
            return index;
        }
    }
    0
}

/// Each point's nearest centre.
fn assign(points: &Array2<f32>, centres: &Array2<f32>) -> Vec<usize> {
    let found = nearest(points.view(), centres.view(), 1, &|_, _| true);
    found.iter().map(|found| found.first().map_or(0, |near| near.index)).collect()
}
