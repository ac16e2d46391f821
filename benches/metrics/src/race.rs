//! Timing the same jobs here and in `peer.py`, on the same bytes, and checking that they agree.

use anyhow::{Result, ensure};
use bytemuck::Pod;
use faultrank_bench::{Table, duration, fastest, peer, verdict};
use ndarray::ArrayViewD;
use serde::Deserialize;
use tempfile::TempDir;

/// Each side repeats a job for about this many seconds, and at least three times.
const SECONDS: f64 = 0.3;

/// The fastest run of a job, and a number that sums up its result.
#[derive(Deserialize)]
struct Lap {
    seconds: f64,
    check: f64,
}

#[derive(Deserialize)]
struct PeerLaps {
    laps: Vec<Lap>,
}

/// An array on disk, described as `peer.py` expects.
pub(crate) struct Shared(String);

/// One row of the table.
pub(crate) struct Job<'a> {
    /// The function of `peer.py` that does the same work.
    pub(crate) name: &'a str,
    pub(crate) input: &'a str,
    pub(crate) arguments: &'a [&'a Shared],
    /// How far apart, relatively, the two sides' checks may be.
    pub(crate) tolerance: f64,
}

struct Entry {
    label: [String; 2],
    command: String,
    tolerance: f64,
    ours: Lap,
}

pub(crate) struct Race {
    folder: TempDir,
    files: usize,
    entries: Vec<Entry>,
}

impl Race {
    pub(crate) fn new() -> Result<Self> {
        Ok(Self { folder: TempDir::new()?, files: 0, entries: Vec::new() })
    }

    /// Hands a row-major or column-major array of floats to the peer, in the same layout.
    pub(crate) fn share<T: Pod>(&mut self, values: ArrayViewD<'_, T>) -> Result<Shared> {
        self.files += 1;
        let bytes = bytemuck::cast_slice(values.as_slice_memory_order().unwrap_or_default());
        std::fs::write(self.folder.path().join(self.files.to_string()), bytes)?;
        let shape: Vec<_> = values.shape().iter().map(usize::to_string).collect();
        let order = if values.is_standard_layout() { 'C' } else { 'F' };
        Ok(Shared(format!("{}:f{}:{}:{order}", self.files, size_of::<T>(), shape.join("x"))))
    }

    /// Times our side of a job. `check` sums up the result, outside the timing.
    pub(crate) fn time<T, E: Into<anyhow::Error>>(
        &mut self,
        job: Job<'_>,
        mut work: impl FnMut() -> Result<T, E>,
        check: impl FnOnce(T) -> f64,
    ) -> Result<()> {
        let runs = (SECONDS / fastest(1, &mut work).0) as usize;
        let (seconds, result) = fastest(runs.clamp(3, 10_000), work);
        let arguments: Vec<_> = job.arguments.iter().map(|shared| shared.0.as_str()).collect();
        self.entries.push(Entry {
            label: [job.name.replace('_', " "), job.input.into()],
            command: format!("{} {}", job.name, arguments.join(" ")),
            tolerance: job.tolerance,
            ours: Lap { seconds, check: check(result.map_err(Into::into)?) },
        });
        Ok(())
    }

    /// Times the peer's side, and prints both against a target speed-up.
    pub(crate) fn finish(self, title: &str, target: f64) -> Result<()> {
        let settings = [self.folder.path().display().to_string(), SECONDS.to_string()];
        let commands = self.entries.iter().map(|entry| &entry.command);
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/peer.py");
        let PeerLaps { laps } = peer(script, settings.iter().chain(commands))?;

        let mut table = Table::new(&["Job", "Input", "faultrank", "Peer", "Speed-up", "Target"]);
        for (Entry { label, tolerance, ours, .. }, theirs) in self.entries.into_iter().zip(laps) {
            let agree = (ours.check - theirs.check).abs() <= tolerance * theirs.check.abs();
            ensure!(agree, "{label:?} gives {}, but its peer {}", ours.check, theirs.check);
            let ratio = theirs.seconds / ours.seconds;
            let verdict = verdict(&format!("{target}x"), ratio >= target);
            let times = [ours.seconds, theirs.seconds].map(duration);
            table.row(label.into_iter().chain(times).chain([format!("{ratio:.1}x"), verdict]));
        }
        table.print(title);
        Ok(())
    }
}
