//! Timings beside `peer.py`. Both sides load their model and describe a clip before the clock starts.

use anyhow::Result;
use faultrank_bench::{Table, data, duration, fastest, peer, verdict};
use faultrank_core::Silent;
use faultrank_video::{Backbone, Clips, Engine, Extractor, Network, Sampling, temporal_features};

use crate::{ENGINES, Grid, cosine, largest_gap};

const CLIPS: usize = 48;

#[derive(serde::Deserialize)]
struct Peer {
    seconds: f64,
    /// The last clip's result.
    last: Vec<f64>,
}

fn clips_and_peer(grid: &Grid, part: &str) -> Result<(Clips, Peer)> {
    let rows: Vec<usize> = grid.rows().into_iter().step_by(41).take(CLIPS).collect();
    let (clips, folder) = (grid.clips(&rows)?, data("video/grid")?);
    let arguments = [part.into()].into_iter().chain(clips.ids().map(|id| folder.join(id)));
    let peer = peer(concat!(env!("CARGO_MANIFEST_DIR"), "/peer.py"), arguments)?;
    Ok((clips, peer))
}

pub(crate) fn whole(grid: &Grid) -> Result<()> {
    let (clips, python) = clips_and_peer(grid, "features")?;
    let rate = |seconds: f64| format!("{:.1}", CLIPS as f64 / seconds);
    let mut table = Table::new(&["Pipeline", "Clips a second", "Ratio", "Cosine", "Target"]);
    table.row(["OpenCV, NumPy, PyTorch", &rate(python.seconds), "", "", ""]);
    for &engine in ENGINES {
        let network = Network::load(&Backbone::ResNet50, engine, &Silent)?;
        let extractor = Extractor::new(&network);
        extractor.extract(&grid.clips(&[0, 1])?, &Silent)?;
        let (seconds, features) = fastest(1, || extractor.extract(&clips, &Silent));
        let cosine = cosine(&features?.embeddings.row(CLIPS - 1), &python.last);
        let ratio = python.seconds / seconds;
        let goal = if engine == Engine::Rten { 1.2 } else { 2.0 };
        let target = verdict(&format!("{goal}x"), ratio >= goal);
        let name = format!("faultrank, {engine}");
        table.row([name, rate(seconds), format!("{ratio:.2}x"), format!("{cosine:.5}"), target]);
    }
    table.print(&format!("From file to features with ResNet-50, {CLIPS} clips"));
    Ok(())
}

pub(crate) fn temporal(grid: &Grid) -> Result<()> {
    let (clips, numpy) = clips_and_peer(grid, "temporal")?;
    let clips = clips.map(Sampling::default(), &Silent, |_, frames| Ok(frames.clone()))?;
    let (seconds, rows) = fastest(5, || clips.iter().map(temporal_features).collect::<Vec<_>>());
    let (ratio, gap) = (numpy.seconds / seconds, largest_gap(&rows[CLIPS - 1], &numpy.last));
    let [ours, theirs] = [seconds, numpy.seconds].map(|seconds| duration(seconds / CLIPS as f64));
    let mut table = Table::new(&["faultrank", "NumPy", "Ratio", "Largest gap", "Target"]);
    let target = verdict("20x", ratio >= 20.0);
    table.row([ours, theirs, format!("{ratio:.0}x"), format!("{gap:.0e}"), target]);
    table.print("Temporal features of a clip in memory, one thread");
    Ok(())
}
