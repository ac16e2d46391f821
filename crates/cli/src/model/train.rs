//! `faultrank model train`.

use std::path::PathBuf;

use anyhow::Result;
use faultrank::io;
use faultrank::rankers::{RankerKind, TrainSettings};
use faultrank::tables::ColumnOptions;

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
    /// faultrank's own engine, with the defaults of the tool it is named after: lightgbm, xgboost,
    /// lambdamart, forest or logistic
    #[arg(long, default_value_t, value_name = "NAME")]
    ranker: RankerKind,
    /// Where to save the model, as JSON
    #[arg(long, value_name = "MODEL")]
    out: OutputPath,
    /// The column of the targets, in a file of several
    #[arg(long, value_name = "NAME", help_heading = "Columns and rows")]
    label_column: Option<String>,
    /// Columns of numbers that are categories, such as postcodes; columns of text always are
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = "Columns and rows")]
    categorical: Vec<String>,
    #[command(flatten)]
    rows: Rows,
    #[command(flatten)]
    settings: Settings,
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
        let Settings { trees, max_depth, min_rows_in_leaf, max_leaves, learning_rate, linear_gain } =
            self.settings;
        let seed = context.seed;
        let settings = TrainSettings {
            trees,
            max_depth,
            min_rows_in_leaf,
            max_leaves,
            learning_rate,
            linear_gain,
            seed,
        };
        let trainer = self.ranker.with(&settings)?;
        let columns = ColumnOptions {
            label_column: self.label_column,
            categorical_columns: self.categorical,
            ..self.rows.options()
        };
        let data =
            io::read_training(&self.features, &self.target, self.groups.as_deref(), &columns)?;
        context.note(&data.reading);
        let trained = data.train(&trainer, &context.progress())?;
        io::write_text(&self.out, &trained.model.to_json())?;
        context.note(format!("saved {}, {trained}", self.out.display()));
        context.notes(&trained.notes);
        Ok(())
    }
}
