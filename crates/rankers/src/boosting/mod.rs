//! Gradient boosting: the loop over rounds. Each stage of a round has its own file.

mod band;
mod early_stopping;
mod grower;
mod histogram;
mod lambda_rank;
mod log_loss;
mod partition;
mod pass;
mod settings;
mod splitting;
mod sums;

use faultrank_core::{Error, Examples, Learner, Progress, Ranker, SeededRng, seeded};
use rand::Rng;

use self::band::{Band, bands};
use self::early_stopping::EarlyStopping;
use self::grower::{Buffers, Grower};
use self::lambda_rank::LambdaRank;
use self::log_loss::LogLoss;
pub use self::settings::{Boosting, Objective};
use self::splitting::Criterion;
use self::sums::{Derivatives, Sums};
use crate::binning::{self, BinnedColumn};
use crate::{Link, Model, Tree};

/// An [`Objective`] bound to some examples.
trait Loss {
    /// The score to start every row from.
    fn best_constant(&self) -> f64;
    fn differentiate(&mut self, scores: &[f64], derivatives: &mut [Derivatives]);
    /// What early stopping minimises.
    fn value(&self, scores: &[f64]) -> Result<f64, Error>;
}

impl Objective {
    fn loss<'a>(self, examples: &'a Examples<'_>) -> Result<Box<dyn Loss + 'a>, Error> {
        Ok(match self {
            Self::LogLoss => Box::new(LogLoss::new(examples)?),
            Self::LambdaRank { gain, truncation, ndcg_at } => {
                Box::new(LambdaRank::new(examples, gain, truncation, ndcg_at)?)
            }
        })
    }

    fn link(self) -> Link {
        match self {
            Self::LogLoss => Link::LOG_ODDS,
            Self::LambdaRank { .. } => Link::None,
        }
    }
}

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
        let columns = binning::bin(examples.features(), (min_rows / 6).clamp(1, 3))?;

        let mut fit = Fit::new(self, examples, &columns, base);
        let mut trees = Vec::new();
        for round in 0..self.rounds {
            progress.report("growing trees", round, self.rounds)?;
            let tree = fit.next_tree(loss.as_mut(), &mut seeded(self.seed, round as u64))?;
            let is_stuck =
                tree.nodes().len() == 1 && self.row_share == 1.0 && self.column_share == 1.0;
            let is_overdue =
                stopping.as_mut().map_or(Ok(false), |stopping| stopping.is_overdue_after(&tree))?;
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

fn starting_scores(examples: &Examples<'_>, base: f64) -> Vec<f64> {
    examples.initial_scores().map_or_else(|| vec![base; examples.targets().len()], <[f64]>::to_vec)
}

/// What carries over from one round to the next.
struct Fit<'a, 'e> {
    settings: &'a Boosting,
    examples: &'a Examples<'e>,
    columns: &'a [BinnedColumn],
    bands: Vec<Band<'a>>,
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
        base: f64,
    ) -> Self {
        let rows = examples.targets().len();
        Self {
            settings,
            examples,
            columns,
            bands: if settings.column_share == 1.0 {
                bands(columns.iter().collect())
            } else {
                Vec::new()
            },
            in_bag: (0..rows as u32).collect(),
            out_of_bag: Vec::new(),
            scores: starting_scores(examples, base),
            derivatives: vec![Derivatives::default(); rows],
            sums: vec![Sums::default(); rows],
            buffers: Buffers::default(),
        }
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
            (self.in_bag, self.out_of_bag) =
                (0..self.scores.len() as u32).partition(|_| rng.random_bool(row_share));
        }
        if column_share < 1.0 {
            let available = self.columns.len();
            let wanted = ((available as f64 * column_share).round() as usize).max(1).min(available);
            let chosen = rand::seq::index::sample(rng, available, wanted);
            self.bands = bands(chosen.iter().map(|column| &self.columns[column]).collect());
        }
    }
}
