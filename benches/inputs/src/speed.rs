//! `faultrank inputs rank`, from files to ranking, beside the paper's pipeline in Python.

use std::path::Path;

use anyhow::{Result, ensure};
use faultrank_bench::{Cost, Table, command, peer, wanted};
use serde::de::IgnoredAny;

const SHAPES: [&str; 5] = ["small", "grid", "paper", "1000-classes", "huge"];
const PEER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/peer.py");

pub(crate) fn run() -> Result<()> {
    let mut table =
        Table::new(&["Data", "Default", "MB", "`vrank`", "MB", "Python", "MB", "Speed-ups"]);
    for shape in SHAPES.into_iter().filter(|shape| wanted(&format!("speed/{shape}"))) {
        let folder = tempfile::tempdir()?;
        let folder = folder.path();
        peer::<IgnoredAny>(PEER, [Path::new("write"), folder, Path::new(shape)])?;
        let (default, vrank) = (time_command(folder, "default")?, time_command(folder, "vrank")?);
        let python: Cost = peer(PEER, [Path::new("rank"), folder])?;
        let [first, second] = [default, vrank].map(|ours| python.seconds / ours.seconds);
        let cells = [default, vrank, python].into_iter().flat_map(Cost::cells);
        let speed_ups = format!("{first:.1}× / {second:.1}×");
        table.row([shape.into()].into_iter().chain(cells).chain([speed_ups]));
        if shape == "huge" {
            let mut saved = Table::new(&["In blocks", "MB", "All in memory", "MB"]);
            saved.row(time_saved_model(folder)?.into_iter().flat_map(Cost::cells));
            saved.print("`inputs rank --model` on 500,000 × 2,048");
        }
    }
    table.print("From files to ranking; Python's start-up and imports are not timed");
    Ok(())
}

/// With the embeddings read in blocks from the `.npy` file, and whole from a safetensors file.
fn time_saved_model(folder: &Path) -> Result<[Cost; 2]> {
    let rank = "inputs rank --probabilities probabilities.npy --embeddings";
    command(folder, &format!("{rank} embeddings.npy --labels labels.npy --save-model saved.json"))?;
    peer::<IgnoredAny>(PEER, [Path::new("safetensors"), folder])?;
    let run = |ending: &str| {
        command(
            folder,
            &format!("{rank} embeddings.{ending} --model saved.json --out {ending}.csv"),
        )
    };
    let costs = [run("npy")?, run("safetensors")?];
    let [in_blocks, whole] =
        ["npy.csv", "safetensors.csv"].map(|name| std::fs::read(folder.join(name)));
    ensure!(in_blocks? == whole?, "the two rankings differ");
    Ok(costs)
}

/// The best of three runs, if one takes under two seconds.
fn time_command(folder: &Path, method: &str) -> Result<Cost> {
    let parts = ["probabilities", "labels", "groups", "embeddings", "temporal"].into_iter();
    let parts = parts.filter(|part| folder.join(format!("{part}.npy")).exists());
    let options: String = parts.map(|part| format!(" --{part} {part}.npy")).collect();
    let run = || command(folder, &format!("inputs rank --method {method}{options}"));
    let mut best = run()?;
    for _ in 0..if best.seconds < 2.0 { 2 } else { 0 } {
        best.seconds = best.seconds.min(run()?.seconds);
    }
    Ok(best)
}
