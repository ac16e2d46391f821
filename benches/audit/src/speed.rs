//! Time beside cleanlab, from arrays in memory to flags and scores, and growth with the rows.

use std::path::Path;

use anyhow::Result;
use faultrank_bench::{Table, command, duration, fastest, peer};
use faultrank_inputs::audit::Settings;
use serde::de::IgnoredAny;
use tempfile::TempDir;

use crate::sets::{PEER, Set};

#[derive(serde::Deserialize)]
struct Plain {
    seconds: f64,
}

#[derive(serde::Deserialize)]
struct Datalab {
    usual: f64,
    embeddings_alone: f64,
}

pub(crate) fn run() -> Result<()> {
    let mut table = Table::new(&["Data", "faultrank", "Peer", "Its time", "Speed-up"]);
    let mut add = |data: &str, ours: f64, name: &str, theirs: f64| {
        let speed_up = format!("{:.1}×", theirs / ours);
        table.row([data, &duration(ours), name, &duration(theirs), &speed_up]);
    };
    for classes in [10, 1000] {
        let folder = generate(50_000, classes, 0)?;
        let ours = time(&Set::read(folder.path())?)?;
        let theirs: Plain = peer(PEER, [Path::new("time"), folder.path()])?;
        let name = "`find_label_issues` and scores";
        add(&format!("50,000 × {classes} outputs"), ours, name, theirs.seconds);
    }

    let folder = generate(10_000, 10, 96)?;
    let set = Set::read(folder.path())?;
    let theirs: Datalab = peer(PEER, [Path::new("datalab"), folder.path()])?;
    add("10,000 × 10 outputs, 96 embeddings", time(&set)?, "Datalab", theirs.usual);
    let (ours, audit) = fastest(5, || set.audit_by_embeddings());
    audit?;
    add("Those embeddings alone", ours, "Datalab, label issues only", theirs.embeddings_alone);
    table.print("From arrays in memory to a flag and a score for each row");
    Ok(())
}

pub(crate) fn growth() -> Result<()> {
    let mut table = Table::new(&["Rows", "Embeddings", "Time", "MB"]);
    for width in [0, 96] {
        for rows in [100_000, 1_000_000] {
            let folder = generate(rows, 10, width)?;
            let embeddings = if width > 0 { " --embeddings embeddings.npy" } else { "" };
            let words = format!(
                "labels find --probabilities probabilities.npy --labels given.npy{embeddings}"
            );
            let cost = command(folder.path(), &words)?;
            table.row([rows.to_string(), width.to_string()].into_iter().chain(cost.cells()));
        }
    }
    table.print("`faultrank labels find` on ten classes, from files to its table");
    Ok(())
}

fn generate(rows: usize, classes: usize, width: usize) -> Result<TempDir> {
    let folder = tempfile::tempdir()?;
    let place = folder.path().display().to_string();
    let sizes = [rows, classes, width].map(|size| size.to_string());
    peer::<IgnoredAny>(PEER, ["write".to_owned(), place].into_iter().chain(sizes))?;
    Ok(folder)
}

fn time(set: &Set) -> Result<f64> {
    let (seconds, audit) = fastest(5, || set.audit(&set.labels, &Settings::default()));
    audit?;
    Ok(seconds)
}
