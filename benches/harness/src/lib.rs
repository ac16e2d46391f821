//! What faultrank's benchmarks share: data, timing, Python peers and tables.

use std::ffi::OsStr;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;

/// The threads that faultrank and its peers each get.
pub const THREADS: usize = 2;

/// Limits rayon to [`THREADS`]. Call it first.
pub fn start() -> Result<()> {
    Ok(rayon::ThreadPoolBuilder::new().num_threads(THREADS).build_global()?)
}

/// A path below the folder of real data, which `FAULTRANK_DATA` names.
pub fn data(below: impl AsRef<Path>) -> Result<PathBuf> {
    let root = std::env::var_os("FAULTRANK_DATA");
    Ok(Path::new(&root.context("set FAULTRANK_DATA; see docs/speed.md")?).join(below))
}

/// Whether the command line asks for this part of a benchmark. No arguments ask for every part.
pub fn wanted(part: &str) -> bool {
    std::env::args().len() == 1 || std::env::args().skip(1).any(|word| part.contains(&word))
}

/// The shortest time in seconds that `work` takes in `runs` runs, and its last result.
pub fn fastest<T>(runs: usize, mut work: impl FnMut() -> T) -> (f64, T) {
    let mut once = || {
        let start = Instant::now();
        let result = black_box(work());
        (start.elapsed().as_secs_f64(), result)
    };
    let first = once();
    (1..runs).fold(first, |(best, _), _| {
        let (seconds, result) = once();
        (best.min(seconds), result)
    })
}

/// Runs a Python script on [`THREADS`] threads, and parses the JSON that it prints.
///
/// `FAULTRANK_PYTHON` names the interpreter. The script can import `harness.py` from this folder.
pub fn peer<T: DeserializeOwned>(
    script: impl AsRef<Path>,
    arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
) -> Result<T> {
    let python = std::env::var_os("FAULTRANK_PYTHON").unwrap_or_else(|| "python3".into());
    peer_in(&python, script, arguments)
}

/// As [`peer`], with another interpreter.
pub fn peer_in<T: DeserializeOwned>(
    python: &OsStr,
    script: impl AsRef<Path>,
    arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
) -> Result<T> {
    let script = script.as_ref();
    let pools = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"];
    let output = Command::new(python)
        .arg(script)
        .args(arguments)
        .envs(pools.map(|pool| (pool, THREADS.to_string())))
        .env("PYTHONPATH", env!("CARGO_MANIFEST_DIR"))
        // These would pin NumPy to older, slower kernels.
        .env_remove("OPENBLAS_CORETYPE")
        .env_remove("OPENBLAS_L2_SIZE")
        .stderr(Stdio::inherit())
        .output()
        .context("could not start Python; set FAULTRANK_PYTHON")?;
    ensure!(output.status.success(), "{} failed", script.display());
    serde_json::from_slice(&output.stdout)
        .with_context(|| format!("output of {}", script.display()))
}

/// What one run of a whole program took.
#[derive(Clone, Copy, Default, serde::Deserialize)]
pub struct Cost {
    /// From start to exit.
    pub seconds: f64,
    /// Its peak resident memory.
    pub megabytes: f64,
}

impl Cost {
    /// The time and the memory, for a table.
    pub fn cells(self) -> [String; 2] {
        [duration(self.seconds), format!("{:.0}", self.megabytes)]
    }
}

/// Runs the `faultrank` program that was built beside this one, in `folder`, on [`THREADS`] threads.
pub fn command(folder: &Path, words: &str) -> Result<Cost> {
    let program = std::env::current_exe()?.with_file_name("faultrank");
    ensure!(program.exists(), "there is no `faultrank` here; benches/run builds it");
    let words = format!("{words} --threads {THREADS}");
    let arguments = [folder, &program].into_iter().chain(words.split(' ').map(Path::new));
    peer(concat!(env!("CARGO_MANIFEST_DIR"), "/stopwatch.py"), arguments)
}

/// A Markdown table of results.
pub struct Table(comfy_table::Table);

impl Table {
    /// An empty table with this header.
    pub fn new(header: &[&str]) -> Self {
        let mut table = comfy_table::Table::new();
        table.load_style(comfy_table::presets::ASCII_MARKDOWN).set_header(header);
        Self(table)
    }

    /// Adds a row.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl ToString>) {
        self.0.add_row(cells.into_iter().map(|cell| cell.to_string()).collect::<Vec<_>>());
    }

    /// Prints the table under a title.
    pub fn print(&self, title: &str) {
        println!("\n### {title}\n\n{}", self.0);
    }
}

/// A duration to three figures, in a unit that suits it.
pub fn duration(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (size, unit) = units.into_iter().find(|&(size, _)| seconds >= size).unwrap_or((1e-9, "ns"));
    let value = seconds / size;
    let decimals = usize::from(value < 100.0) + usize::from(value < 10.0);
    format!("{value:.decimals$} {unit}")
}

/// A target, and whether it was met.
pub fn verdict(target: &str, met: bool) -> String {
    format!("{target}: {}", if met { "met" } else { "MISSED" })
}
