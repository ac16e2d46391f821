//! Histogram gradient boosting, as in LightGBM (Ke and others, 2017): the loop over rounds.
//!
//! Each round differentiates the loss at every row's score, and grows a tree whose leaves take a
//! Newton step, −Σ gradient / (Σ Hessian + l2), times the learning rate. Each stage of a round has
//! its own file.

mod band;
mod block;
mod category_band;
mod category_search;
mod dense;
mod early_stopping;
mod grower;
mod histogram;
mod lambda_rank;
mod log_loss;
mod loss;
mod objective;
mod partition;
mod pass;
mod settings;
mod sparse;
mod splitting;
mod standby;
mod sums;

use faultrank_core::{Error, Examples, Learner, Progress, Ranker, SeededRng, seeded};
use rand::Rng;

use self::band::{Band, bands};
use self::category_band::{CategoryBand, category_bands};
use self::early_stopping::EarlyStopping;
use self::grower::{Buffers, Grower};
use self::loss::{Loss, starting_scores};
pub use self::settings::{Boosting, Objective};
use self::splitting::Criterion;
use self::sums::{Derivatives, Sums};
use crate::binning::{self, BinnedColumn};
use crate::category_bins::{self, CategoryColumn};
use crate::{Model, Tree};

/// A fit has use for a thread for each so many values.
const CELLS_PER_THREAD: usize = 1 << 16;

impl Boosting {
    /// Fits a model. [`Model::is_constant`] tells whether it found any split.
    ///
    /// # Errors
    /// If a setting is out of range, the targets are all the same or do not suit the objective,
    /// early stopping has no validation rows, or `progress` cancels.
    pub fn train(&self, examples: &Examples<'_>, progress: &dyn Progress) -> Result<Model, Error> {
        self.check()?;
        // Entering the pool once spares each of the many small parallel steps a hand-over.
        rayon::scope(|_| self.boost(examples, progress))
    }

    fn boost(&self, examples: &Examples<'_>, progress: &dyn Progress) -> Result<Model, Error> {
        examples.check_varied()?;
        let mut loss = self.objective.loss(examples)?;
        let base = if examples.initial_scores().is_some() { 0.0 } else { loss.best_constant() };
        let mut stopping = self
            .early_stopping
            .map(|patience| EarlyStopping::new(self.objective, examples, base, patience))
            .transpose()?;
        // LightGBM's 3 rows a bin go with its 20 rows a leaf. Smaller leaves need finer bins.
        let min_rows = self.min_rows(examples.targets().len());
        let rows_in_bin = (min_rows / 6).clamp(1, 3);
        let columns = binning::bin(examples.features(), rows_in_bin)?;
        let category_columns = category_bins::bin(examples.features(), rows_in_bin);

        let mut fit = Fit::new(self, examples, &columns, &category_columns, base);
        let cells = examples.targets().len() * (columns.len() + category_columns.len());
        let threads = cells.div_ceil(CELLS_PER_THREAD);
        let mut trees = Vec::new();
        for round in 0..self.rounds {
            progress.report("growing trees", round, self.rounds)?;
            let mut rng = seeded(self.seed, round as u64);
            let next_tree = || fit.next_tree(loss.as_mut(), &mut rng);
            let tree = standby::with_threads_awake(threads, next_tree)?;
            // Without sampling, a round that finds no split would repeat for ever.
            let is_stuck =
                tree.nodes().len() == 1 && self.row_share == 1.0 && self.column_share == 1.0;
            let is_overdue = match &mut stopping {
                Some(stopping) => stopping.is_overdue_after(&tree)?,
                None => false,
            };
            trees.push(tree);
            if is_stuck || is_overdue {
                break;
            }
        }
        progress.report("growing trees", self.rounds, self.rounds)?;
        trees.truncate(stopping.map_or(self.rounds, |stopping| stopping.best_rounds()));
        Ok(Model::new(
            examples.features().columns().clone(),
            self.objective.link(),
            base,
            Vec::new(),
            trees,
        )?)
    }
}

impl Learner for Boosting {
    fn fit(
        &self,
        examples: &Examples<'_>,
        progress: &dyn Progress,
    ) -> Result<Box<dyn Ranker>, Error> {
        Ok(Box::new(self.train(examples, progress)?))
    }
}

/// What carries over from one round to the next.
struct Fit<'a, 'e> {
    settings: &'a Boosting,
    examples: &'a Examples<'e>,
    columns: &'a [BinnedColumn],
    category_columns: &'a [CategoryColumn],
    bands: Vec<Band<'a>>,
    category_bands: Vec<CategoryBand<'a>>,
    in_bag: Vec<u32>,
    out_of_bag: Vec<u32>,
    scores: Vec<f64>,
    derivatives: Vec<Derivatives>,
    sums: Vec<Sums>,
    buffers: Buffers,
}

impl<'a, 'e> Fit<'a, 'e> {
    fn new(
        settings: &'a Boosting,
        examples: &'a Examples<'e>,
        columns: &'a [BinnedColumn],
        category_columns: &'a [CategoryColumn],
        base: f64,
    ) -> Self {
        let rows = examples.targets().len();
        let mut fit = Self {
            settings,
            examples,
            columns,
            category_columns,
            bands: Vec::new(),
            category_bands: Vec::new(),
            in_bag: (0..rows as u32).collect(),
            out_of_bag: Vec::new(),
            scores: starting_scores(examples, base),
            derivatives: vec![Derivatives::default(); rows],
            sums: vec![Sums::default(); rows],
            buffers: Buffers::default(),
        };
        if settings.column_share == 1.0 {
            fit.use_columns(0..columns.len() + category_columns.len());
        }
        fit
    }

    /// Lays out the chosen columns for the next trees. The numeric ones are numbered first.
    fn use_columns(&mut self, chosen: impl Iterator<Item = usize>) {
        let (mut numeric, mut categorical) = (Vec::new(), Vec::new());
        for number in chosen {
            match number.checked_sub(self.columns.len()) {
                None => numeric.push(&self.columns[number]),
                Some(number) => categorical.push(&self.category_columns[number]),
            }
        }
        self.bands = bands(numeric);
        self.category_bands = category_bands(categorical);
    }

    fn next_tree(&mut self, loss: &mut dyn Loss, rng: &mut SeededRng) -> Result<Tree, Error> {
        self.sample(rng);
        loss.differentiate(&self.scores, &mut self.derivatives);
        let units = sums::quantise(&self.derivatives, &mut self.sums);
        let grower = Grower {
            settings: self.settings,
            criterion: Criterion::new(
                self.settings,
                self.settings.min_rows(self.scores.len()),
                units,
            ),
            bands: &self.bands,
            category_bands: &self.category_bands,
            sums: &self.sums,
            buffers: &mut self.buffers,
        };
        let tree = grower.grow(&self.in_bag, &mut self.scores)?;
        let values = self.examples.features().values();
        for row in self.out_of_bag.iter().map(|&row| row as usize) {
            self.scores[row] += tree.leaf(|column| values.get(row, column)).1;
        }
        Ok(tree)
    }

    fn sample(&mut self, rng: &mut SeededRng) {
        let Boosting { row_share, column_share, .. } = *self.settings;
        if row_share < 1.0 {
            let rows = 0..self.scores.len() as u32;
            (self.in_bag, self.out_of_bag) = rows.partition(|_| rng.random_bool(row_share));
        }
        if column_share < 1.0 {
            let available = self.columns.len() + self.category_columns.len();
            let wanted = ((available as f64 * column_share).round() as usize).max(1).min(available);
            self.use_columns(rand::seq::index::sample(rng, available, wanted).into_iter());
        }
    }
}
