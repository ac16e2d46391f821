//! What `model score` and `model explain` both read.

use std::path::PathBuf;

use anyhow::Result;
use faultrank::io;
use faultrank::rankers::import::{Options, Rounds};
use faultrank::tables::models::Applied;

use crate::OutputPath;
use crate::columns::Rows;

/// A model, and the rows to apply it to.
#[derive(clap::Args)]
pub(super) struct Files {
    /// A model from `model train`, LightGBM (text) or XGBoost (UBJSON or JSON)
    model: PathBuf,
    /// A table or an array with the model's columns
    features: PathBuf,
    /// Write the result to this file instead of printing it
    #[arg(long, value_name = "FILE")]
    pub(super) out: Option<OutputPath>,
    #[command(flatten)]
    pub(super) rows: Rows,
    #[command(flatten)]
    import: Import,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Imported models")]
struct Import {
    /// The rounds of boosting to use: `best`, up to an early stop's best round; `all`; or a number
    #[arg(long, default_value = "best", value_name = "best|all|N")]
    rounds: Rounds,
    /// The `missing` value that an XGBoost model was trained with, such as -999
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    missing: Option<f64>,
    /// The table holds each category's position (`.cat.codes`), and not the category
    #[arg(long)]
    category_positions: bool,
    /// The columns of a LightGBM model that had pandas's dtype `category`
    #[arg(
        long,
        value_name = "NAMES",
        value_delimiter = ',',
        conflicts_with = "category_positions"
    )]
    category_columns: Option<Vec<String>>,
}

impl Files {
    pub(super) fn read(&self) -> Result<Applied<'static>> {
        let options = Options {
            rounds: self.import.rounds,
            missing: self.import.missing,
            category_positions: self.import.category_positions,
            category_columns: self.import.category_columns.clone(),
        };
        Ok(io::read_applied(&self.model, &options, &self.features, &self.rows.options())?)
    }
}
