//! Exact nearest neighbours, by matrix products.

use ndarray::linalg::general_mat_mul;
use ndarray::{ArrayView2, Axis, s};

use crate::{matrices, parallel};

/// The queries and the references whose distances are held at once, to stay in the cache.
const TILE_QUERIES: usize = 128;
const TILE_REFERENCES: usize = 1024;

/// One of the references, and how far it is from a query.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Neighbour {
    pub(crate) index: usize,
    pub(crate) squared_distance: f32,
}

/// For each query, the `count` nearest references by Euclidean distance, nearest first and the
/// earlier on a tie. Only those for which `is_allowed(query, reference)` holds are taken.
///
/// Distances come from |a|² + |b|² − 2a·b, which loses digits far from the origin: centre first.
pub(crate) fn nearest(
    queries: ArrayView2<'_, f32>,
    references: ArrayView2<'_, f32>,
    count: usize,
    is_allowed: &(dyn Fn(usize, usize) -> bool + Sync),
) -> Vec<Vec<Neighbour>> {
    let search =
        NeighbourSearch { references, lengths: squared_lengths(references), count, is_allowed };
    parallel::flat_map_chunks(queries.nrows(), TILE_QUERIES, &|tile| {
        search.run(queries.slice(s![tile.clone(), ..]), tile.start)
    })
}

pub(crate) fn squared_lengths(points: ArrayView2<'_, f32>) -> Vec<f32> {
    points.rows().into_iter().map(|point| point.dot(&point)).collect()
}

struct NeighbourSearch<'s, 'r> {
    references: ArrayView2<'r, f32>,
    lengths: Vec<f32>,
    count: usize,
    is_allowed: &'s (dyn Fn(usize, usize) -> bool + Sync),
}

impl NeighbourSearch<'_, '_> {
    fn run(&self, queries: ArrayView2<'_, f32>, first_query: usize) -> Vec<Vec<Neighbour>> {
        let mut found = vec![Vec::new(); queries.nrows()];
        for (tile, references) in
            self.references.axis_chunks_iter(Axis(0), TILE_REFERENCES).enumerate()
        {
            let first = tile * TILE_REFERENCES;
            // A query's own length does not change its order, so it is added last.
            let lengths = &self.lengths[first..first + references.nrows()];
            let repeated = lengths.repeat(queries.nrows());
            let mut distances = matrices::from_values(queries.nrows(), lengths.len(), repeated);
            general_mat_mul(-2.0, &queries, &references.t(), 1.0, &mut distances);
            for (query, kept) in found.iter_mut().enumerate() {
                self.keep_nearest(
                    kept,
                    first_query + query,
                    matrices::row(&distances, query),
                    first,
                );
            }
        }
        for (kept, length) in found.iter_mut().zip(squared_lengths(queries)) {
            for neighbour in kept {
                neighbour.squared_distance = (neighbour.squared_distance + length).max(0.0);
            }
        }
        found
    }

    fn keep_nearest(
        &self,
        kept: &mut Vec<Neighbour>,
        query: usize,
        distances: &[f32],
        first: usize,
    ) {
        const LANES: usize = 16;
        let mut limit = self.limit(kept);
        for (block, distances) in distances.chunks(LANES).enumerate() {
            // No early exit, so that the usual case, with nothing to keep, vectorises.
            if !distances.iter().fold(false, |any, &distance| any | (distance < limit)) {
                continue;
            }
            for (index, &squared_distance) in (first + block * LANES..).zip(distances) {
                if squared_distance < limit && (self.is_allowed)(query, index) {
                    let place =
                        kept.partition_point(|near| near.squared_distance <= squared_distance);
                    kept.insert(place, Neighbour { index, squared_distance });
                    kept.truncate(self.count);
                    limit = self.limit(kept);
                }
            }
        }
    }

    /// The distance that a reference must beat.
    fn limit(&self, kept: &[Neighbour]) -> f32 {
        let last = kept.last().filter(|_| kept.len() == self.count);
        last.map_or(f32::INFINITY, |farthest| farthest.squared_distance)
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;
    use rand::Rng;

    use super::*;

    #[test]
    fn the_search_agrees_with_sorting_every_distance() {
        let mut rng = faultrank_core::seeded(1, 0);
        // Small whole numbers are exact in any order of summing, and tie often.
        let points = Array2::from_shape_simple_fn((1100, 5), || rng.random_range(-4..5) as f32);
        let queries = points.slice(ndarray::s![..140, ..]);
        let is_allowed = |query: usize, reference: usize| query % 7 != reference % 7;
        for (query, found) in nearest(queries, points.view(), 6, &is_allowed).iter().enumerate() {
            let mut all: Vec<Neighbour> = (0..points.nrows())
                .filter(|&index| is_allowed(query, index))
                .map(|index| {
                    let gap = &points.row(index) - &points.row(query);
                    Neighbour { index, squared_distance: gap.dot(&gap) }
                })
                .collect();
            all.sort_by(|a, b| a.squared_distance.total_cmp(&b.squared_distance));
            assert_eq!(found[..], all[..6]);
        }
    }
}
