//! `faultrank inputs rank`, from files to ranking, beside the paper's pipeline in Python.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use faultrank_bench::{THREADS, Table, duration, fastest, peer, wanted};
use serde::de::IgnoredAny;

const SHAPES: [&str; 5] = ["small", "grid", "paper", "1000-classes", "huge"];
const PEER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/peer.py");

#[derive(serde::Deserialize)]
struct Timed {
    seconds: f64,
}

pub(crate) fn run() -> Result<()> {
    let mut table = Table::new(&[
        "Data",
        "Default",
        "`vrank`",
        "Python and LightGBM",
        "Speed-up, default / `vrank`",
    ]);
    for shape in SHAPES.into_iter().filter(|shape| wanted(&format!("speed/{shape}"))) {
        let folder = tempfile::tempdir()?;
        peer::<IgnoredAny>(PEER, [Path::new("write"), folder.path(), Path::new(shape)])?;
        let (default, vrank) =
            (time_command(folder.path(), "default")?, time_command(folder.path(), "vrank")?);
        let Timed { seconds } = peer(PEER, [Path::new("rank"), folder.path()])?;
        let speed_ups = format!("{:.1}× / {:.1}×", seconds / default, seconds / vrank);
        table.row([shape.into(), duration(default), duration(vrank), duration(seconds), speed_ups]);
    }
    table.print("From files to ranking; Python's start-up and imports are not counted");
    Ok(())
}

fn time_command(folder: &Path, method: &str) -> Result<f64> {
    let program = std::env::current_exe()?.with_file_name("faultrank");
    ensure!(program.exists(), "first run `cargo build --release -p faultrank-cli`");
    let mut command = Command::new(program);
    command.args(["inputs", "rank", "--method", method, "--threads", &THREADS.to_string()]);
    for part in ["probabilities", "labels", "groups", "embeddings", "temporal"] {
        let path = folder.join(format!("{part}.npy"));
        if path.exists() {
            command.arg(format!("--{part}")).arg(path);
        }
    }
    let (seconds, output) = fastest(1, || command.output());
    let output = output?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(if seconds < 2.0 { seconds.min(fastest(2, || command.output()).0) } else { seconds })
}
