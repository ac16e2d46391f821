//! Random forests.

use std::sync::atomic::{AtomicUsize, Ordering};

use faultrank_core::{Error, Examples, Learner, Progress, Ranker, SeededRng, seeded};
use rand::Rng;
use rayon::prelude::*;

use crate::binning::{self, BinnedColumn, Cut, MISSING};
use crate::sapling::Sapling;
use crate::{Link, MAX_DEPTH, Model, Tree};

/// A random forest of Gini trees, with scikit-learn's defaults.
///
/// Targets are 0 or 1. The score is the mean over trees of the leaf's share of 1s, so it is a
/// probability and not a count of votes. Thresholds come from 255 bins a column, and each split
/// learns where missing values go. Groups, initial scores and validation rows are not used.
#[derive(Clone, Debug, PartialEq)]
pub struct Forest {
    /// The number of trees. Default 100.
    pub trees: usize,
    /// The columns tried at each split. `None`, the default, is the square root of their number.
    pub columns_per_split: Option<usize>,
    /// The most splits from root to leaf. `None`, the default, grows until leaves are pure.
    pub max_depth: Option<usize>,
    /// The fewest distinct rows in a leaf. Default 1.
    pub min_rows_in_leaf: usize,
    /// Seeds the bootstrap samples and the choice of columns. Default 0.
    pub seed: u64,
}

impl Default for Forest {
    fn default() -> Self {
        Self { trees: 100, columns_per_split: None, max_depth: None, min_rows_in_leaf: 1, seed: 0 }
    }
}

impl Forest {
    /// Fits a forest.
    ///
    /// # Errors
    /// If a setting is 0, the targets are not a mix of 0 and 1, or `progress` cancels.
    pub fn train(&self, examples: &Examples<'_>, progress: &dyn Progress) -> Result<Model, Error> {
        let features = examples.features();
        let tries = self.columns_per_split.unwrap_or(features.columns().len().isqrt().max(1));
        for (name, value) in [
            ("trees", self.trees),
            ("columns_per_split", tries),
            ("min_rows_in_leaf", self.min_rows_in_leaf),
        ] {
            Error::check_setting(name, value as f64, "at least 1", value >= 1)?;
        }
        examples.check_binary()?;
        let columns = binning::bin(features, 1)?;
        let done = AtomicUsize::new(0);
        let trees = (0..self.trees).into_par_iter().with_max_len(1).map(|number| {
            let mut rng = seeded(self.seed, number as u64);
            let mut sample = bootstrap(examples, &mut rng);
            let grower = Grower {
                settings: self,
                tries,
                columns: columns.iter().collect(),
                rng,
                bins: [Tally::default(); 256],
                spare: Vec::new(),
            };
            let tree = grower.grow(&mut sample)?;
            progress.report(
                "growing trees",
                done.fetch_add(1, Ordering::Relaxed) + 1,
                self.trees,
            )?;
            Ok(tree)
        });
        let trees = trees.collect::<Result<_, Error>>()?;
        Ok(Model::new(features.columns().clone(), Link::Identity, 0.0, Vec::new(), trees)?)
    }
}

impl Learner for Forest {
    fn fit(
        &self,
        examples: &Examples<'_>,
        progress: &dyn Progress,
    ) -> Result<Box<dyn Ranker>, Error> {
        Ok(Box::new(self.train(examples, progress)?))
    }
}

/// A row that was drawn at least once.
#[derive(Clone, Copy)]
struct Drawn {
    row: u32,
    draws: u32,
    tally: Tally,
}

/// Total weight, the weight of the 1s, and distinct rows. The fourth lane pads it to one vector.
#[derive(Clone, Copy, Default)]
struct Tally([f32; 4]);

impl Tally {
    fn plus(self, other: Self) -> Self {
        Self(std::array::from_fn(|lane| self.0[lane] + other.0[lane]))
    }

    fn minus(self, other: Self) -> Self {
        Self(std::array::from_fn(|lane| self.0[lane] - other.0[lane]))
    }

    fn rows(self) -> f32 {
        self.0[2]
    }

    /// Weighted Gini impurity falls by twice the rise in the sum of this over leaves.
    fn merit(self) -> f32 {
        self.0[1] * (self.0[1] / self.0[0].max(f32::MIN_POSITIVE)).min(1.0)
    }
}

/// Draws as many rows as carry weight, with replacement.
fn bootstrap(examples: &Examples<'_>, rng: &mut SeededRng) -> Vec<Drawn> {
    let targets = examples.targets();
    let rows: Vec<u32> =
        (0..targets.len() as u32).filter(|&row| examples.weight(row as usize) > 0.0).collect();
    let mut draws = vec![0; rows.len()];
    for _ in 0..rows.len() {
        draws[rng.random_range(0..rows.len() as u32) as usize] += 1;
    }
    let drawn = rows.into_iter().zip(draws).filter(|&(_, draws)| draws > 0);
    drawn
        .map(|(row, draws)| {
            let weight =
                ((examples.weight(row as usize) * f64::from(draws)) as f32).max(f32::MIN_POSITIVE);
            Drawn {
                row,
                draws,
                tally: Tally([weight, weight * targets[row as usize] as f32, 1.0, 0.0]),
            }
        })
        .collect()
}

struct Grower<'a> {
    settings: &'a Forest,
    tries: usize,
    /// Shuffled a little more at every split.
    columns: Vec<&'a BinnedColumn>,
    rng: SeededRng,
    /// All zero between searches.
    bins: [Tally; 256],
    spare: Vec<Drawn>,
}

/// A leaf that may yet be split.
struct Open<'s> {
    node: usize,
    depth: usize,
    total: Tally,
    rows: &'s mut [Drawn],
}

impl<'a> Grower<'a> {
    fn grow(mut self, sample: &mut [Drawn]) -> Result<Tree, Error> {
        self.spare = sample.to_vec();
        let mut tree = Sapling::default();
        let mut open = Vec::new();
        self.add_leaf(&mut tree, &mut open, sample, 0);
        while let Some(Open { node, depth, total, rows }) = open.pop() {
            let Some((column, cut, merit)) = self.best_split(rows, total) else { continue };
            let middle = self.divide(rows, column, cut);
            let children = <[_; 2]>::from(rows.split_at_mut(middle))
                .map(|rows| self.add_leaf(&mut tree, &mut open, rows, depth + 1));
            tree.split(
                node,
                column,
                cut,
                f64::from(2.0 * (merit - total.merit())).max(0.0),
                children,
            );
        }
        tree.finish()
    }

    fn add_leaf<'s>(
        &self,
        tree: &mut Sapling,
        open: &mut Vec<Open<'s>>,
        rows: &'s mut [Drawn],
        depth: usize,
    ) -> usize {
        let (mut weight, mut ones, mut draws) = (0.0, 0.0, 0);
        for row in rows.iter() {
            weight += f64::from(row.tally.0[0]);
            ones += f64::from(row.tally.0[1]);
            draws += row.draws as usize;
        }
        let node = tree.leaf(ones / weight / self.settings.trees as f64, draws);
        let max_depth = self.settings.max_depth.unwrap_or(MAX_DEPTH).min(MAX_DEPTH);
        if 0.0 < ones && ones < weight && depth < max_depth {
            let total = Tally([weight as f32, ones as f32, rows.len() as f32, 0.0]);
            open.push(Open { node, depth, total, rows });
        }
        node
    }

    /// Tries random columns, going past the usual number only until one can be split.
    fn best_split(&mut self, rows: &[Drawn], total: Tally) -> Option<(&'a BinnedColumn, Cut, f32)> {
        let mut best: Option<(_, _, f32)> = None;
        for tried in 0..self.columns.len() {
            if tried >= self.tries && best.is_some() {
                break;
            }
            let pick = self.rng.random_range(tried..self.columns.len());
            self.columns.swap(tried, pick);
            let column = self.columns[tried];
            let to_beat = best.map_or(-1.0, |best| best.2);
            best = self
                .best_cut(column, rows, total, to_beat)
                .map(|(cut, merit)| (column, cut, merit))
                .or(best);
        }
        best
    }

    /// Visits only the bins that hold rows, since most nodes of a deep tree are tiny.
    fn best_cut(
        &mut self,
        column: &BinnedColumn,
        rows: &[Drawn],
        total: Tally,
        mut to_beat: f32,
    ) -> Option<(Cut, f32)> {
        let mut occupied = [0_u64; 4];
        for row in rows {
            let bin = usize::from(column.bins[row.row as usize]);
            self.bins[bin] = self.bins[bin].plus(row.tally);
            occupied[bin / 64] |= 1 << (bin % 64);
        }
        let missing = std::mem::take(&mut self.bins[usize::from(MISSING)]);
        occupied[0] &= !(1 << MISSING);

        let mut best = None;
        let min_rows = self.settings.min_rows_in_leaf as f32;
        let mut consider = |left: Tally, bin: u8, missing_left: bool| {
            let right = total.minus(left);
            let merit = left.merit() + right.merit();
            if merit > to_beat && left.rows().min(right.rows()) >= min_rows {
                to_beat = merit;
                best = Some((Cut { bin, missing_left }, merit));
            }
        };
        let (mut left, mut previous) = (Tally::default(), None);
        for bin in set_bits(occupied) {
            if let Some(previous) = previous {
                // Cutting midway across empty bins is what an exact tree would do.
                let middle = u8::midpoint(previous, bin);
                if missing.rows() > 0.0 {
                    consider(left.plus(missing), middle, true);
                }
                consider(left, middle, missing.rows() == 0.0 && 2.0 * left.rows() > total.rows());
            }
            left = left.plus(std::mem::take(&mut self.bins[usize::from(bin)]));
            previous = Some(bin);
        }
        if missing.rows() > 0.0 {
            consider(left, u8::MAX, false);
        }
        best
    }

    /// Moves the rows that go left to the front, in order, and counts them.
    fn divide(&mut self, rows: &mut [Drawn], column: &BinnedColumn, cut: Cut) -> usize {
        let mut on_left = 0;
        for seen in 0..rows.len() {
            let row = rows[seen];
            rows[on_left] = row;
            self.spare[seen - on_left] = row;
            on_left += usize::from(cut.goes_left(column.bins[row.row as usize]));
        }
        let right = &mut rows[on_left..];
        right.copy_from_slice(&self.spare[..right.len()]);
        on_left
    }
}

fn set_bits(mut words: [u64; 4]) -> impl Iterator<Item = u8> {
    let mut word = 0;
    std::iter::from_fn(move || {
        while *words.get(word)? == 0 {
            word += 1;
        }
        let bit = words[word].trailing_zeros();
        words[word] &= words[word] - 1;
        Some(word as u8 * 64 + bit as u8)
    })
}
