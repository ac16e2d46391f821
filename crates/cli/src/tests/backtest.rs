//! `faultrank tests backtest`.

use anyhow::Result;
use faultrank::history::{Backtest, Confidence, Method};
use faultrank::io::{save, write_text};
use faultrank::report::history::backtest_page;
use faultrank::tables::history::{backtest_records, curve_records};

use super::options::{Columns, HistoryPath, METHODS, Settings};
use crate::{Context, OutputPath};

#[derive(clap::Args)]
pub(crate) struct BacktestMethods {
    #[command(flatten)]
    history: HistoryPath,
    #[arg(long, value_delimiter = ',', help = format!("One or more of {METHODS} [default: all]"))]
    method: Vec<Method>,
    /// The share of the builds, the earliest ones, that is learned from but not scored
    #[arg(long, default_value_t = 0.7, value_name = "SHARE")]
    warm_up: f64,
    /// Fit a learned method again once the failing builds have grown by this share; at 0, for every
    /// build, as in the paper
    #[arg(long, default_value_t = 0.1, value_name = "SHARE")]
    refit_growth: f64,
    /// Also score the subsets that `tests order` would have run at this confidence (90%)
    #[arg(long, value_name = "SHARE")]
    confidence: Option<Confidence>,
    /// Write the first method's order for every build, as build,rank,test; --confidence adds selected
    #[arg(long, value_name = "FILE")]
    orders: Option<OutputPath>,
    /// Write the share of failures caught against the share of time spent, for each method
    #[arg(long, value_name = "FILE")]
    curves: Option<OutputPath>,
    /// Also write a page with the figures and their charts
    #[arg(long, value_name = "FILE.html")]
    report: Option<OutputPath>,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    columns: Columns,
}

impl BacktestMethods {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let methods = if self.method.is_empty() { Method::all() } else { self.method };
        let methods = methods.into_iter().map(|own| own.with_refit_growth(self.refit_growth));
        let backtest = Backtest {
            methods: self.settings.tuning().apply_to_all(methods.collect())?,
            warm_up: self.warm_up,
            seed: context.seed,
            confidence: self.confidence,
        };
        let source = self.history.open(self.columns)?;
        // The report draws the curve of subsets, even if no confidence was asked for.
        let scored =
            if self.report.is_some() { backtest.clone().with_subsets() } else { backtest.clone() };
        let found = source.backtest(&scored, &context.progress())?;
        context.notes(&found.notes);
        if let Some(path) = &self.orders {
            source.write_orders(&backtest, path, &context.progress())?;
        }
        if let Some(path) = &self.curves {
            save(path, &curve_records(&found.result))?;
        }
        if let Some(path) = &self.report {
            let title = self.history.path().file_name().unwrap_or_default().to_string_lossy();
            write_text(path, &backtest_page(&found.result, &title).to_html())?;
        }
        let subset = found.result.subset().filter(|_| self.confidence.is_some());
        context.print(&backtest_records(&found.result.cards, subset))
    }
}
