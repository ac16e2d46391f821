//! Scores many rows at once, with rows across SIMD lanes.
//!
//! A tile of rows is first reduced to one byte a row for each column: how many of the model's
//! thresholds lie below the value. Trees then compare only bytes, 64 at a time, whatever the
//! precision and layout of the input and whatever the kinds of split. The result has the same bits
//! as [`Model::score_row`].

mod codes;
mod trees;
mod value;
mod walker;

use fearless_simd::{Level, dispatch};
use ndarray::{ArrayView2, s};
use rayon::prelude::*;

use self::codes::{Coder, Codes};
use self::trees::CodedTree;
use self::value::{STRIP, Value};
pub(crate) use self::walker::Walker;
use crate::{Model, Tree};

/// The rows scored together.
const TILE: usize = 256;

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
        model: &Model,
        values: ArrayView2<'_, T>,
        places: &[usize],
    ) -> Vec<f64> {
        let level = Level::new();
        let used: Vec<usize> = self.coder.columns.iter().map(|&column| places[column]).collect();
        let mut scores = vec![model.base(); values.nrows()];
        let tiles = scores.par_chunks_mut(TILE).enumerate();
        tiles.for_each_init(
            || (vec![[T::from(0.0); STRIP]; used.len()], vec![Codes::ZERO; self.coder.len()]),
            |(read, codes), (tile, scores)| {
                let rows = values.slice(s![tile * TILE..tile * TILE + scores.len(), ..]);
                for term in model.terms() {
                    let column = rows.column(places[term.column]);
                    ndarray::Zip::from(&mut *scores)
                        .and(column)
                        .for_each(|score, &value| *score += term.contribution(value.into()));
                }
                dispatch!(level, simd => {
                    self.coder.encode(simd, rows, &used, read, codes);
                    trees::add_all(simd, &self.trees, codes, scores);
                });
            },
        );
        scores
    }
}
