//! Features from the raw clips against those from OpenCV, NumPy and ONNX Runtime.

use anyhow::Result;
use faultrank_bench::{Table, data, verdict};
use faultrank_core::{Features, Silent};
use faultrank_inputs::{Inputs, Method, Prioritiser};
use faultrank_io::read_sheet;
use faultrank_stats::apfd;
use faultrank_video::{Backbone, Engine, Extraction, Extractor, Network};

use crate::{ENGINES, Grid, cosine, largest_gap};

pub(crate) fn run(grid: &Grid) -> Result<()> {
    let (temporal, embeddings) = (stored("temporal")?, stored("embeddings")?);
    let mut table =
        Table::new(&["Engine", "Clips", "Largest temporal gap", "Least cosine", "Target"]);
    for &engine in ENGINES {
        let step = if engine == Engine::default() { 1 } else { 40 };
        let rows: Vec<usize> = grid.rows().into_iter().step_by(step).collect();
        let ours = extract(grid, &rows, engine)?;
        let (mut gap, mut least) = (0.0_f64, 1.0_f64);
        for (own, &row) in rows.iter().enumerate() {
            gap = gap.max(largest_gap(&ours.temporal.row(own), &temporal.row(row)));
            least = least.min(cosine(&ours.embeddings.row(own), &embeddings.row(row)));
        }
        let target = verdict("2% and 0.99", gap <= 0.02 && least >= 0.99);
        let figures = [rows.len().to_string(), format!("{gap:.1e}"), format!("{least:.7}")];
        table.row([engine.to_string()].into_iter().chain(figures).chain([target]));
    }
    table.print("ResNet-18 features of `grid` against the stored ones");

    let ours = extract(grid, &grid.rows(), Engine::default())?;
    let ours =
        grid.0.inputs.clone().with_temporal(ours.temporal)?.with_embeddings(ours.embeddings)?;
    let mut table = Table::new(&["Method", "From clips", "From files", "Target"]);
    for method in [Method::Staged, Method::VRANK] {
        let from_clips = mean_apfd(grid, &method, &ours)?;
        let from_files = mean_apfd(grid, &method, &grid.0.inputs)?;
        let target = verdict("within 0.005", (from_clips - from_files).abs() <= 0.005);
        table.row([
            method.to_string(),
            format!("{from_clips:.4}"),
            format!("{from_files:.4}"),
            target,
        ]);
    }
    table.print("Mean APFD on `grid` over ten fixed splits, 70% labelled");
    Ok(())
}

fn extract(grid: &Grid, rows: &[usize], engine: Engine) -> Result<Extraction> {
    let network = Network::load(&Backbone::ResNet18, engine, &Silent)?;
    let extractor = Extractor { cache: Extractor::user_cache(), ..Extractor::new(&network) };
    Ok(extractor.extract(&grid.clips(rows)?, &Silent)?)
}

fn stored(name: &str) -> Result<Features<'static>> {
    Ok(read_sheet(data(format!("classifiers/grid/{name}.npy"))?, name)?.into_features()?.1)
}

fn mean_apfd(grid: &Grid, method: &Method, inputs: &Inputs) -> Result<f64> {
    let (sentences, labels) = (grid.sentences(), &grid.0.labels);
    let mistakes = labels.mistakes(inputs)?;
    let split = |shift: usize| {
        let known = labels.only(|row| (sentences[row] + shift) % 10 < 7);
        let prioritiser = Prioritiser::fit(inputs, &known, method, 0, &Silent)?;
        let order = prioritiser.rank_unlabelled(inputs, &known, &Silent)?;
        let (faults, scores): (Vec<bool>, Vec<f64>) =
            order.iter().map(|input| (mistakes[input.row] == Some(true), input.score)).unzip();
        Ok(apfd(&faults, &scores)? / 10.0)
    };
    (0..10).map(split).sum()
}
