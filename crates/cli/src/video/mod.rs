//! `faultrank video`.

mod options;

use std::path::{Path, PathBuf};

use anyhow::Result;
use faultrank::MatrixView;
use faultrank::io::write_npy;
use faultrank::tables::Records;
use faultrank::video::{Clips, Error, FeatureFormats, Noise, NoiseKind, Shard};
pub(crate) use options::ClipOptions;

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
        let settings = self.options.settings()?;
        let done = match (self.shard, &self.out) {
            (Some(shard), _) => settings.fill_cache(&self.clips, shard, &context.progress())?,
            (None, Some(out)) => {
                settings.write_features(&self.clips, out, &Formats, &context.progress())?
            }
            (None, None) => unreachable!("clap requires one of them"),
        };
        context.notes(&done.notes);
        let mut counts = Records::new(["clips", "cached", "refused"]);
        counts.push([done.clips, done.cached, done.refused.len()].map(Into::into));
        let printed = context.print(&counts);
        done.check()?;
        printed
    }
}

impl NoiseCommand {
    fn run(self, context: &Context) -> Result<()> {
        let clips = Clips::in_folder(&self.clips)?.allow_damaged(self.allow_damaged);
        let noise = Noise { kind: self.kind, strength: self.strength, seed: context.seed };
        let done = noise.rewrite(&clips, &self.out, &context.progress())?;
        context.notes(clips.notes().iter().chain(&done.notes()));
        let mut counts = Records::new(["clips", "refused"]);
        counts.push([done.written, done.refused.len()].map(Into::into));
        let printed = context.print(&counts);
        done.check()?;
        printed
    }
}

struct Formats;

impl FeatureFormats for Formats {
    fn write_ids(&self, path: &Path, ids: &[String]) -> Result<(), Error> {
        let mut records = Records::new(["id"]);
        ids.iter().for_each(|id| records.push([id.into()]));
        faultrank::io::save(path, &records).map_err(Error::custom)
    }

    fn write_array(&self, path: &Path, values: MatrixView<'_>) -> Result<(), Error> {
        write_npy(path, values).map_err(Error::custom)
    }
}
