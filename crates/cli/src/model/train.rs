//! `faultrank model train`.

use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use faultrank::io;
use faultrank::rankers::{Boosting, Forest, Gain, Logistic, Model};
use faultrank::tables::ColumnOptions;
use faultrank::{Examples, Progress};

use crate::columns::Rows;
use crate::{Context, OutputPath};

#[derive(clap::Args)]
pub(crate) struct Train {
    /// A table or an array with a row for each item; an empty cell is a missing value
    features: PathBuf,
    /// 1 or 0 for each row, or a relevance level for lambdamart: a file, or a column of FEATURES
    #[arg(long, value_name = "FILE")]
    target: PathBuf,
    /// Which rows lambdamart ranks against each other: a file, or a column of FEATURES
    #[arg(long, value_name = "FILE")]
    groups: Option<PathBuf>,
    /// faultrank's own engine, with the defaults of the tool it is named after
    #[arg(long, value_enum, ignore_case = true, default_value_t = Kind::Lightgbm)]
    ranker: Kind,
    /// Where to save the model, as JSON
    #[arg(long, value_name = "MODEL")]
    out: OutputPath,
    /// The column of the targets, in a file of several
    #[arg(long, value_name = "NAME", help_heading = "Columns and rows")]
    label_column: Option<String>,
    #[command(flatten)]
    rows: Rows,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Kind {
    Lightgbm,
    Xgboost,
    Lambdamart,
    Forest,
    Logistic,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Settings")]
struct Settings {
    /// The number of trees
    #[arg(long, visible_alias = "rounds", value_name = "N")]
    trees: Option<usize>,
    /// The most splits from a tree's root to a leaf
    #[arg(long, value_name = "N")]
    max_depth: Option<usize>,
    /// The fewest rows in a leaf
    #[arg(long, value_name = "N")]
    min_rows_in_leaf: Option<usize>,
    /// The most leaves in a boosted tree
    #[arg(long, value_name = "N")]
    max_leaves: Option<usize>,
    /// How much of each boosted tree is added
    #[arg(long, value_name = "X")]
    learning_rate: Option<f64>,
    /// Make lambdamart value a relevance r as r, not 2^r − 1
    #[arg(long)]
    linear_gain: bool,
}

impl Train {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        self.settings.check(self.ranker)?;
        let columns =
            ColumnOptions { label_column: self.label_column.clone(), ..self.rows.options() };
        let data =
            io::read_training(&self.features, &self.target, self.groups.as_deref(), &columns)?;
        context.note(&data.reading);
        if data.groups.is_some() && self.ranker != Kind::Lambdamart {
            context.note("only lambdamart uses groups; this ranker learns from all rows alike");
        }
        let model = self
            .fit(&data.examples()?, context.seed, &context.progress())
            .with_context(|| format!("cannot learn {}", self.target.display()))?;
        io::write_text(&self.out, &model.to_json())?;
        let (rows, columns) = data.features.values().dim();
        context.note(format!(
            "saved {}, fitted to {rows} rows of {columns} features",
            self.out.display()
        ));
        if model.is_constant() {
            context.note(
                "the fit made no split, so every row gets the same score; add rows, or features \
                 that vary with the target",
            );
        }
        Ok(())
    }

    fn fit(
        &self,
        examples: &Examples<'_>,
        seed: u64,
        progress: &dyn Progress,
    ) -> Result<Model, faultrank::Error> {
        let settings = &self.settings;
        let gain = if settings.linear_gain { Gain::Linear } else { Gain::Exponential };
        let preset = match self.ranker {
            Kind::Lightgbm => Boosting::lightgbm(),
            Kind::Xgboost => Boosting::xgboost(),
            Kind::Lambdamart => Boosting::lambdamart(gain),
            Kind::Forest => return settings.forest(seed).train(examples, progress),
            Kind::Logistic => return Logistic::default().train(examples, progress),
        };
        settings.boosting(preset, seed).train(examples, progress)
    }
}

impl Settings {
    /// Refuses a setting that the ranker would ignore.
    fn check(&self, ranker: Kind) -> Result<()> {
        let has_trees = ranker != Kind::Logistic;
        let is_boosted = has_trees && ranker != Kind::Forest;
        let options = [
            ("--trees", self.trees.is_some(), has_trees),
            ("--max-depth", self.max_depth.is_some(), has_trees),
            ("--min-rows-in-leaf", self.min_rows_in_leaf.is_some(), has_trees),
            ("--max-leaves", self.max_leaves.is_some(), is_boosted),
            ("--learning-rate", self.learning_rate.is_some(), is_boosted),
            ("--linear-gain", self.linear_gain, ranker == Kind::Lambdamart),
        ];
        for (option, is_given, applies) in options {
            ensure!(applies || !is_given, "{option} does not apply to this ranker; leave it out");
        }
        Ok(())
    }

    fn boosting(&self, preset: Boosting, seed: u64) -> Boosting {
        Boosting {
            rounds: self.trees.unwrap_or(preset.rounds),
            max_depth: self.max_depth.or(preset.max_depth),
            min_rows_in_leaf: self.min_rows_in_leaf.or(preset.min_rows_in_leaf),
            max_leaves: self.max_leaves.unwrap_or(preset.max_leaves),
            learning_rate: self.learning_rate.unwrap_or(preset.learning_rate),
            seed,
            ..preset
        }
    }

    fn forest(&self, seed: u64) -> Forest {
        let preset = Forest::default();
        Forest {
            trees: self.trees.unwrap_or(preset.trees),
            max_depth: self.max_depth,
            min_rows_in_leaf: self.min_rows_in_leaf.unwrap_or(preset.min_rows_in_leaf),
            seed,
            ..preset
        }
    }
}
