//! `faultrank model explain`.

use std::path::PathBuf;

use anyhow::Result;
use faultrank::explain::{Explainer, Explanation, Importances, Order, tree_shap};
use faultrank::io::{self};
use faultrank::rankers::Model;
use faultrank::tables::{ModelRows, results};
use faultrank::{Features, Ranking, report};

use super::Applied;
use crate::context::Format;
use crate::terminal::harmless;
use crate::{Context, OutputPath};

/// The rows that a terminal shows unless some are asked for.
const SHOWN: usize = 5;

#[derive(clap::Args)]
pub(crate) struct Explain {
    #[command(flatten)]
    applied: Applied,
    /// How to share out a score
    #[arg(long, value_enum, ignore_case = true, default_value_t = Method::Shap)]
    method: Method,
    /// The rows to compare with [default: the training data for shap, FEATURES for break-down]
    #[arg(long, value_name = "FILE")]
    background: Option<PathBuf>,
    /// Explain only the row with this id; may be repeated
    #[arg(long = "id", value_name = "ID", allow_negative_numbers = true)]
    ids: Vec<String>,
    /// Write an HTML page with importances, waterfalls and similarities
    #[arg(long, value_name = "FILE.html")]
    report: Option<OutputPath>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Method {
    /// Exact Shapley values
    Shap,
    /// Fix one feature at a time, the largest effect first
    BreakDown,
}

impl Explain {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let (model, ModelRows { ids, features: all, reading, .. }) = self.applied.read(context)?;
        context.note(reading);
        let asked: Vec<usize> = self.ids.iter().map(|id| ids.find(id)).collect::<Result<_, _>>()?;
        let (explanations, rows) = if asked.is_empty() {
            (self.explain(&model, &all, &all, context)?, (0..all.rows()).collect())
        } else {
            (self.explain(&model, &all.select_rows(&asked), &all, context)?, asked)
        };
        let ids: Vec<_> = rows.into_iter().map(|row| ids.get(row)).collect();

        if let Some(path) = &self.report {
            let page = report::explain::page("Why these scores", &ids, &explanations)?;
            io::write_text(path, &page.to_html())?;
        }
        if context.format() == Format::Table && self.applied.out.is_none() {
            return self.describe(&ids, &explanations, context);
        }
        let records = results::model::explanations(ids, model.columns(), &explanations);
        context.print_or_save(&records, self.applied.out.as_deref())
    }

    fn explain(
        &self,
        model: &Model,
        rows: &Features<'_>,
        all: &Features<'_>,
        context: &Context,
    ) -> Result<Vec<Explanation>> {
        let given = self
            .background
            .as_ref()
            .map(|path| io::read_features(path, model.columns(), &self.applied.rows.options()));
        let given = given.transpose()?;
        let background = match (&given, self.method) {
            (Some(given), _) => given.features.view(),
            (None, Method::BreakDown) => all.view(),
            (None, Method::Shap) => return Ok(tree_shap(model, rows)?),
        };
        let progress = context.progress();
        let explainer = Explainer::new(model, &background)?.with_progress(&progress);
        Ok(match self.method {
            Method::Shap => explainer.shap(rows)?,
            Method::BreakDown => explainer.break_down(rows, Order::Magnitude)?,
        })
    }

    /// Prints the rows that were asked for, or else the highest and what matters overall.
    fn describe(
        &self,
        ids: &[impl AsRef<str>],
        explanations: &[Explanation],
        context: &Context,
    ) -> Result<()> {
        let ranking = Ranking::new(explanations.iter().map(Explanation::score).collect())?;
        let shown = if self.ids.is_empty() { SHOWN } else { ids.len() };
        for &row in ranking.order().iter().take(shown) {
            context.print_text(format!(
                "Row {}\n{}\n\n",
                harmless(ids[row].as_ref()),
                explanations[row]
            ))?;
        }
        if shown < ids.len() {
            context.print_text(format!(
                "All rows\n{}",
                Importances::mean_contribution(explanations)?
            ))?;
            context.note(format!(
                "these are the {shown} highest scores of {}; choose rows with --id, or get all with \
                 --format csv",
                ids.len()
            ));
        }
        Ok(())
    }
}
