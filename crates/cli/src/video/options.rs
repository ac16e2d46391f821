//! The options of every command that turns clips into features.

use std::path::{Path, PathBuf};

use anyhow::Result;
use faultrank::video::{Backbone, Engine, Extraction, Extractor, Sampling, Settings};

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
    pub(crate) fn settings(&self) -> Result<Settings> {
        Ok(Settings {
            backbone: (!self.no_backbone).then(|| self.backbone.clone()),
            engine: self.engine,
            sampling: Sampling::new(self.frames, self.size, self.size)?,
            cache: self.cache.clone().or_else(Extractor::user_cache).filter(|_| !self.no_cache),
            allow_damaged: self.allow_damaged,
        })
    }

    /// As [`Settings::features`], with its notes shown.
    pub(crate) fn features(
        &self,
        context: &Context,
        folder: &Path,
        ids: &[String],
    ) -> Result<Extraction> {
        let features = self.settings()?.features(folder, ids, &context.progress())?;
        context.notes(features.notes());
        Ok(features)
    }

    /// As [`Settings::strips`].
    pub(crate) fn strips(&self, folder: &Path, ids: &[String]) -> Result<Vec<Vec<u8>>> {
        Ok(self.settings()?.strips(folder, ids, &faultrank::Silent)?)
    }
}
