//! Scores many rows at once, with rows across SIMD lanes.
//!
//! A tile of rows is first reduced to one byte a row for each column: how many of the model's
//! thresholds lie below the value; a categorical column gives a bit for each set.
//! Trees then compare only bytes, 64 at a time, whatever the
//! precision and layout of the input and whatever the kinds of split. The result has the same bits
//! as [`Model::score_row`](crate::Model::score_row).

mod codes;
mod sets;
mod tile;
mod trees;
mod value;
mod walker;

use fearless_simd::{Level, dispatch};
use ndarray::{ArrayView2, Axis};
use rayon::prelude::*;

use self::codes::Coder;
use self::tile::{Codes, TILE};
use self::trees::CodedTree;
use self::value::{STRIP, Value};
pub(crate) use self::walker::Walker;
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
        let level = Level::new();
        let used: Vec<usize> = self.coder.columns.iter().map(|&column| places[column]).collect();
        let mut scores = vec![base; values.nrows()];
        let (tiles, trees) = self.batch(values.nrows());
        let batches = values.axis_chunks_iter(Axis(0), tiles * TILE).into_par_iter();
        batches.zip(scores.par_chunks_mut(tiles * TILE)).for_each_init(
            || {
                let codes = vec![vec![Codes::ZERO; self.coder.len()]; tiles];
                (vec![[T::from(0.0); STRIP]; used.len()], codes)
            },
            |(read, codes), (rows, scores)| {
                add_terms(terms, rows, places, scores);
                dispatch!(level, simd => {
                    for (rows, codes) in rows.axis_chunks_iter(Axis(0), TILE).zip(&mut *codes) {
                        self.coder.encode(simd, rows, &used, read, codes);
                    }
                    for trees in self.trees.chunks(trees) {
                        for (scores, codes) in scores.chunks_mut(TILE).zip(&*codes) {
                            trees::add_all(simd, trees, codes, scores);
                        }
                    }
                });
            },
        );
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
