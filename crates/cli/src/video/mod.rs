//! `faultrank video`.

mod options;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use faultrank::io::{Records, write_npy};
use faultrank::video::{Clips, Extraction, Noise, NoiseKind, Shard};
pub(crate) use options::ClipOptions;
use options::{fail_if_any, note_damaged};

use crate::Context;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Write VRank's temporal features and embeddings for a folder of clips
    Features(FeaturesCommand),
    /// Copy a folder of clips with one of VRank's seven noises added
    Noise(NoiseCommand),
}

#[derive(clap::Args)]
pub(crate) struct FeaturesCommand {
    /// The folder of clips, which may have subfolders
    #[arg(value_name = "DIR")]
    clips: PathBuf,
    /// Where to write clips.csv, temporal.npy and embeddings.npy
    #[arg(long, value_name = "DIR", required_unless_present = "shard")]
    out: Option<PathBuf>,
    /// Only fill the cache, for share I of N, counted from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    options: ClipOptions,
}

#[derive(clap::Args)]
pub(crate) struct NoiseCommand {
    /// The folder of clips, which may have subfolders
    #[arg(value_name = "DIR")]
    clips: PathBuf,
    /// channel-shift, normalization, height-shift, width-shift, shear, horizontal-flip or zca
    #[arg(long, value_name = "K")]
    kind: NoiseKind,
    /// Where to write the copies, under the same paths
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Multiplies the range of the shifts and of shear, from 0 to 5
    #[arg(long, default_value_t = 1.0, value_name = "X")]
    strength: f64,
    /// Use, and name, clips that decode with errors
    #[arg(long)]
    allow_damaged: bool,
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Features(command) => command.run(context),
            Self::Noise(command) => command.run(context),
        }
    }
}

impl FeaturesCommand {
    fn run(self, context: &Context) -> Result<()> {
        let mut clips = list(context, &self.clips)?;
        if let Some(shard) = self.shard {
            self.options.require_cache()?;
            clips = clips.shard(shard);
            context.note("a shard only fills the cache; run without --shard to write the files");
        }
        let out = self.out.filter(|_| self.shard.is_none());
        if let Some(out) = &out {
            fs::create_dir_all(out).with_context(|| format!("cannot make {}", out.display()))?;
        }
        let (features, refused) = self.options.extract(context, clips)?;
        if let Some(out) = out.filter(|_| !features.ids.is_empty()) {
            save(&features, &out)?;
        }
        let mut counts = Records::new(["clips", "cached", "refused"]);
        counts.push([features.ids.len(), features.cached, refused.len()].map(Into::into));
        let printed = context.print(&counts);
        fail_if_any(refused).and(printed)
    }
}

impl NoiseCommand {
    fn run(self, context: &Context) -> Result<()> {
        let clips = list(context, &self.clips)?.allow_damaged(self.allow_damaged);
        let noise = Noise { kind: self.kind, strength: self.strength, seed: context.seed };
        let done = noise.rewrite(&clips, &self.out, &context.progress())?;
        note_damaged(context, &done.damaged);
        let mut counts = Records::new(["clips", "refused"]);
        counts.push([done.written, done.refused.len()].map(Into::into));
        let printed = context.print(&counts);
        fail_if_any(done.refused).and(printed)
    }
}

fn list(context: &Context, folder: &Path) -> Result<Clips> {
    let clips = Clips::in_folder(folder)?;
    if let others @ [first, ..] = clips.other_files() {
        let count = others.len();
        context.note(format_args!("files not named as video: {count}, such as `{first}`"));
    }
    Ok(clips)
}

/// An earlier run's files go first, so that a failure cannot leave rows beside the wrong ids.
fn save(features: &Extraction, folder: &Path) -> Result<()> {
    let files = ["clips.csv", "temporal.npy", "embeddings.npy"].map(|name| folder.join(name));
    for file in &files {
        match fs::remove_file(file) {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            removed => removed.with_context(|| format!("cannot replace {}", file.display()))?,
        }
    }
    let [clips, temporal, embeddings] = files;
    write_npy(temporal, features.temporal.values())?;
    if !features.embeddings.columns().is_empty() {
        write_npy(embeddings, features.embeddings.values())?;
    }
    let mut ids = Records::new(["id"]);
    features.ids.iter().for_each(|id| ids.push([id.into()]));
    Ok(ids.save(clips)?)
}
