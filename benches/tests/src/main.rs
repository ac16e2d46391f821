//! Measures CI test ordering. The parts are `angel`, `quality`, `changes`, `starting_weights`,
//! `shards`, `formats`, `speed` and `scale`.

mod angel;
mod changes;
mod formats;
mod quality;
mod scale;
mod shards;

use std::path::Path;

use anyhow::Result;
use faultrank::ci::{TableOptions, read_history};
use faultrank::history::History;
use faultrank_bench::{data, start, wanted};

const PEER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/peer.py");

fn main() -> Result<()> {
    start()?;
    type Part = (&'static str, fn() -> Result<()>);
    let parts: [Part; 8] = [
        ("angel", angel::fidelity),
        ("quality", quality::run),
        ("changes", changes::run),
        ("starting_weights", changes::starting_weights),
        ("shards", shards::run),
        ("formats", formats::run),
        ("speed", angel::speed),
        ("scale", scale::run),
    ];
    parts.into_iter().filter(|(name, _)| wanted(name)).try_for_each(|(_, run)| run())
}

/// A history table below the `ci` folder of the real data.
fn history(below: impl AsRef<Path>) -> Result<History> {
    Ok(read_history(data("ci")?.join(below), &TableOptions::default())?.history)
}
