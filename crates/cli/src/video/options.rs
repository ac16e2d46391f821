//! The options of every command that turns clips into features.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use faultrank::video::{
    Backbone, BadClip, Clips, Embedder, Engine, Error, Extraction, Extractor, Network, Sampling,
};

use crate::Context;

#[derive(clap::Args)]
#[command(next_help_heading = "Video options")]
pub(crate) struct ClipOptions {
    /// What embeds frames: resnet50, resnet18, or an .onnx or .safetensors file
    #[arg(long, default_value = "resnet50", value_name = "NAME|PATH")]
    backbone: Backbone,
    /// Compute only the temporal features
    #[arg(long, conflicts_with_all = ["backbone", "engine"])]
    no_backbone: bool,
    /// What runs the backbone: rten, ort, or the approximate ort-int8
    #[arg(long, default_value_t)]
    engine: Engine,
    /// Evenly spaced frames to take from each clip
    #[arg(long, default_value_t = Sampling::default().frames(), value_name = "N")]
    frames: usize,
    /// The side of the square that frames are stretched to
    #[arg(long, default_value_t = Sampling::default().width(), value_name = "PIXELS")]
    size: usize,
    /// Where to keep each clip's features [default: faultrank/video in your cache folder]
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// Neither read nor write the cache
    #[arg(long, conflicts_with = "cache")]
    no_cache: bool,
    /// Use, and name, clips that decode with errors
    #[arg(long)]
    allow_damaged: bool,
}

impl ClipOptions {
    /// The features of the clips with these ids, a row for each in order. It fails, naming them
    /// all, if any cannot be used. With `--no-backbone` the embeddings have no columns.
    pub(crate) fn features(
        &self,
        context: &Context,
        folder: &Path,
        ids: &[String],
    ) -> Result<Extraction> {
        let (features, refused) = self.extract(context, Clips::with_ids(folder, ids)?)?;
        fail_if_any(refused)?;
        Ok(features)
    }

    /// A small JPEG strip of frames for each of the clips with these ids.
    pub(crate) fn strips(&self, folder: &Path, ids: &[String]) -> Result<Vec<Vec<u8>>> {
        let clips = Clips::with_ids(folder, ids)?.allow_damaged(self.allow_damaged);
        Ok(clips.strips(&faultrank::Silent)?)
    }

    /// The features of the clips that can be used, and the clips that cannot.
    pub(super) fn extract(
        &self,
        context: &Context,
        clips: Clips,
    ) -> Result<(Extraction, Vec<BadClip>)> {
        let (sampling, bar) =
            (Sampling::new(self.frames, self.size, self.size)?, context.progress());
        let network = (!self.no_backbone).then(|| Network::load(&self.backbone, self.engine, &bar));
        let network = network.transpose()?;
        let embedder = network.as_ref().map(|network| network as &dyn Embedder);
        let extractor = Extractor { sampling, embedder, cache: self.cache() };
        let clips = clips.allow_damaged(self.allow_damaged);
        let (features, refused) = extractor.extract_usable(&clips, &bar)?;
        drop(bar);
        note_damaged(context, &features.damaged);
        Ok((features, refused))
    }

    pub(super) fn require_cache(&self) -> Result<()> {
        ensure!(self.cache().is_some(), "a shard only fills the cache; name one with --cache");
        Ok(())
    }

    fn cache(&self) -> Option<PathBuf> {
        self.cache.clone().or_else(Extractor::user_cache).filter(|_| !self.no_cache)
    }
}

pub(super) fn note_damaged(context: &Context, clips: &[BadClip]) {
    clips.iter().for_each(|clip| context.note(format_args!("used, though {clip}")));
}

pub(super) fn fail_if_any(clips: Vec<BadClip>) -> Result<()> {
    let hint = match clips.iter().any(|clip| clip.has_frames) {
        true => "\n--allow-damaged uses the frames that a damaged clip does give",
        false => "",
    };
    if clips.is_empty() { Ok(()) } else { Err(anyhow!("{}{hint}", Error::BadClips { clips })) }
}
