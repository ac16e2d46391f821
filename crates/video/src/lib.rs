//! VRank on real video: from clips to temporal features, embeddings, noises and a ranking.
//!
//! [`Clips`] are files, which the `ffmpeg` program (5.1 or later) decodes; [`Frames`] are already
//! in memory and need no program. An [`Extractor`] describes either with [`temporal_features`] and
//! an [`Embedder`], such as a pretrained [`Network`]. A [`Subject`] adds the [`Classifier`] under
//! test, and goes from clips to a ranking in one call.
//!
//! ```no_run
//! use faultrank_core::Silent;
//! use faultrank_video::{Backbone, Clips, Engine, Extractor, Network};
//!
//! let network = Network::load(&Backbone::ResNet50, Engine::Rten, &Silent)?;
//! let extractor = Extractor { cache: Extractor::user_cache(), ..Extractor::new(&network) };
//! let features = extractor.extract(&Clips::in_folder("clips")?, &Silent)?;
//! assert_eq!(features.temporal.columns().len(), 79);
//! assert_eq!(features.embeddings.columns().len(), 2048);
//! # Ok::<(), faultrank_video::Error>(())
//! ```

mod cache;
mod clip_features;
mod clips;
mod embed;
mod error;
mod extract;
mod ffmpeg;
mod frames;
mod hub;
mod ledger;
mod noise;
mod note;
mod pipeline;
mod settings;
mod subject;
mod temporal;
mod write;

pub use clip_features::ClipFeatures;
pub use clips::{Clips, Shard};
pub use embed::{Backbone, Embedder, Engine, Network};
pub use error::{BadClip, Error};
pub use extract::{Extraction, Extractor};
pub use frames::{Frames, Sampling};
pub use noise::{FittedNoise, Noise, NoiseKind, Rewritten};
pub use note::Note;
pub use settings::{Described, FeatureFormats, Settings};
pub use subject::{Classifier, RankedClips, Subject};
pub use temporal::temporal_features;
