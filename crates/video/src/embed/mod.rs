//! Embeddings: the trait, and the pretrained networks that implement it.

mod engine;
mod onnx;
#[cfg(feature = "ort")]
mod ort;
mod resnet;
mod session;

use std::borrow::Cow;
use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::{Arc, Mutex, PoisonError};
use std::{fmt, fs, thread};

pub use engine::Engine;
use engine::Runner;
use faultrank_core::Progress;

use crate::clips::extension;
use crate::hub::{self, Weights};
use crate::{Error, Frames, Sampling};

/// ImageNet's mean and standard deviation for red, green and blue.
const IMAGENET: [(f32, f32); 3] = [(0.485, 0.229), (0.456, 0.224), (0.406, 0.225)];
/// The pixels in one run of a model. Eight frames of 112 × 112 fill its matrix kernels and still fit the cache.
const BATCH_PIXELS: usize = 8 * 112 * 112;
/// ONNX's own limit.
const MAX_MODEL_BYTES: u64 = 2 << 30;

const RESNET_50: Weights = Weights {
    repository: "timm/resnet50.tv_in1k",
    revision: "78f3ecfdb38e06d9b8397f662e7ab8fee96026fa",
    size: 102_469_840,
    sha256: "5d061a3c593d795bfe682d9b152bafbcf550579873492def3515b46db1189888",
};
const RESNET_18: Weights = Weights {
    repository: "timm/resnet18.a1_in1k",
    revision: "491b427b45c94c7fb0e78b5474cc919aff584bbf",
    size: 46_807_446,
    sha256: "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612",
};

/// Turns a clip's frames into one vector. A closure with the signature of [`embed`](Self::embed)
/// is an embedder without a fingerprint.
pub trait Embedder: Sync {
    /// The clip's vector, of the same length for every clip. It is called from many threads at once.
    ///
    /// # Errors
    /// Return your own through [`Error::custom`].
    fn embed(&self, frames: &Frames) -> Result<Vec<f32>, Error>;

    /// Text that differs whenever the vectors would, such as a model's name and version. Results
    /// are cached only if there is one.
    fn fingerprint(&self) -> Option<String> {
        None
    }
}

impl<F: Fn(&Frames) -> Result<Vec<f32>, Error> + Sync> Embedder for F {
    fn embed(&self, frames: &Frames) -> Result<Vec<f32>, Error> {
        self(frames)
    }
}

/// Which image network embeds frames. It parses from `resnet50`, `resnet18` or a path.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backbone {
    /// The paper's network, `timm/resnet50.tv_in1k` on Hugging Face: 2,048 values.
    #[default]
    ResNet50,
    /// `timm/resnet18.a1_in1k` on Hugging Face: 512 values, and faster.
    ResNet18,
    /// An `.onnx` model, or the `.safetensors` weights of a ResNet as timm and torchvision name them.
    ///
    /// An ONNX model holds its own weights. Its one input is `f32` RGB with ImageNet's normalisation,
    /// by frame, channel, row and column; frames are stretched to any size that it fixes. Its first
    /// output has a row for each frame.
    File(PathBuf),
}

impl FromStr for Backbone {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(match text.to_lowercase().replace(['-', '_'], "").as_str() {
            "resnet50" => Self::ResNet50,
            "resnet18" => Self::ResNet18,
            _ => Self::File(text.into()),
        })
    }
}

/// A width and a height.
type FrameSize = (usize, usize);

/// A pretrained image network. A clip's embedding is the mean of its frames' outputs.
pub struct Network {
    path: PathBuf,
    bytes: Vec<u8>,
    engine: Engine,
    fingerprint: String,
    /// For the last size of frame. It is built on demand, which a fully cached run never makes.
    runner: Mutex<Option<(FrameSize, Arc<Runner>)>>,
}

impl Network {
    /// Reads a backbone, after downloading it to Hugging Face's standard cache if it is not there.
    /// Named weights are pinned to a revision, and checked by size and SHA-256 whenever they are read.
    /// Hugging Face's environment variables and those for proxies have their usual meanings.
    ///
    /// # Errors
    /// If the file or the engine cannot be had. An unsound model fails when it first embeds.
    pub fn load(
        backbone: &Backbone,
        engine: Engine,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        engine.prepare()?;
        let (path, bytes) = match backbone {
            Backbone::ResNet50 => hub::fetch(&RESNET_50, progress)?,
            Backbone::ResNet18 => hub::fetch(&RESNET_18, progress)?,
            Backbone::File(path) => (path.clone(), read_file(path, engine)?),
        };
        let fingerprint = format!("{engine} {}", blake3::hash(&bytes));
        Ok(Self { path, bytes, engine, fingerprint, runner: Mutex::default() })
    }

    fn runner(&self, size: FrameSize) -> Result<Arc<Runner>, String> {
        let mut slot = self.runner.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, runner)) = slot.as_ref().filter(|(built_for, _)| *built_for == size) {
            return Ok(Arc::clone(runner));
        }
        let build = || match extension(&self.path).as_str() {
            "onnx" => Runner::new(self.engine, self.bytes.clone()),
            _ => Runner::new(self.engine, resnet::graph(&self.bytes, size, self.engine)?),
        };
        // rten waits on its own pool as it loads. A rayon thread would meanwhile take other work,
        // which could ask for the lock that it holds.
        let built = thread::scope(|scope| scope.spawn(build).join());
        let runner = built.map_err(|_| "the engine failed to load it")??;
        Ok(Arc::clone(&slot.insert((size, Arc::new(runner))).1))
    }

    fn mean_output(&self, frames: &Frames) -> Result<Vec<f32>, String> {
        let given = frames.shape();
        let runner = self.runner((given.width(), given.height()))?;
        let [batch, _, height, width] = runner.fixed_input;
        let (width, height) = (width.unwrap_or(given.width()), height.unwrap_or(given.height()));
        let shape =
            Sampling::new(given.frames(), width, height).map_err(|error| error.to_string())?;
        let frames = if shape == given {
            Cow::Borrowed(frames)
        } else {
            Cow::Owned(frames.sample(shape).map_err(|error| error.to_string())?)
        };

        let mut sums: Vec<f64> = Vec::new();
        let step = batch.unwrap_or(BATCH_PIXELS / (width * height)).max(1);
        for chunk in frames.as_rgb().chunks(step * shape.frame_bytes()) {
            let count = chunk.len() / shape.frame_bytes();
            let rows = batch.unwrap_or(count);
            let mut input = normalised_planes(chunk, shape.frame_bytes());
            input.resize(rows * shape.frame_bytes(), 0.0);
            let output = runner.run([rows, 3, height, width], &input)?;
            sums.resize(output.len() / rows, 0.0);
            for row in output.chunks(sums.len()).take(count) {
                sums.iter_mut().zip(row).for_each(|(sum, &value)| *sum += f64::from(value));
            }
        }
        Ok(sums.into_iter().map(|sum| (sum / given.frames() as f64) as f32).collect())
    }
}

impl Embedder for Network {
    fn embed(&self, frames: &Frames) -> Result<Vec<f32>, Error> {
        self.mean_output(frames).map_err(|reason| Error::Model { path: self.path.clone(), reason })
    }

    fn fingerprint(&self) -> Option<String> {
        Some(self.fingerprint.clone())
    }
}

impl fmt::Debug for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Network");
        fields.field("path", &self.path).field("engine", &self.engine).finish_non_exhaustive()
    }
}

fn read_file(path: &Path, engine: Engine) -> Result<Vec<u8>, Error> {
    let refuse = |reason: &str| Err(Error::Model { path: path.into(), reason: reason.into() });
    match extension(path).as_str() {
        "onnx" if engine == Engine::OrtInt8 => return refuse("ort-int8 runs only ResNet weights"),
        "onnx" | "safetensors" => {}
        _ => return refuse("choose resnet50, resnet18, or an .onnx or .safetensors file"),
    }
    if path.metadata().map_err(Error::at(path))?.len() > MAX_MODEL_BYTES {
        return refuse("it is larger than 2 GiB");
    }
    fs::read(path).map_err(Error::at(path))
}

fn normalised_planes(pixels: &[u8], frame_bytes: usize) -> Vec<f32> {
    let mut planes = Vec::with_capacity(pixels.len());
    for frame in pixels.chunks(frame_bytes) {
        for (channel, (mean, deviation)) in IMAGENET.into_iter().enumerate() {
            let values = frame.as_chunks::<3>().0.iter().map(|pixel| f32::from(pixel[channel]));
            planes.extend(values.map(|value| (value / 255.0 - mean) / deviation));
        }
    }
    planes
}
