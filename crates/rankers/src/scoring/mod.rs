//! Scores many rows at once, with rows across SIMD lanes.
//!
//! A tile of rows is first reduced to one byte a row for each column: how many of the model's
//! thresholds lie below the value. A categorical column gives a bit for each set. Trees then compare
//! only bytes, 64 at a time, whatever the precision and layout of the input and whatever the kinds of
//! split. The result has the same bits as [`Model::score_row`](crate::Model::score_row).

mod codes;
mod leaf_values;
mod read_ahead;
mod sets;
mod tile;
mod trees;
mod walker;

use fearless_simd::{Level, dispatch};
use ndarray::{ArrayView2, Axis, s};
use rayon::prelude::*;

use self::codes::Coder;
use self::read_ahead::ReadAhead;
use self::tile::{Codes, TILE};
use self::trees::CodedTree;
pub(crate) use self::walker::Walker;
use crate::value::{STRIP, Value};
use crate::{Term, Tree};

/// A model's trees, rewritten for tiles.
#[derive(Clone, Debug)]
pub(crate) struct Scorer {
    coder: Coder,
    trees: Vec<CodedTree>,
}

impl Scorer {
    pub(crate) fn new(trees: &[Tree]) -> Self {
        let coder = Coder::new(trees);
        let trees = trees.iter().map(|tree| CodedTree::new(tree, &coder)).collect();
        Self { coder, trees }
    }

    /// `places` says where in `values` each of the model's columns is.
    pub(crate) fn score<T: Value>(
        &self,
        base: f64,
        terms: &[Term],
        values: ArrayView2<'_, T>,
        places: &[usize],
    ) -> Vec<f64> {
        let used: Vec<usize> = self.coder.columns.iter().map(|&column| places[column]).collect();
        let mut scores = vec![base; values.nrows()];
        let (tiles, trees_at_once) = self.batch(values.nrows());
        let batch_rows = tiles * TILE;
        let new_scratch = || {
            let columns = vec![[T::from(0.0); STRIP]; used.len()];
            (columns, vec![vec![Codes::ZERO; self.coder.len()]; tiles])
        };
        let batches = scores.par_chunks_mut(batch_rows).enumerate();
        batches.for_each_init(new_scratch, |(columns, codes), (batch, scores)| {
            let (rows, later) = values.slice(s![batch * batch_rows.., ..]).split_at(Axis(0), scores.len());
            add_terms(terms, rows, places, scores);
            let tiles = rows.axis_chunks_iter(Axis(0), TILE).zip(&mut *codes);
            for (rows, codes) in tiles {
                dispatch!(Level::new(), simd => self.coder.encode(simd, rows, &used, columns, codes));
            }
            let next_tile = later.slice_move(s![..later.nrows().min(TILE), ..]).to_slice();
            let mut ahead = ReadAhead::new(next_tile.unwrap_or_default(), self.trees.len());
            for trees in self.trees.chunks(trees_at_once) {
                for (scores, codes) in scores.chunks_mut(TILE).zip(&*codes) {
                    trees::add_all(trees, codes, scores, &mut || ahead.step());
                }
            }
        });
        scores
    }

    /// How many tiles to take through how many trees at a time. Small trees all stay in the cache,
    /// but a large one has to be fetched, so it should then serve as many tiles as fit beside it.
    fn batch(&self, rows: usize) -> (usize, usize) {
        const BYTES_FOR_TILES: usize = 1 << 18;
        if self.trees.iter().all(|tree| matches!(tree, CodedTree::Small(_))) {
            return (1, usize::MAX);
        }
        let per_thread = rows.div_ceil(TILE * 2 * rayon::current_num_threads());
        ((BYTES_FOR_TILES / TILE / self.coder.len()).min(per_thread).max(1), 1)
    }
}

fn add_terms<T: Value>(terms: &[Term], rows: ArrayView2<'_, T>, places: &[usize], to: &mut [f64]) {
    for term in terms {
        ndarray::Zip::from(&mut *to)
            .and(rows.column(places[term.column]))
            .for_each(|score, &value| *score += term.contribution(value.into()));
    }
}
