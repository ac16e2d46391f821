//! The differential test of the importers. It fails if any model is silently wrong.
//!
//! The arguments are the number of models, 300 by default, and the first seed.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use faultrank_bench::{Table, peer};
use serde::Deserialize;

/// What `differential.py` found for one model.
#[derive(Deserialize)]
struct Trial {
    seed: u64,
    tool: String,
    outcome: String,
    /// The largest differences from the tool, relative to the largest score if that is above 1.
    score_error: f64,
    shap_error: f64,
}

#[derive(Deserialize)]
struct Report {
    trials: Vec<Trial>,
}

fn main() -> Result<()> {
    let program = std::env::current_exe()?.with_file_name("faultrank");
    ensure!(program.exists(), "there is no `faultrank` here; benches/run builds it");
    let arguments = std::iter::once(program.into_os_string()).chain(std::env::args_os().skip(1));
    let Report { trials } =
        peer(concat!(env!("CARGO_MANIFEST_DIR"), "/differential.py"), arguments)?;

    let mut by_outcome = BTreeMap::<_, Vec<&Trial>>::new();
    for trial in &trials {
        by_outcome.entry((&trial.tool, &trial.outcome)).or_default().push(trial);
    }
    let mut table =
        Table::new(&["Tool", "Outcome", "Models", "Largest score error", "Largest SHAP error"]);
    for ((tool, outcome), trials) in by_outcome {
        let largest = |error: fn(&Trial) -> f64| match outcome.starts_with("refused") {
            true => "not scored".to_owned(),
            false => {
                format!("{:.0e}", trials.iter().map(|&trial| error(trial)).fold(0.0, f64::max))
            }
        };
        let errors = [largest(|trial| trial.score_error), largest(|trial| trial.shap_error)];
        table.row(
            [tool.clone(), outcome.clone(), trials.len().to_string()].into_iter().chain(errors),
        );
    }
    table.print("Imported models against their tools, each on its own CSV and Parquet file");

    let wrong = trials.iter().filter(|trial| trial.outcome.starts_with("WRONG"));
    let seeds: Vec<u64> = wrong.map(|trial| trial.seed).collect();
    ensure!(seeds.is_empty(), "these seeds went wrong: {seeds:?}");
    Ok(())
}
